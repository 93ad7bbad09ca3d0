import type { Commitment } from './commitments.ts';

export type AnswerError = 'no_answer' | 'several_answers' | 'wrong_answer' | 'unreduced_fraction';

/** What a reply answered, and how that is wrong, if it is. */
export interface Reading {
  extracted: string | null;
  errorType: AnswerError | null;
}

export const NO_ANSWER: Reading = { extracted: null, errorType: 'no_answer' };

export const several = (extracted: string): Reading => ({ extracted, errorType: 'several_answers' });

export const judged = (extracted: string, right: boolean): Reading => ({
  extracted,
  errorType: right ? null : 'wrong_answer',
});

/** Reads one kind of answer. Returning nothing means that the marker led to no answer of this kind. */
export interface AnswerReader {
  marked(text: string, kind: Commitment['kind'], below?: string): Reading | undefined;
  unmarked(reply: string): Reading;
  /** The gold is a list, which a reply may spread over several boxes. */
  takesSeveral?: boolean;
}
