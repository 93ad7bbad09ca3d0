// Which of the answers in a reply it stands by.
import { findAfterthought } from '../answers/afterthoughts.ts';

/** An answer is looked for in this much of a reply's end. */
export const MAX_READ = 200_000;

/** Something in a reply that may be its answer. */
export interface Offer {
  start: number;
  end: number;
  /** How much of an answer it gives, in any unit. */
  size: number;
}

const MARKED = /(?:answer|final|\\boxed)[^.!?]{0,80}$/i;
const REVISED =
  /\b(?:wait|wrong|incorrect|invalid|mistakes?|errors?|correct(?:ed|ing|ion)|fix\w*|redo|revis\w+|again|oops|actually|nope|fails?|contradict\w+|conflict\w*|violat\w+|too (?:high|low|big|large|small)|(?:not|n't) (?:work|right|correct|valid|equal))\b|n't work|\bno[,.!)]|[≠✗✘❌]/i;
const ALTERNATIVE =
  /(?:^|[\n.,;:!?])[\W_]*(?:or|maybe|perhaps)\b[^.\n]{0,40}\W*$|\b(?:alternativ\w+|otherwise|another (?:possib|solution|answer|option)\w*|(?:could|might|may) also|(?:option|candidate|possibility|guess|solution|answer) (?:[2-9]|B)\b)[^.]{0,60}$/i;

/** Sets a second answer beside the first, and takes nothing back. */
export const IF_WRONG = String.raw`(?<!(?:check|see) )\b(?:if|in case) (?:not\b|(?:that|this|it|I)\b[^.,:\n]{0,20}(?:wrong|incorrect|mistake|invalid|fails|not\b|n't))`;
const FALLBACK = new RegExp(`${IF_WRONG}[^.]{0,60}$`, 'i');

const GIVES_UP =
  /(?:answer(?: is|\W{0,2}:)\W{0,8}|[.!?\n][\s*]{0,4}(?=there|I |the puzzle|no s))(?:(?:there is|the puzzle (?:has|is)|it is|I) )?(?:no (?:valid )?(?:solution|answer)|none\b(?! of)|impossible|not possible|unsolvable|give up|(?:cannot|can't) (?:be )?(?:determin|solv))\w{0,2}(?: (?:exists|it|is possible|(?:for |to |with )?th\w+ (?:puzzle|numbers)))?\W*$/i;

/** Whether a reply ends by saying that it has no answer. */
export const givesUp = (text: string): boolean => GIVES_UP.test(text.slice(-200));

/** Whether the text before an offer calls it the answer. */
export const marksAnswer = (lead: string): boolean => MARKED.test(lead.slice(-100));

/** Whether a text takes back what came before it. */
export const revises = (text: string): boolean => REVISED.test(text);

/** Two answers with no more than a label between them are a list. */
const isBare = (gap: string): boolean =>
  gap.length < 200 && gap.replace(/\\[a-z]+(?:\{[a-z]+\})?|\P{L}/giu, '').length <= 16;

/**
 * The offer that a reply ends up with. A later one replaces an earlier, unless the two are set side by side as
 * rivals, or the earlier was called the answer and nothing took it back.
 */
export function settle<Kind extends Offer>(
  text: string,
  offers: Kind[],
  agree: (earlier: Kind, later: Kind) => boolean,
): Kind | 'no_answer' | 'several_answers' {
  let standing: Kind | undefined;
  let [wasMarked, hasRival, from] = [false, false, 0];
  for (const offer of offers) {
    const gap = text.slice(from, offer.start);
    const isMarked = marksAnswer(gap);
    from = offer.end;
    if (standing && agree(standing, offer)) {
      if (isMarked && !isBare(gap) && !ALTERNATIVE.test(gap.slice(-100))) hasRival = false;
      if (isMarked || offer.size >= standing.size) standing = offer;
      wasMarked ||= isMarked;
      continue;
    }
    const isFallback = FALLBACK.test(gap.slice(-120));
    const isRevised = !standing || (revises(gap) && !isFallback);
    const isListed =
      isFallback || ALTERNATIVE.test(gap.slice(-100)) || (isBare(gap) && (wasMarked || !isMarked));
    if (!isRevised && !isListed && wasMarked && !isMarked) continue;
    hasRival = !isRevised && isListed;
    [standing, wasMarked] = [offer, isMarked];
  }
  if (!standing || findAfterthought(text.slice(from, from + 300))?.kind === 'retraction') return 'no_answer';
  if (givesUp(text.slice(from))) return 'no_answer';
  return hasRival ? 'several_answers' : standing;
}
