import { z } from 'zod';
import { seconds } from './model.ts';

export const EXPORT_FORMATS = [
  'chat',
  'prompt-completion',
  'prompt',
  'preference',
  'unpaired',
  'stepwise',
  'openai-sft',
  'openai-dpo',
  'openai-rft',
  'alpaca',
  'sharegpt',
  'verl',
  'verifiers',
  'atropos',
  'chuk-problem',
  'chuk-qa',
  'chuk-chat',
  'chuk-instruct',
  'chuk-episode',
  'chuk-events',
  'rows',
  'source',
] as const;
export type FormatName = (typeof EXPORT_FORMATS)[number];

/** Each format takes some of these. None has a default here, so that planning can tell which were given. */
export const exportOptionsSchema = z
  .strictObject({
    include: z.array(z.enum(['truncated', 'refused', 'unscored'])),
    reasoning: z.enum(['inline', 'drop', 'key']),
    reasoningKey: z
      .string()
      .regex(
        /^(?!(?:role|content|name|tool_calls|tool_call_id)$)[a-z]\w*$/i,
        'Give a new key for a message, such as "thinking".',
      ),
    system: z.union(
      [z.enum(['keep', 'drop']), z.strictObject({ replace: z.string().min(1) })],
      'Give "keep", "drop" or { replace: TEXT }.',
    ),
    shuffle: z.boolean(),
    pairs: z.int().min(1),
    minGap: z.number().min(0),
    threshold: z.number(),
    tokenizer: z.string().min(1),
    maxTokens: z.int().min(1),
    groupSize: z.int().min(1),
    logprobs: z.boolean(),
    feed: z
      .string()
      .refine(
        (url) => /^https?:\/\/[^@?#]+$/.test(url) && URL.canParse(url),
        'Give the address of an Atropos API, such as http://127.0.0.1:8000.',
      ),
    patience: seconds,
  })
  .partial();
export type ExportOptions = z.infer<typeof exportOptionsSchema>;
