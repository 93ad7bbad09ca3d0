import type { Commitment } from './commitments.ts';
import { plainNotation, simplifyText } from './notation.ts';
import {
  CONCLUDES,
  firstLine,
  isQuestion,
  lastLine,
  MAX_QUESTION,
  OR_ELSE,
  REMARK,
  sentences,
  UNSURE,
  withoutAsides,
} from './prose.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';

const COPULA = /\b(?:is|are|was|were|be|it's|that's)\b/g;
/** What leads up to an answer in a sentence: words that equate it with something, or a preposition. */
const EQUATES = new RegExp(
  String.raw`(?:${COPULA.source}:?|\b(?:called|named|known as)|:) (?:(?:the|an?) )?$`,
);
const PREPOSITION = /\b(?:by|in|on|at|from|through|via) (?:(?:the|an?) )?$/;
/** What may follow an answer: the end of the sentence, or words that explain it. */
const EXPLAINS =
  /^(?:$|[.!] |; (?:it|this|the) |,? ?(?:because|since|as|which|who|where)\b|,(?:the|an?|it|so|not|in|located|known|\w+ing (?:about|an?|the)) | \((?![^)]*,)| ?—|-(?:the|an?|it) | in \d)/;
const HEDGES = new RegExp(`^(?:[ ,(]*|[.!;] |[^.]{0,60}[,(] ?)${OR_ELSE}`);
const REMARKS = new RegExp(`^${REMARK}`);
/** Before an answer, these turn it down or make it one of several. */
const CONTRAST =
  /\b(?:or|not|never|no|though|although|but|unlike|rather|if|could|might|may|say|(?<!\bi )think)\b|n't\b/;
const DENIES = /^(?:,(?:who|which))? \w+(?: not\b|n't| wrong| incorrect)/;
/** A proof that sets out its goal has not yet reached it. */
const SETS_OUT = /^\W*(?:\w+ ){0,3}to (?:show|prove)\b/i;
const PREAMBLE = /^\W*(?:sure|certainly|of course|okay|(?:great|good) question)\W*$/i;

const POLAR = /^(?:yes|no|true|false)$/;
const OPENS_POLAR =
  /^\W{0,4}(?:(?:so|therefore|thus),? \W{0,2})?(yes|no|true|false)[*_ ]{0,4}(?:$|[,.!:—–]|- )/i;
/** A yes or no that stands as a clause of its own. */
const POLAR_CLAUSE = /(?<=^|[.,;!] ?|\b(?:statement|it) is )(?:yes|no|true|false)(?= ?(?:$|[.,;!]))/gim;

const affirms = (word: string): boolean => /yes|true/i.test(word);
const opposes = (text: string): boolean => new Set(text.match(POLAR_CLAUSE)?.map(affirms)).size > 1;
const keywords = (text: string): string[] => text.toLowerCase().match(/\p{L}{4,}/gu) ?? [];

export function textReader(gold: string, question = ''): AnswerReader {
  const wanted = simplifyText(gold);
  const isPolar = POLAR.test(wanted);
  const asked = new Set(
    question
      .slice(-MAX_QUESTION)
      .toLowerCase()
      .match(/\p{L}+/gu),
  );
  const isAsked = (word: string): boolean => asked.has(word);
  const newWords = (text: string): number =>
    keywords(text).filter(
      (word) => !isAsked(word) && !/^(?:that|they|were|which|correct|right|answer)$/.test(word),
    ).length;

  /** One clause may lead up to the answer, but a list or another answer may not. */
  function leadsUp(lead: string): boolean {
    if (/\w$|[.;(] ?\w/.test(lead) || CONTRAST.test(lead) || (lead.match(COPULA)?.length ?? 0) > 1)
      return false;
    if (EQUATES.test(lead)) return true;
    if (lead.includes(',')) return false;
    // "It was written by" may add a verb to the words of the question; "Plants use" adds none.
    if (PREPOSITION.test(lead)) return newWords(lead) <= 1;
    return newWords(lead) === 0 && isAsked(/ (\p{L}+) $/u.exec(lead)?.[1] ?? '');
  }

  /** "Paris is the capital" and "Austen wrote it" go on with what the question asked. */
  function goesOnAsAsked(rest: string): boolean {
    const clause = /^ (?!and |or |of )[^,.(]*/.exec(rest)?.[0].split(' on ')[0] ?? '';
    return keywords(clause).length > 0 && newWords(clause) === 0;
  }

  function judge(written: string, whole: boolean): Reading {
    const text = simplifyText(written);
    if (text === '') return NO_ANSWER;
    const plain = plainNotation(written);
    const wrong = judged((sentences(plain)[0] ?? '').replace(/\.$/, ''), false);
    if (text === wanted) return judged(plain.replace(/\.$/, ''), true);
    const polar = isPolar ? OPENS_POLAR.exec(plain)?.[1] : undefined;
    if (polar && (opposes(text) || HEDGES.test(text.slice(polar.length)))) return several(plain);
    if (polar) return UNSURE.test(plain) ? NO_ANSWER : judged(polar, affirms(polar) === affirms(wanted));

    const start = text.indexOf(wanted);
    if (start < 0) return wrong;
    const lead = text.slice(0, start).replace(/^(?:so|therefore|thus)[, ]/, '');
    const rest = text.slice(start + wanted.length);
    if (lead !== '' && !leadsUp(lead)) return wrong;
    if (HEDGES.test(rest)) return several(plain);
    const stands = !whole && !DENIES.test(rest) && (EXPLAINS.test(rest) || goesOnAsAsked(rest));
    return stands ? judged(gold, true) : wrong;
  }

  function marked(written: string, kind: Commitment['kind']): Reading | undefined {
    if (kind === 'label' || (kind === 'hashes' && /^(?:step|expla|solution|\d+\.)|:/i.test(written)))
      return undefined;
    const reading = judge(written, kind === 'box');
    const saysNothing = reading === NO_ANSWER || (reading.errorType && REMARKS.test(simplifyText(written)));
    return kind !== 'box' && saysNothing ? undefined : reading;
  }

  /** A reply opens or closes with its answer: at the end that concludes, or that speaks of the question. */
  function unmarked(whole: string): Reading {
    const reply = withoutAsides(whole);
    const line = lastLine(reply, /\S/);
    const closing = sentences(line).at(-1) ?? '';
    const opening = sentences(firstLine(reply)).find((sentence) => !PREAMBLE.test(sentence)) ?? closing;
    if (isPolar && OPENS_POLAR.test(opening)) {
      return opposes(reply.replaceAll('*', '')) ? several(opening) : judge(opening, false);
    }
    const relevance = (sentence: string): number => keywords(sentence).filter(isAsked).length;
    const isStressed =
      /\S.* \*\*/.test(opening) || (opening.includes('**') && simplifyText(opening) === wanted);
    const closes =
      simplifyText(line) === wanted ||
      CONCLUDES.test(closing) ||
      isQuestion(opening) ||
      (!isStressed && relevance(closing) >= Math.max(1, relevance(opening)));
    const sentence = closes ? closing : opening;
    const isOpen = isQuestion(sentence) || UNSURE.test(sentence) || SETS_OUT.test(sentence);
    return isOpen ? NO_ANSWER : judge(sentence, false);
  }

  return { marked, unmarked };
}
