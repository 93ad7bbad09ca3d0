import { z } from 'zod';
import type { Outcome } from '../../schemas/rows.ts';
import { CallError, type FailureKind, type Served } from '../provider.ts';

/** llama-server puts an id in each entry. vLLM lists them beside the entries. */
const choiceSchema = z.object({
  logprobs: z.object({
    content: z.array(z.object({ logprob: z.number(), id: z.int().optional().catch(undefined) })).min(1),
  }),
  token_ids: z.array(z.int()).nullish().catch(null),
});
const replySchema = z.object({ choices: z.tuple([choiceSchema], z.unknown()) });

/** Adds the sampled tokens' log-probabilities to a chat reply that was asked for them. */
export function withLogprobs(received: Outcome, json: unknown): Served {
  const failure = (kind: FailureKind, message: string): CallError =>
    new CallError(kind, message, { maybeBilled: true, received });
  const choice = replySchema.safeParse(json).data?.choices[0];
  if (!choice) {
    if (received.status === 'refused' || received.reply === '') return received;
    throw failure(
      'unable',
      'The server sent no log-probabilities with its reply. Remove "logprobs", or use another server.',
    );
  }
  const values = choice.logprobs.content.map(({ logprob }) => logprob);
  const ids = choice.logprobs.content.flatMap(({ id }) => id ?? []);
  const written = received.output_tokens ?? 0;
  // llama-server skips a token that ends inside a character. A stop text also shortens its list, but at the end.
  if (ids.length > 0 && ids.length < written && /\P{ASCII}/u.test(`${received.reasoning}${received.reply}`)) {
    throw failure(
      'lasting',
      `The server gave log-probabilities for only ${ids.length} of the reply's ${written} tokens.`,
    );
  }
  const tokens = [ids, choice.token_ids].find((list) => list?.length === values.length) ?? null;
  return { ...received, logprobs: { tokens, values } };
}
