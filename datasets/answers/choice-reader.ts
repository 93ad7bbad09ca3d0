import { type Commitment, lastLine, OR_ELSE, sentences } from './commitments.ts';
import { plainNotation } from './notation.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';

const LEADING =
  /^(?:(?:clearly|therefore|thus|either|the|option|choice|letter)\b[ ,:]*)*[(["']? ?([A-J])(?![\w'-])[)\]"']?/i;
const SECOND = new RegExp(
  String.raw`^(?:.{0,40}?\b${OR_ELSE}|[ ,;/&]*(?:and)?) ?(?:[Oo]ption )?\(?[A-J](?:[).,;]|$| (?:or|and|is|are|[A-J])\b)`,
);
const HEDGE = new RegExp(`^[ ,(]*${OR_ELSE}`);
/** "A" and "I" are also words; they name a choice only before one of these. */
const AFTER_A_CHOICE = /^(?! [a-z])|^ (?:is|was|because|since|as|or|and|which|seems|fits)\b/;

export function choiceReader(gold: string): AnswerReader {
  function marked(written: string, kind: Commitment['kind']): Reading | undefined {
    if (kind === 'label') return undefined;
    const text = plainNotation(written);
    const match = LEADING.exec(text);
    const letter = match?.[1]?.toUpperCase();
    const rest = text.slice(match?.[0].length);
    if (!match || !letter || (/[ai]$/i.test(match[0]) && !AFTER_A_CHOICE.test(rest))) {
      return kind === 'box' || /^not\b/i.test(text) ? NO_ANSWER : undefined;
    }
    if (/^ is (?:not|wrong|incorrect|false)/.test(rest)) return undefined;
    return HEDGE.test(rest) || SECOND.test(rest) ? several(text) : judged(letter, letter === gold);
  }

  function unmarked(reply: string): Reading {
    const listed = new Set([...reply.matchAll(/^[*( ]{0,4}([A-J])[).:]/gm)].map((match) => match[1]));
    const closing = sentences(plainNotation(lastLine(reply, /\S/))).at(-1) ?? '';
    if (listed.size > 1 && /^\(?[A-J][).:]/.test(plainNotation(lastLine(reply, /\S/)))) {
      return several([...listed].join(', '));
    }
    const opening =
      listed.size > 1 ? undefined : marked(reply.trimStart().slice(0, 200).split('\n')[0] ?? '', 'phrase');
    if (opening) return opening;
    const named = [...closing.matchAll(/(?<![\w'-])[A-J](?![\w'-])/g)]
      .filter((match) => !/[AI]/.test(match[0]) || AFTER_A_CHOICE.test(closing.slice(match.index + 1)))
      .map((match) => match[0]);
    const [letter, rival] = new Set(named);
    if (!letter || /\bnot\b|n't\b|\bwrong\b|\bincorrect\b|\?$/i.test(closing)) return NO_ANSWER;
    return rival ? several(closing) : judged(letter, letter === gold);
  }

  return { marked, unmarked };
}
