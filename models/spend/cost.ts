import { Halt } from '../../schemas/errors.ts';
import type { ModelRequest, Price } from '../../schemas/model.ts';
import type { Outcome } from '../../schemas/rows.ts';
import type { CallError, Provider } from '../provider.ts';

const MILLION = 1e6;

/** Allowances for what a chat template adds to each message and to the whole. */
const TOKENS_PER_MESSAGE = 16;
const TOKENS_PER_REQUEST = 64;

/** The cost that the server reported, or else the price times the tokens. */
export function costOf(outcome: Outcome, price: Provider['price']): number | null {
  if (price === 'free') return 0;
  const { cost, input_tokens: input, output_tokens: output } = outcome;
  if (cost !== null || !price || input === null || output === null) return cost;
  const cached = outcome.cached_tokens ?? 0;
  return (
    ((input - cached) * price.input + cached * (price.cachedInput ?? price.input) + output * price.output) /
    MILLION
  );
}

export function costOfFailure({ details }: CallError, price: Provider['price'], worst: number): number {
  return (details.received && costOf(details.received, price)) ?? (details.maybeBilled ? worst : 0);
}

/** The price with a share taken off. */
export function discounted(price: Provider['price'], discount = 0): Provider['price'] {
  if (!price || price === 'free' || discount === 0) return price;
  const { input, output, cachedInput = input } = price;
  const share = 1 - discount;
  return { input: input * share, output: output * share, cachedInput: cachedInput * share };
}

/** The bytes of a prompt. A token is at least one byte, so they also bound its tokens. */
export function inputBytes(request: ModelRequest): number {
  if (!('messages' in request)) return Buffer.byteLength(request.context + request.target);
  const { messages, extraBody, schema, tools } = request;
  const jsonBytes = (setting: unknown): number => (setting ? Buffer.byteLength(JSON.stringify(setting)) : 0);
  return messages.reduce(
    (sum, { content, tool_calls }) =>
      sum + TOKENS_PER_MESSAGE + Buffer.byteLength(content) + jsonBytes(tool_calls),
    jsonBytes(extraBody) + jsonBytes(schema) + jsonBytes(tools),
  );
}

/** A server that scores a text also writes one token. */
export const maxTokensOf = (request: ModelRequest): number | undefined =>
  'messages' in request ? request.maxTokens : 1;

export function worstCost(request: ModelRequest, price: Price): number {
  const output = maxTokensOf(request);
  if (output === undefined) throw new Halt('A budget needs "maxTokens" on every call. Set it on the model.');
  const dearest = Math.max(price.input, price.cachedInput ?? 0);
  return ((TOKENS_PER_REQUEST + inputBytes(request)) * dearest + output * price.output) / MILLION;
}
