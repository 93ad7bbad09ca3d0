// What a question says of the form of its answer.
import { MAX_QUESTION, sentences } from './prose.ts';

const ALL = /\b(?:all|solve|solutions?|roots|zeroe?s|possible|separated by)\b/i;
const ORDER = /\b(?:(?<!any )order|sort|arrange|rank|respectively|(?:least|smallest|greatest|largest) to)\b/i;
const SEVERAL_THINGS = /\b(?:and|next|first|last|each|coordinates|terms|sequence|digits)\b/i;

const request = (question: string): string => sentences(question.slice(-MAX_QUESTION).trim()).at(-1) ?? '';

/** Then `3,5` is a list, and no decimal. */
export const asksForList = (question: string): boolean =>
  /\b(?:all (?:the )?(?!of|together)\w+|solutions|roots|zeroe?s|values|separated by)\b/i.test(
    request(question),
  );

/** "Find the mean and the median" wants its values in that order. "Find all the roots" does not. */
export const asksForOrder = (question: string): boolean =>
  ORDER.test(question) || (!ALL.test(question) && SEVERAL_THINGS.test(request(question)));

/** Then `3:45` is no time of day. */
export const asksForRatio = (question: string): boolean =>
  /\b(?:ratio|odds)\b/i.test(question.slice(-MAX_QUESTION));
