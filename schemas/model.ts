import { z } from 'zod';
import type { Message } from './rows.ts';
import type { Tool } from './tools.ts';

/** These stand on a model or a rollout, and only those that are set are sent. */
export const samplingSchema = z.strictObject({
  temperature: z.number().min(0).optional(),
  topP: z.number().gt(0).max(1).optional(),
  maxTokens: z.int().min(1).optional(),
  stop: z.union([z.string(), z.array(z.string())], 'Give text or a list of texts.').optional(),
  reasoningEffort: z.string().optional(),
  /** A JSON Schema that the reply must follow. */
  schema: z.record(z.string(), z.unknown()).optional(),
  /** Records the log-probability of each token of the reply. */
  logprobs: z.boolean().optional(),
  extraBody: z
    .record(z.string(), z.unknown())
    .refine(
      (body) => !['model', 'messages', 'n', 'stream'].some((key) => key in body),
      'rollmill sets "model", "messages", "n" and "stream" itself. For more replies, use "samples".',
    )
    // A budget must know each reply's true cap.
    .refine(
      (body) => !['max_tokens', 'max_completion_tokens', 'n_predict'].some((key) => key in body),
      'Set the cap on a reply with "maxTokens".',
    )
    .optional(),
});
export type Sampling = z.infer<typeof samplingSchema>;

/** As a user wrote it: no keyword is known to hold what it should. */
export type JsonSchema = NonNullable<Sampling['schema']>;

export function samplingOf(settings: Sampling): Sampling {
  return Object.fromEntries(
    Object.entries(settings).filter(([key, value]) => key in samplingSchema.shape && value !== undefined),
  );
}

/** Settings as keys hold them. Keys sort fields, but a reply follows the order of its schema's properties. */
export function samplingKey({ schema, ...rest }: Sampling): unknown {
  return { ...rest, schema: JSON.stringify(schema) };
}

export interface ChatRequest extends Sampling {
  messages: Message[];
  tools?: Tool[];
}

/** Asks how likely each token of `target` is after `context`. Both are plain text, with no chat template. */
export interface TextRequest {
  context: string;
  target: string;
}

export type ModelRequest = ChatRequest | TextRequest;

const dollarsPerMillion = z.number().min(0);
const priceSchema = z.strictObject({
  input: dollarsPerMillion,
  output: dollarsPerMillion,
  cachedInput: dollarsPerMillion.optional(),
});
export type Price = z.infer<typeof priceSchema>;

/** YAML reads `revision: 2` as a number. */
const label = z.union([z.string(), z.number().transform(String)], 'Give text.');

/** Timers overflow a little past 24 days. */
export const seconds = z.number().gt(0).max(1_000_000);

/** OpenAI's limit on the lines of a batch. */
export const MAX_BATCH_SIZE = 50_000;

export const MODEL_SCHEMAS = {
  openai: samplingSchema.extend({
    provider: z.literal('openai'),
    model: z.string().min(1),
    baseUrl: z
      .union([z.string(), z.array(z.string()).min(1)], 'Give an address, or a list of replicas.')
      .optional(),
    apiKeyEnv: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, not the key itself.')
      .optional(),
    id: label.optional(),
    revision: label.optional(),
    concurrency: z.int().min(1).max(10_000).default(32),
    scoringConcurrency: z.int().min(1).max(10_000).optional(),
    requestsPerMinute: z.number().gt(0).optional(),
    tokensPerMinute: z.number().gt(0).optional(),
    batch: z.boolean().optional(),
    batchSize: z.int().min(1).max(MAX_BATCH_SIZE).optional(),
    batchDiscount: z
      .number()
      .min(0)
      .lt(1, 'Give the share that is taken off the price, such as 0.5.')
      .optional(),
    price: priceSchema.optional(),
    timeout: seconds.default(600),
    retries: z.int().min(0).max(100).default(4),
    patience: seconds.default(90),
    maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).optional(),
    sendSeed: z.boolean().default(true),
  }),
  local: samplingSchema.omit({ reasoningEffort: true, extraBody: true }).extend({
    provider: z.literal('local'),
    model: z.string().min(1),
    file: z.string().optional(),
    revision: label.optional(),
    concurrency: z.int().min(1).max(256).default(8),
    contextSize: z.int().min(64).default(4096),
    threads: z.int().min(1).optional(),
    optional: z.boolean().default(false),
  }),
  scripted: z.strictObject({ provider: z.literal('scripted'), policy: z.string() }),
  column: z.strictObject({ provider: z.literal('column'), column: z.string() }),
};

type Schemas = typeof MODEL_SCHEMAS;
export type ModelInput = z.input<Schemas[keyof Schemas]>;
export type ModelSettings = z.output<Schemas[keyof Schemas]>;
export type OpenAiSettings = z.output<Schemas['openai']>;
export type LocalSettings = z.output<Schemas['local']>;
