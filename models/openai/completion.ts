import { z } from 'zod';
import { NO_OUTCOME, type Outcome, type Status } from '../../schemas/rows.ts';
import { callsOf, loggedCallSchema } from '../../schemas/tools.ts';
import { CallError, type Served } from '../provider.ts';
import { httpFailure, isRefusal, serverError } from './failures.ts';
import type { JsonReply } from './server.ts';

// A paid reply is never thrown away for an odd side field: these fall back to nothing.
const text = z.string().nullish().catch(null);
const tokens = z.int().min(0).nullish().catch(null);
const part = z.object({ type: z.string(), text });

export const usageSchema = z
  .object({
    prompt_tokens: tokens,
    completion_tokens: tokens,
    total_tokens: tokens,
    reasoning_tokens: tokens,
    prompt_tokens_details: z.object({ cached_tokens: tokens }).nullish().catch(null),
    completion_tokens_details: z.object({ reasoning_tokens: tokens }).nullish().catch(null),
    cost: z.number().min(0).nullish().catch(null),
  })
  .nullish()
  .catch(null);

const completionSchema = z.object({
  model: text,
  provider: text,
  choices: z.array(
    z.object({
      finish_reason: text,
      error: z.unknown().optional(),
      message: z.object({
        content: z.union([z.string(), z.array(part)]).nullish(),
        reasoning: text,
        reasoning_content: text,
        refusal: text,
        tool_calls: z.array(loggedCallSchema).nullish().catch(null),
      }),
    }),
  ),
  usage: usageSchema,
});

const STATUS_BY_FINISH = new Map<string, Status>([
  ['length', 'truncated'],
  ['model_length', 'truncated'],
  ['repetition', 'truncated'],
  ['content_filter', 'refused'],
  ['abort', 'failed'],
  ['insufficient_system_resource', 'failed'],
  ['error', 'failed'],
]);

export function usageOf(usage: z.infer<typeof usageSchema>): Partial<Outcome> {
  const { prompt_tokens: input, completion_tokens: output, total_tokens: total } = usage ?? {};
  // xAI and Gemini bill reasoning as output, but count it only in the total.
  const written = output != null && input != null && total ? Math.max(output, total - input) : output;
  return {
    input_tokens: input ?? null,
    cached_tokens: usage?.prompt_tokens_details?.cached_tokens ?? null,
    output_tokens: written ?? null,
    reasoning_tokens: usage?.completion_tokens_details?.reasoning_tokens ?? usage?.reasoning_tokens ?? null,
    cost: usage?.cost ?? null,
  };
}

/** Reads a server's answer to a chat request, or throws the `CallError` that it amounts to. */
export function readCompletion(
  { status, headers, body, json }: JsonReply,
  redact: (text: string) => string,
): Served {
  const completion = status === 200 ? completionSchema.safeParse(json).data : undefined;
  const choice = completion?.choices[0];
  // A gateway reports a failure after generation began inside the choice.
  if (!completion || !choice || choice.error) {
    const error = serverError(choice ?? json, body);
    error.message = redact(error.message).toWellFormed();
    if (isRefusal(status, error))
      return { ...NO_OUTCOME, status: 'refused', reply: '', error: error.message };
    throw httpFailure(status, error, headers);
  }

  const { message, finish_reason: finish } = choice;
  const ending = message.refusal ? 'refused' : (STATUS_BY_FINISH.get(finish ?? '') ?? 'ok');
  if (ending === 'failed') {
    throw new CallError('passing', `The server gave up the reply: finish_reason is "${finish}".`, {
      maybeBilled: true,
    });
  }
  const content = Array.isArray(message.content)
    ? message.content.map((piece) => (piece.type === 'text' ? piece.text : '')).join('')
    : message.content;
  const reply = content || message.refusal || '';
  const reasoning = message.reasoning || message.reasoning_content || null;
  const { usage, model, provider } = completion;
  return {
    ...NO_OUTCOME,
    reply: reply.toWellFormed(),
    reasoning: reasoning?.toWellFormed() ?? null,
    status: ending,
    finish_reason: finish?.toWellFormed() ?? null,
    repaired: !reply.isWellFormed() || reasoning?.isWellFormed() === false,
    served_model: (model && provider ? `${model} (${provider})` : model)?.toWellFormed() ?? null,
    ...usageOf(usage),
    tool_calls: callsOf(message.tool_calls, 0),
  };
}
