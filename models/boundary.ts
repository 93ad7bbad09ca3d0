import type { TextRequest } from '../schemas/model.ts';
import type { Logprobs } from '../schemas/rows.ts';
import { CallError } from './provider.ts';

/** vLLM writes minus infinity as this, and llama-server as something lower. */
const IMPOSSIBLE = -9999;

export interface Tokenizer<Id extends number = number> {
  /** The start token, if the model has one. */
  start: Id[];
  /** Adds no token of its own. */
  encode(text: string): Id[] | Promise<Id[]>;
  /** The most tokens that a text may have. Without it, the server must refuse a longer one. */
  limit?: { tokens: number; remedy: string };
}

export interface Tokenized<Id extends number = number> {
  tokens: Id[];
  /** Where the target starts. At least one token comes before it. */
  first: number;
}

export function withStart<Id>(start: Id[], tokens: Id[]): Id[] {
  return start.every((token, at) => token === tokens[at]) ? tokens : [...start, ...tokens];
}

export function sharedLength(a: readonly number[], b: readonly number[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Tokenises the joined text, as the model would have met it, and finds the target in it.
 * The context's trailing whitespace is the target's, and so is a token that spans the join.
 */
export async function tokenize<Id extends number>(
  { context, target }: TextRequest,
  { start, encode, limit }: Tokenizer<Id>,
): Promise<Tokenized<Id>> {
  if (target.trim() === '')
    throw new CallError('lasting', 'The target is empty, so there is nothing to score.');
  const tokensOf = async (text: string): Promise<Id[]> =>
    withStart(start, text === '' ? [] : await encode(text.toWellFormed()));
  const tokens = await tokensOf(context + target);
  if (limit && tokens.length > limit.tokens) {
    const message = `The text has ${tokens.length} tokens, and the model's context has room for ${limit.tokens}. ${limit.remedy}`;
    throw new CallError('lasting', message);
  }
  const first = sharedLength(await tokensOf(context.trimEnd()), tokens);
  if (first === tokens.length)
    throw new CallError('lasting', "The target has no token in this model's tokenizer.");
  if (first === 0) {
    throw new CallError(
      'lasting',
      'No token comes before the target, and the model has no start token. Give a context.',
    );
  }
  return { tokens, first };
}

/** Pairs the target's tokens with their values. A missing value would pass for a perfect prediction. */
export function targetLogprobs({ tokens, first }: Tokenized, values: (number | null)[]): Logprobs {
  const target = tokens.slice(first);
  const lacking = target.findIndex((_, at) => !((values[at] ?? Number.NaN) > IMPOSSIBLE));
  if (lacking < 0) return { tokens: target, values: values as number[] };
  const message = `Token ${lacking + 1} of the target (id ${target[lacking]}) has no finite log-probability.`;
  throw new CallError('lasting', message, { maybeBilled: true });
}
