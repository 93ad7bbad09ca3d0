import { z } from 'zod';
import type { TextRequest } from '../../../schemas/model.ts';
import { NO_OUTCOME } from '../../../schemas/rows.ts';
import { targetLogprobs, tokenize } from '../../boundary.ts';
import { CallError, type Served } from '../../provider.ts';
import { usageOf, usageSchema } from '../completion.ts';
import type { Server } from '../server.ts';

const tokenizedSchema = z.object({ tokens: z.array(z.int()) });

const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  logprobs: z.object({ token_logprobs: z.array(z.number().nullable()).nullish() }).nullish(),
});
const echoSchema = z.object({
  model: z.string().nullish().catch(null),
  choices: z.tuple([choiceSchema]),
  usage: usageSchema,
});

/** vLLM and SGLang echo a prompt of token ids with a value for each, and then one for the token that they write. */
export function echoScorer(
  server: Server,
  model: string,
  start: number[],
): (request: TextRequest) => Promise<Served> {
  async function encode(prompt: string): Promise<number[]> {
    const body = { model, prompt, add_special_tokens: false };
    return (await server.read(`${server.root}/tokenize`, body, tokenizedSchema)).tokens;
  }

  return async (request) => {
    const text = await tokenize(request, { start, encode });
    const { tokens, first } = text;
    // SGLang refuses `max_tokens: 0`, and skips the prompt at `logprobs: 0`.
    const body = { model, prompt: tokens, echo: true, logprobs: 1, max_tokens: 1, temperature: 0 };
    const reply = await server.read(`${server.api}/completions`, body, echoSchema);
    const [{ logprobs, finish_reason: finish }] = reply.choices;
    const values = logprobs?.token_logprobs ?? [];
    const received = {
      ...NO_OUTCOME,
      ...usageOf(reply.usage),
      served_model: reply.model?.toWellFormed() ?? null,
    };
    const details = { maybeBilled: true, received };
    if (finish === 'abort') throw new CallError('passing', 'The server gave up the call.', details);
    if (values.length <= 1) {
      throw new CallError(
        'unable',
        'The server ignores "echo": it gave no log-probabilities for the prompt.',
        details,
      );
    }
    if (values.length !== tokens.length + 1) {
      const message = `The server gave ${values.length - 1} log-probabilities for ${tokens.length} tokens. It may have cut the text.`;
      throw new CallError('lasting', message, details);
    }
    return { ...received, status: 'ok', logprobs: targetLogprobs(text, values.slice(first, -1)) };
  };
}
