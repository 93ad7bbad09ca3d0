/** An answer is short: no more than this is read around one. */
export const MAX_SPAN = 1000;
/** What a question asks stands near its end. */
export const MAX_QUESTION = 4000;

/** Words that offer a second answer beside the first. */
export const OR_ELSE = String.raw`(?:or|and/or|maybe|perhaps|possibly|alternatively|(?:could|might|may) also be)\b`;

/** Words that speak about an answer without giving one, as in "the answer is correct". */
export const REMARK = String.raw`(?:\w+ly |indeed |also )?(?:(?:in)?correct|right|wrong|consistent|reasonable|valid|verified|confirmed|based|as follows|(?:as |shown |see )+above)\b`;

/** Words with which a reply declines to settle on an answer. */
export const UNSURE =
  /(?:cannot|can't|impossible to|unable to) (?:be )?(?:determin|solv|answer|tell|say|sure)|n't know|not sure|not enough information/i;

/** A title or an initial ends no sentence, and "Or maybe 5." belongs to the one before it. */
const SENTENCE_BREAK =
  /(?<=[.!?])(?<!\b(?:Mrs?|Ms|Dr|St|Mt|vs)\.|\b[A-Z](?:\.|[a-z]{0,12}\.? )[A-Z]\.|\b[A-Z]\.(?= [A-Z]\.))\s+(?=[^a-z\s])(?!(?:Or|Maybe|Perhaps)\b)/;

export const sentences = (text: string): string[] => text.split(SENTENCE_BREAK);

export const isQuestion = (sentence: string): boolean => /\?[^\w?]{0,8}$/.test(sentence);

const BULLET = /^\s*(?:[-*•]|\d+[.)](?=\s+\D)|(?:option|answer|guess) \d:)\s+/i;
const BARE_NUMBER = /^[-$]?\d[\d.,/]*%?$/;
const BARE_WORD = /^(?!answer|explanation|solution|reasoning|result|done)\(?\p{L}+\)?$/iu;

export const withoutBullet = (line: string): string => line.replace(BULLET, '').trim();

/** Whether two lines hold a bare number each, or a bare word each, and so make a list of guesses. */
function areListItems(first: string, second: string): boolean {
  if (first.length > 40 || second.length > 40) return false;
  return [BARE_NUMBER, BARE_WORD].some(
    (bare) => bare.test(withoutBullet(first)) && bare.test(withoutBullet(second)),
  );
}

/** Two lines as one, where the second only adds another guess to the first. */
function joinGuesses(first: string, second = ''): string | undefined {
  if (areListItems(first, second)) return `${withoutBullet(first)} or ${withoutBullet(second)}`;
  return /^\W{0,4}or\b/i.test(second) ? `${first} ${second}` : undefined;
}

export function firstLine(text: string): string {
  const [first = '', second] = text.slice(0, MAX_SPAN).trim().split(/\n\s*/, 2);
  return joinGuesses(first, second) ?? first;
}

/** The last line that matches `wanted`, cut to its end if it is very long. */
export function lastLine(reply: string, wanted: RegExp): string {
  const lines = reply.split('\n').filter((line) => line.trim() !== '');
  const index = lines.findLastIndex((candidate) => wanted.test(candidate));
  const line = joinGuesses(lines[index - 1] ?? '', lines[index]) ?? lines[index] ?? '';
  if (line.length <= MAX_SPAN) return line;
  const sentence = sentences(line).findLast((candidate) => wanted.test(candidate)) ?? '';
  return sentence.length <= MAX_SPAN ? sentence : '';
}

/** "**Check:**" or "### Verification" opens a paragraph whose numbers are not the answer. */
const CHECK =
  /^[\W_]{0,8}(?:(?:let's|let me|let us|to|we can|quick|sanity|double)[ -]){0,3}(?:check|verify|verification|note|tip|confidence|time taken)(?:[*_]{0,2}(?::|$)| (?:the|this|our|my|it|by)\b(?! (?:option|choice|case))[^:]{0,40}:)/i;
export const CONCLUDES = /^[\W_]{0,8}(?:so|therefore|thus|hence|in (?:conclusion|summary|short))\b/i;
const PLEASANTRY =
  /(?<=^|[.!?] )[*_(]{0,3}(?:(?:please )?let me know|(?:I )?hope (?:this|that|it)|would you like|want me to|do you (?:want|need)|feel free|if you(?:'d| have| need| want| would)|is there anything).*/i;

/** Drops the checks, notes and offers of more help that chat models put after an answer. */
export function withoutAsides(reply: string): string {
  const kept: string[] = [];
  let inCheck = false;
  let afterHeading = false;
  for (const line of reply.split('\n')) {
    const text = line.trim();
    if (CONCLUDES.test(text) || (text === '' && !afterHeading)) inCheck = false;
    else if (kept.length > 0 && CHECK.test(text)) inCheck = true;
    if (text === '') continue;
    afterHeading = /(?::|check|verification)[*_]{0,2}$/i.test(text);
    if (!inCheck) kept.push(text.replace(PLEASANTRY, ''));
    if (!afterHeading && /^[\W_]{0,8}note/i.test(text)) inCheck = false;
  }
  return kept.join('\n').trim();
}

const DANGLING =
  /(?:[-+×÷=,:({]|\\(?:[a-z]+|\[)|\d(?: \*| ?\/)|\b(?:the|an|to|and|but|then|so|we|that|which|of|is))[*_ ]{0,3}$/;

/** Whether a reply stops in the middle of a sentence or a sum. */
export const breaksOff = (reply: string): boolean => DANGLING.test(reply.slice(-12)) && !reply.endsWith('--');
