import Fraction from 'fraction.js';
import { type Commitment, DOUBTED_ANSWER } from './commitments.ts';
import { areOneMeasure, areRivals, conclusion, endOfWorking, restates } from './conclusion.ts';
import type { NumberGold } from './gold.ts';
import { plainNotation } from './notation.ts';
import { spellOutLeadingNumber } from './number-words.ts';
import { isQuestion, lastLine, REMARK, sentences, withoutAsides, withoutBullet } from './prose.ts';
import { findQuantities, type Quantity, sameValue } from './quantities.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';

export interface NumberRules {
  /** The largest difference from the gold that still counts. */
  tolerance?: number;
  /** A fraction that could be reduced does not count. */
  lowestTerms?: boolean;
  /** The question, which tells the numbers it gave from the one it asks for. */
  question?: string;
}

const DIGIT = /[\d¼½¾]/;
/** Before a number, these deny it or make it a bound. */
const DENIED =
  /(?:\bnot|n't|\bnever|\bcannot|\b(?:more|less|greater|fewer|larger|smaller) than|(?<!left )\b(?:over|under|above|below)|!=)(?: (?:be|equal|to|exactly))* ?$/i;
const AT_LEAST = /\b(?:at least|at most|up to) $/i;
const ASKS_FOR_BOUND = /\b(?:least|most|minimum|maximum|fewest|smallest|largest|greatest|needs?|needed)\b/i;
/** What may stand between a marker and a number that it gives directly, as in "is about x = 5". */
const DIRECT =
  /^[^a-z]*(?:(?:about|approximately|roughly|exactly|just|simply|therefore|thus|indeed|still|[a-z]+ ?[=≈]|usd)[^a-z]*)*$/i;
const REMARKS = new RegExp(`^${REMARK}`, 'i');
/** After the last number, these show that the reply did not settle on it. */
const MOVES_ON = new RegExp(
  String.raw`(?:cannot|can't|impossible to|unable to) (?:be )?(?:determin|solv|answer|tell)|n't know|not enough information|\banswer(?: is|:)(?![* ]*${REMARK})`,
  'i',
);

/** The decimal that a user typed, which the nearest binary float is not. */
const exactly = (number: number): Fraction => findQuantities(String(number))[0]?.value ?? new Fraction(0);

const compact = (text: string): string => text.replaceAll(' ', '');

export function numberReader(gold: NumberGold, rules: NumberRules): AnswerReader {
  const { tolerance, lowestTerms, question = '' } = rules;
  let given: Quantity[] | undefined;
  const givens = (): Quantity[] => (given ??= findQuantities(plainNotation(question.slice(-4000))));

  const isNear = (a: Fraction, b: Fraction): boolean =>
    tolerance ? a.sub(b).abs().lte(exactly(tolerance)) : a.equals(b);

  function matches({ value, percent, unit }: Quantity): boolean {
    if (!value || (unit && gold.unit && unit !== gold.unit)) return false;
    if (percent === gold.percent) return isNear(value, gold.value);
    if (gold.percent) return isNear(value, gold.value) || isNear(value.mul(100), gold.value);
    // Golds often leave the sign off a percentage, but 0.35% is no probability of 0.35.
    const wantsPercent = gold.value.abs().gte(1) || /percent/i.test(question);
    return isNear(value.div(100), gold.value) || (wantsPercent && isNear(value, gold.value));
  }

  /** "84/4" has the right value for "What is 84/4?", and does not answer it. */
  function isCopied({ written }: Quantity): boolean {
    if (!/[/×]/.test(written) || compact(written) === compact(plainNotation(gold.text))) return false;
    return givens().some((quantity) => compact(quantity.written) === compact(written));
  }

  function isDenied(text: string, { start }: Quantity): boolean {
    const before = text.slice(Math.max(0, start - 30), start);
    return DENIED.test(before) || (AT_LEAST.test(before) && !ASKS_FOR_BOUND.test(question));
  }

  function verdict(quantity: Quantity): Reading {
    if (!matches(quantity)) return judged(quantity.written, false);
    const copied = isCopied(quantity);
    if (quantity.reducible && (lowestTerms || copied))
      return { extracted: quantity.written, errorType: 'unreduced_fraction' };
    return copied ? NO_ANSWER : judged(quantity.written, true);
  }

  function judge(text: string, found: Quantity[], chosen: Quantity | undefined): Reading {
    if (!chosen?.value || isDenied(text, chosen)) return NO_ANSWER;
    const index = found.indexOf(chosen);
    let reading = verdict(chosen);
    for (const other of [found[index - 1], found[index + 1]]) {
      if (!other) continue;
      const [first, second] = other.start < chosen.start ? [other, chosen] : [chosen, other];
      const both = text.slice(first.start, second.end);
      if (areRivals(text, first, second)) return several(both);
      if (areOneMeasure(text, first, second)) return judged(both, false);
      if (reading.errorType && restates(text, first, second) && !verdict(other).errorType)
        reading = verdict(other);
    }
    return reading;
  }

  function boxed(text: string): Reading {
    const found = findQuantities(text);
    if (found.length === 0 || /\d ?!$/.test(text)) return NO_ANSWER;
    const index = endOfWorking(text, found);
    const chosen = found[index] as Quantity;
    const hasRival = found.slice(index + 1).some((other) => {
      if (!other.value || sameValue(chosen, other) || restates(text, chosen, other)) return false;
      return !/^ ?[=≈](?![^,;]*[,;])/.test(text.slice(chosen.end, other.start));
    });
    return chosen.value && hasRival ? several(text) : judge(text, found, chosen);
  }

  /** Numbers in bold come before the others. */
  function concluded(sentence: string): Reading {
    const text = plainNotation(sentence);
    const found = findQuantities(text);
    const inBold = [...sentence.matchAll(/(?<!\d)\*\*([^*]+)\*\*/g)]
      .filter(([, bold = '']) => !/step|:$/i.test(bold))
      .flatMap(([, bold = '']) => findQuantities(plainNotation(bold)).map(({ written }) => written));
    const stressed = found.filter(({ written }) => inBold.includes(written));
    return judge(text, found, conclusion(text, stressed.length > 0 ? stressed : found, givens));
  }

  function marked(written: string, kind: Commitment['kind'], below?: string): Reading | undefined {
    const plain = spellOutLeadingNumber(plainNotation(written));
    if (kind === 'box') return boxed(plain.replace(/^\{([^{}]*)\}$/, '$1'));
    const text = sentences(plain)[0] ?? '';
    const found = findQuantities(text);
    const lead = text.slice(0, found[0]?.start);
    const isStep = /^\d+[.)] \S/.test(plain) && (kind === 'hashes' || below !== undefined);
    const isDirect = found.length > 0 && !isStep && DIRECT.test(lead);
    if (!isDirect && (kind === 'hashes' || REMARKS.test(lead))) return undefined;
    const headsWorking = isDirect ? text.includes('=') && !written.includes('**') : !/\*\*.*\d/.test(written);
    if (below !== undefined && headsWorking && DIGIT.test(below))
      return unmarked(below.split(/^\W{0,6}(?:explanation|reasoning)\b/im, 1)[0] ?? '');
    if (found.length === 0) return undefined;
    if (isDirect) return judge(text, found, found[endOfWorking(text, found)]);
    // What follows "because" supports the answer.
    return concluded(
      (sentences(written)[0] ?? '').replace(/(?<=\d\D{0,40}) (?:because|since|as)\b(?! \w+ as).*/, ''),
    );
  }

  function unmarked(whole: string): Reading {
    const reply = withoutAsides(whole);
    if (!DIGIT.test(reply)) return (reply.length < 40 && marked(reply, 'phrase')) || NO_ANSWER;
    const line = withoutBullet(lastLine(reply, DIGIT));
    const sentence = sentences(line).findLast((candidate) => DIGIT.test(candidate)) ?? '';
    const afterNumbers = /\D*$/.exec(reply.slice(-200))?.[0] ?? '';
    const isEcho = sentence.split(' ').length > 3 && question.includes(sentence);
    if (isEcho || isQuestion(sentence) || DOUBTED_ANSWER.test(sentence) || MOVES_ON.test(afterNumbers))
      return NO_ANSWER;
    return concluded(sentence);
  }

  return { marked, unmarked };
}
