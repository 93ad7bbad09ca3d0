import type { Commitment } from './commitments.ts';
import { plainNotation, simplifyText } from './notation.ts';
import { firstLine, isQuestion, lastLine, MAX_QUESTION, OR_ELSE, sentences, withoutAsides } from './prose.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';

/** The letter that a text starts with, past words such as "option". */
const LEADING =
  /^(?:(?:clearly|therefore|thus|either|the|option|choice|letter)\b[ ,:]*)*[(["']? ?([A-J])(?![\w'-])[)\]"']?/i;
/** Another letter that is offered after the first. */
const SECOND = new RegExp(
  String.raw`^(?:.{0,40}?\b${OR_ELSE}|.{0,40}?(?:,|\band)(?= \(?[A-J]\))|[ ,;/&]*(?:and)?) ?(?:[Oo]ption )?\(?[A-J](?:[).,;]|$| (?:or|and|is|are|[A-J])\b)`,
);
const HEDGE = new RegExp(
  String.raw`^[ ,(]*${OR_ELSE}|^\?|\b[A-J]\)? (?:is|are) also (?:correct|right|valid|possible)`,
);
/** "A" and "I" are also words; they name a choice only before one of these. */
const AFTER_A_CHOICE = /^(?! [a-z])|^ (?:is|was|because|since|as|or|and|which|seems|fits)\b/;
const REJECTED = /^ is (?:not|wrong|incorrect|false)/;
/** "So C" and "it must be C" draw a conclusion, whatever was weighed before. */
const CONCLUDED = /\b(?:[Ss]o|[Tt]herefore|[Tt]hus|must be|choose|pick),? (?:option )?\(?([A-J])\)?\.?$/;
/** "B is tempting" opens a discussion; "B is correct" answers. */
const DISCUSSED =
  /^(?:option )?\(?[A-J]\)? (?:is|was|seems|looks)(?! (?:the )?(?:correct|right|best|answer))/i;
/** Without a marker, a letter in a sentence is an answer only where the sentence picks it. */
const PICKED =
  /(?:^\W*(?![A-J] (?:is|was))|\((?:option )?|(?:[,:]|\b(?:is|be|it's|with|choose|pick|select|say|to|matches|leaves)) (?:option |choice )?)[A-J](?![\w'-])|\b[A-J]\)? (?:is (?:the )?(?:correct|right|best|answer)|fits)/;
const TURNS_DOWN = /\b(?:not|wrong|incorrect|out|eliminated?|could|might|may)\b|n't\b/i;
const OPTION = /(?<=^|\s)\(?([A-J])[).:] +(.+?)(?= +\(?[A-J][).:] |$)/gm;

export function choiceReader(gold: string, question = ''): AnswerReader {
  let options: [letter: string, text: string][] | undefined;

  /** The letter that the question gives to an option's text. */
  function letterOf(text: string): string | undefined {
    const wanted = simplifyText(text.replace(/^[.:) ]+(?:- )?/, ''));
    if (wanted === '') return undefined;
    options ??= [...question.slice(-MAX_QUESTION).matchAll(OPTION)].map(([, letter = '', option = '']) => [
      letter,
      simplifyText(option),
    ]);
    const named = options.filter(([, option]) => option === wanted);
    return named.length === 1 ? named[0]?.[0] : undefined;
  }

  function marked(written: string, kind: Commitment['kind']): Reading | undefined {
    if (kind === 'label') return undefined;
    const text = plainNotation(written);
    const match = LEADING.exec(text);
    const concluded = CONCLUDED.exec(text)?.[1];
    if (concluded && concluded !== match?.[1] && match) return several(text);
    const letter = match?.[1]?.toUpperCase();
    const rest = text.slice(match?.[0].length);
    if (!match || !letter || (/[ai]$/i.test(match[0]) && !AFTER_A_CHOICE.test(rest))) {
      const named = letterOf(sentences(text)[0] ?? '');
      if (named) return judged(named, named === gold);
      return kind === 'box' || /^not\b/i.test(text) ? NO_ANSWER : undefined;
    }
    if (REJECTED.test(rest)) return undefined;
    const offersAnother = HEDGE.test(rest) || SECOND.test(rest) || (letterOf(rest) ?? letter) !== letter;
    return offersAnother ? several(text) : judged(letter, letter === gold);
  }

  function pickedIn(sentence: string): Reading {
    if (!PICKED.test(sentence) || TURNS_DOWN.test(sentence) || isQuestion(sentence)) return NO_ANSWER;
    const named = [...sentence.matchAll(/(?<![\w'°-])[A-J](?![\w'-])/g)]
      .filter((match) => !/[AI]/.test(match[0]) || AFTER_A_CHOICE.test(sentence.slice(match.index + 1)))
      .map((match) => match[0]);
    const [letter, rival] = new Set(named);
    if (!letter) return NO_ANSWER;
    return rival ? several(sentence) : judged(letter, letter === gold);
  }

  function unmarked(whole: string): Reading {
    const reply = withoutAsides(whole);
    const listed = new Set(reply.match(/(?<=^[*( -]{0,4})[A-J](?=[).:])/gm));
    const last = plainNotation(lastLine(reply, /\S/));
    if (listed.size > 1 && /^[( -]*[A-J][).:]/.test(last)) return several([...listed].join(', '));
    const closing = sentences(last).at(-1) ?? '';
    const concluded = CONCLUDED.exec(closing)?.[1];
    if (concluded) return judged(concluded, concluded === gold);
    const picked = pickedIn(closing);
    const first = firstLine(reply);
    const opening =
      listed.size > 1 || DISCUSSED.test(plainNotation(first)) ? undefined : marked(first, 'phrase');
    const differ = opening?.extracted && picked.extracted && opening.extracted !== picked.extracted;
    if (differ) return several(`${opening.extracted}, ${picked.extracted}`);
    if (opening || picked !== NO_ANSWER || listed.size > 1) return opening ?? picked;
    const stressed = sentences(first)[0] ?? '';
    return /\*\*\(?[A-J]\b/.test(stressed) ? pickedIn(plainNotation(stressed)) : NO_ANSWER;
  }

  return { marked, unmarked };
}
