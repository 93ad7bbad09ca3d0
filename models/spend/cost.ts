import { Halt } from '../../schemas/errors.ts';
import type { ModelRequest, Price } from '../../schemas/model.ts';
import type { Outcome } from '../../schemas/rows.ts';
import type { Provider } from '../provider.ts';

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

/** A token is at least one byte, so bytes bound the input. */
export function worstCost(request: ModelRequest, price: Price): number {
  const dearest = Math.max(price.input, price.cachedInput ?? 0);
  const cost = (input: number, output: number): number =>
    ((TOKENS_PER_REQUEST + input) * dearest + output * price.output) / MILLION;
  // A server that scores a text also writes one token.
  if (!('messages' in request)) return cost(Buffer.byteLength(request.context + request.target), 1);

  const { messages, maxTokens, extraBody, schema, tools } = request;
  if (maxTokens === undefined)
    throw new Halt('A budget needs "maxTokens" on every call. Set it on the model.');
  const texts = [extraBody, schema, tools, ...messages.map((message) => message.tool_calls)].flatMap(
    (setting) => (setting ? [JSON.stringify(setting)] : []),
  );
  texts.push(...messages.map((message) => message.content));
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  return cost(bytes + messages.length * TOKENS_PER_MESSAGE, maxTokens);
}
