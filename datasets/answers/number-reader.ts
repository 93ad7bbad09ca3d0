// Where in a reply its numeric answer stands.
import { type Commitment, DOUBTED_ANSWER } from './commitments.ts';
import { conclusion, endOfWorking, restates } from './conclusion.ts';
import type { NumberGold } from './gold.ts';
import { plainNotation } from './notation.ts';
import { type NumberRules, numberJudge } from './number-judge.ts';
import { leadingWordsAsDigits } from './number-words.ts';
import {
  CONCLUDES,
  firstLine,
  isQuestion,
  lastLine,
  REMARK,
  sentences,
  UNSURE,
  withoutAsides,
  withoutBullet,
} from './prose.ts';
import { findQuantities, type Quantity, sameValue } from './quantities.ts';
import { type AnswerReader, NO_ANSWER, type Reading, several } from './reading.ts';

const DIGIT = /[\d¼½¾]/;
/** What may stand between a marker and a number that it gives directly, as in "is about x = 5". */
const DIRECT =
  /^[^a-z]*(?:(?:about|approximately|roughly|exactly|just|simply|therefore|thus|indeed|still|[a-z]+ ?[=≈]|usd)[^a-z]*)*$/i;
const REMARKS = new RegExp(`^${REMARK}`, 'i');
/** After the last number, these show that the reply did not settle on it. */
const MOVES_ON = new RegExp(
  String.raw`${UNSURE.source}|\b(?:now|next),? (?:we|let's|I) (?!have|know|can see|are done)|\banswer(?: is|:)(?![* ]*${REMARK})`,
  'i',
);

/** A line that holds a number and at most its unit. */
const BARE = /^-?\d[\d,./]*%?(?: [a-z]+){0,2}\.?$/;

const EXPLANATION = /^\W*(?:here(?:'s| is) (?:the |a )?)?(?:breakdown|explanation|why|how)\W*\n/i;

export function numberReader(gold: NumberGold, rules: NumberRules): AnswerReader {
  const { question = '' } = rules;
  const { judge, isNew, isOtherUnit } = numberJudge(gold, rules);

  /** Where the gold is a fraction, so are "3 out of 8" and "a 3 in 8 chance". */
  function plainText(written: string): string {
    const text = plainNotation(written);
    return gold.value.d === 1n
      ? text
      : text.replace(/(?<=\d) (?:out of|in(?= \d+(?: chance|\.?$))) (?=\d)/g, '/');
  }

  function boxed(text: string): Reading {
    const found = findQuantities(text);
    if (found.length === 0 || /\d ?!$/.test(text)) return NO_ANSWER;
    // A sentence in an answer tag may repeat the question's numbers.
    const [only, second] = /^[a-z]+ [a-z]+ /i.test(text) ? found.filter(isNew) : [];
    if (only && !second) return judge(text, found, only);
    const index = endOfWorking(text, found);
    const chosen = found[index] as Quantity;
    const hasRival = found.slice(index + 1).some((other) => {
      if (!other.value || sameValue(chosen, other) || restates(text, chosen, other)) return false;
      return !/^ ?[=≈](?![^,;]*[,;])/.test(text.slice(chosen.end, other.start));
    });
    return chosen.value && hasRival ? several(text) : judge(text, found, chosen);
  }

  /** Numbers in bold come first, and then the one in the right unit, where a sentence converts it. */
  function concluded(sentence: string): Reading {
    const text = plainText(sentence);
    const found = findQuantities(text);
    const inBold = [...sentence.matchAll(/(?<!\d)\*\*([^*]+)\*\*/g)]
      .filter(([, bold = '']) => !/step|:$/i.test(bold))
      .flatMap(([, bold = '']) => findQuantities(plainText(bold)).map(({ written }) => written));
    const stressed = found.filter(({ written }) => inBold.includes(written));
    const inUnit = found.filter((quantity) => quantity.unit && !isOtherUnit(quantity));
    const converted =
      /, (?:or|which is|that is) /.test(text) && found.some(isOtherUnit) ? inUnit.slice(0, 1) : [];
    const pool = [stressed, converted].find(({ length }) => length > 0) ?? found;
    return judge(text, found, conclusion(text, pool, isNew));
  }

  function marked(written: string, kind: Commitment['kind'], below?: string): Reading | undefined {
    const plain = leadingWordsAsDigits(plainText(written));
    if (kind === 'box') return boxed(plain.replace(/^\{([^{}]*)\}$/, '$1'));
    const text = sentences(plain)[0] ?? '';
    const found = findQuantities(text);
    const lead = text.slice(0, found[0]?.start);
    const isStep = /^\d+[.)] \S/.test(plain) && (kind === 'hashes' || below !== undefined);
    const isDirect = found.length > 0 && !isStep && DIRECT.test(lead);
    if (!isDirect && (kind === 'hashes' || REMARKS.test(lead) || /^in [a-z]+s\b/.test(lead)))
      return undefined;
    const headsWorking = isDirect ? text.includes('=') && !written.includes('**') : !/\*\*.*\d/.test(written);
    if (below !== undefined && headsWorking && DIGIT.test(below))
      return unmarked(below.split(/^\W{0,6}(?:explanation|reasoning)\b/im, 1)[0] ?? '');
    if (found.length === 0) return undefined;
    if (isDirect) return judge(text, found, found[endOfWorking(text, found)]);
    return concluded(sentences(written)[0] ?? '');
  }

  /** The "two" of "So she has two." */
  function statedInWords(sentence: string): Reading | undefined {
    const words =
      plainNotation(sentence)
        .split(/\b(?:is|are|has|have|be|gets?|needs?|takes?|costs?) /)
        .at(-1) ?? '';
    const goesOn = /^\S+ [a-z]+s \w+ /.test(words);
    return goesOn || DIGIT.test(sentence) || isQuestion(sentence) ? undefined : marked(words, 'phrase');
  }

  /** Whether a reply gives its answer in its first line, and explains it after. */
  function isHeadline(opening: string, reply: string): boolean {
    const text = plainNotation(opening);
    if (BARE.test(text) || /^\*\*[^*:]*\d[^*:]*\*\* (?:is|are)\b/.test(opening)) return true;
    return (
      EXPLANATION.test(reply.slice(opening.length, opening.length + 40)) && findQuantities(text).some(isNew)
    );
  }

  function unmarked(whole: string): Reading {
    const reply = withoutAsides(whole);
    const closing = sentences(lastLine(reply, /\S/)).at(-1) ?? '';
    const concludes = CONCLUDES.test(closing) || closing.includes(', so ');
    if (!DIGIT.test(reply)) return statedInWords(closing) ?? NO_ANSWER;
    const inWords = concludes ? statedInWords(closing) : undefined;
    if (inWords) return inWords;
    const opening = firstLine(reply);
    const closesWithProse = !concludes && /[a-z]{3}:? /.test(closing) && !closing.includes('**');
    if (closesWithProse && isHeadline(opening, reply)) return concluded(opening);
    const line = withoutBullet(lastLine(reply, DIGIT));
    const sentence = sentences(line).findLast((candidate) => DIGIT.test(candidate)) ?? '';
    const afterNumbers = /\D*$/.exec(reply.slice(-200))?.[0] ?? '';
    const isEcho = sentence.split(' ').length > 3 && question.includes(sentence);
    const isUnsure = isQuestion(sentence) || UNSURE.test(sentence) || DOUBTED_ANSWER.test(sentence);
    if (isEcho || isUnsure || MOVES_ON.test(afterNumbers)) return NO_ANSWER;
    return concluded(sentence);
  }

  return { marked, unmarked };
}
