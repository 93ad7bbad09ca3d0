import pLimit from 'p-limit';
import { z } from 'zod';
import type { TextRequest } from '../../../schemas/model.ts';
import { NO_OUTCOME } from '../../../schemas/rows.ts';
import { type Tokenized, targetLogprobs, tokenize } from '../../boundary.ts';
import { CallError, type Served } from '../../provider.ts';
import type { Server } from '../server.ts';

/** How many of the likeliest tokens to list, in turn. The last is more than any vocabulary holds. */
const LIST_LENGTHS = [1000, 1_000_000];

/** A piece that is not whole UTF-8 comes as a list of bytes. */
const piecesSchema = z.object({ tokens: z.array(z.object({ id: z.int(), piece: z.unknown() })) });

const entry = z.object({ id: z.int(), logprob: z.number().nullable() });
const stepSchema = z.object({
  model: z.string().nullish().catch(null),
  timings: z.object({ cache_n: z.int() }).nullish().catch(null),
  completion_probabilities: z.tuple([entry.extend({ top_logprobs: z.array(entry) })]),
});
type Step = z.infer<typeof stepSchema>;

/** A proxy may hide `/props`. Then one text goes at a time, and the server itself refuses a long one. */
const propsSchema = z
  .object({
    total_slots: z.int().min(1),
    default_generation_settings: z.object({ n_ctx: z.int().min(1) }).optional(),
  })
  .catch({ total_slots: 1 });

/**
 * llama-server scores only tokens that it writes. So each of the target's is forced in a request of its own,
 * which reports the value before the bias. `filler` is any token that is whole UTF-8.
 */
export async function llamaServerScorer(
  server: Server,
  model: string,
  start: number[],
  filler: number,
): Promise<(request: TextRequest) => Promise<Served>> {
  const props = propsSchema.parse((await server.send(`${server.root}/props`)).json);
  const room = props.default_generation_settings?.n_ctx;
  const limit = room ? { tokens: room, remedy: "Shorten it, or raise the server's --ctx-size." } : undefined;
  // More texts than slots would push each other's prompts out of the cache at every token.
  const slots = pLimit(props.total_slots);
  const partial = new Set<number>();

  async function encode(content: string): Promise<number[]> {
    const body = { model, content, add_special: false, parse_special: false, with_pieces: true };
    const { tokens } = await server.read(`${server.root}/tokenize`, body, piecesSchema);
    for (const { id, piece } of tokens) if (typeof piece !== 'string') partial.add(id);
    return tokens.map(({ id }) => id);
  }

  function write(prompt: number[], token: number, listed: number): Promise<Step> {
    const body = { model, prompt, n_predict: 1, n_probs: listed, temperature: 0, cache_prompt: true };
    return server.read(`${server.root}/completion`, { ...body, logit_bias: [[token, 1000]] }, stepSchema);
  }

  async function step(prompt: number[], token: number): Promise<Step & { value: number | null }> {
    // It cannot write part of a character, so such a token is looked up among those that it passed over.
    const isPartial = partial.has(token);
    for (const listed of isPartial ? LIST_LENGTHS : [1]) {
      const reply = await write(prompt, isPartial ? filler : token, listed);
      const [written] = reply.completion_probabilities;
      const found = [written, ...written.top_logprobs].find(({ id }) => id === token);
      if (found) return { ...reply, value: found.logprob };
    }
    throw new CallError('lasting', `The server gave no log-probability for the token with id ${token}.`);
  }

  async function scoreTokens(text: Tokenized): Promise<Served> {
    const { tokens, first } = text;
    const values: (number | null)[] = [];
    const outcome = { ...NO_OUTCOME, input_tokens: tokens.length, output_tokens: 0 };
    for (const [at, token] of tokens.slice(first).entries()) {
      const { value, model: served, timings } = await step(tokens.slice(0, first + at), token);
      values.push(value);
      outcome.served_model ??= served?.toWellFormed() ?? null;
      outcome.cached_tokens ??= timings?.cache_n ?? null;
    }
    return { ...outcome, status: 'ok', logprobs: targetLogprobs(text, values) };
  }

  return async (request) => slots(scoreTokens, await tokenize(request, { start, encode, limit }));
}
