import type { Commitment } from './commitments.ts';
import { plainNotation } from './notation.ts';
import { firstLine, lastLine, OR_ELSE, sentences, withoutAsides } from './prose.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';

/** The letter that a text starts with, past words such as "option". */
const LEADING =
  /^(?:(?:clearly|therefore|thus|either|the|option|choice|letter)\b[ ,:]*)*[(["']? ?([A-J])(?![\w'-])[)\]"']?/i;
/** Another letter that is offered after the first. */
const SECOND = new RegExp(
  String.raw`^(?:.{0,40}?\b${OR_ELSE}|.{0,40}?(?:,|\band)(?= \(?[A-J]\))|[ ,;/&]*(?:and)?) ?(?:[Oo]ption )?\(?[A-J](?:[).,;]|$| (?:or|and|is|are|[A-J])\b)`,
);
const HEDGE = new RegExp(`^[ ,(]*${OR_ELSE}`);
/** "A" and "I" are also words; they name a choice only before one of these. */
const AFTER_A_CHOICE = /^(?! [a-z])|^ (?:is|was|because|since|as|or|and|which|seems|fits)\b/;
const REJECTED = /^ is (?:not|wrong|incorrect|false)/;
/** "So C" and "it must be C" draw a conclusion, whatever was weighed before. */
const CONCLUDED = /\b(?:[Ss]o|[Tt]herefore|[Tt]hus|must be|choose|pick),? (?:option )?\(?([A-J])\)?\.?$/;
/** "B is tempting" opens a discussion; "B is correct" answers. */
const DISCUSSED =
  /^(?:option )?\(?[A-J]\)? (?:is|was|seems|looks)(?! (?:the )?(?:correct|right|best|answer))/i;

export function choiceReader(gold: string): AnswerReader {
  function marked(written: string, kind: Commitment['kind']): Reading | undefined {
    if (kind === 'label') return undefined;
    const text = plainNotation(written);
    const match = LEADING.exec(text);
    const concluded = CONCLUDED.exec(text)?.[1];
    if (concluded && concluded !== match?.[1] && match) return several(text);
    const letter = match?.[1]?.toUpperCase();
    const rest = text.slice(match?.[0].length);
    if (!match || !letter || (/[ai]$/i.test(match[0]) && !AFTER_A_CHOICE.test(rest))) {
      return kind === 'box' || /^not\b/i.test(text) ? NO_ANSWER : undefined;
    }
    if (REJECTED.test(rest)) return undefined;
    return HEDGE.test(rest) || SECOND.test(rest) ? several(text) : judged(letter, letter === gold);
  }

  function unmarked(whole: string): Reading {
    const reply = withoutAsides(whole);
    const listed = new Set([...reply.matchAll(/^[*( ]{0,4}([A-J])[).:]/gm)].map((match) => match[1]));
    const closing = sentences(plainNotation(lastLine(reply, /\S/))).at(-1) ?? '';
    if (listed.size > 1 && /^\(?[A-J][).:]/.test(plainNotation(lastLine(reply, /\S/)))) {
      return several([...listed].join(', '));
    }
    const concluded = CONCLUDED.exec(closing)?.[1];
    if (concluded) return judged(concluded, concluded === gold);
    const first = firstLine(reply);
    const opening =
      listed.size > 1 || DISCUSSED.test(plainNotation(first)) ? undefined : marked(first, 'phrase');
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
