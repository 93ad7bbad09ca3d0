import { z } from 'zod';
import { type Columns, columnsOf } from './columns.ts';
import { TOOL_COLUMNS, toolCallSchema, toolFieldsSchema } from './tools.ts';

/** A message as the column `messages` holds it. The rest is in `tool_use`. */
const textMessageSchema = z.strictObject({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
});
export const messageSchema = textMessageSchema.extend(toolFieldsSchema.shape);
export type Message = z.infer<typeof messageSchema>;

export const problemSchema = z.strictObject({
  /** The `generate` or `load` stage that made the problem, and so knows its task's options. */
  origin: z.string(),
  task: z.string(),
  problem_id: z.string(),
  group_id: z.string(),
  ordinal: z.int(),
  difficulty: z.int().nullable(),
  messages: z.array(textMessageSchema),
  answer: z.string().nullable(),
  data: z.unknown(),
});
export type Problem = z.infer<typeof problemSchema>;

export const STATUSES = ['ok', 'truncated', 'refused', 'failed'] as const;
export type Status = (typeof STATUSES)[number];

/** What a model said. Think blocks are already out of `text`. */
export interface Reply {
  text: string;
  reasoning: string | null;
  status: Exclude<Status, 'failed'>;
}

/** How one call ended. Rollouts and the journal share these fields. */
export const outcomeSchema = z.strictObject({
  reply: z.string().nullable(),
  reasoning: z.string().nullable(),
  status: z.enum(STATUSES),
  finish_reason: z.string().nullable(),
  /** The reply held a lone surrogate, which is stored as U+FFFD. */
  repaired: z.boolean(),
  served_model: z.string().nullable(),
  input_tokens: z.int().nullable(),
  cached_tokens: z.int().nullable(),
  output_tokens: z.int().nullable(),
  reasoning_tokens: z.int().nullable(),
  cost: z.number().nullable(),
  error: z.string().nullable(),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const NO_OUTCOME: Outcome = {
  reply: null,
  reasoning: null,
  status: 'failed',
  finish_reason: null,
  repaired: false,
  served_model: null,
  input_tokens: null,
  cached_tokens: null,
  output_tokens: null,
  reasoning_tokens: null,
  cost: null,
  error: null,
};

/** What `rollout` adds to a problem. */
export const replyFieldsSchema = z.strictObject({
  rollout_id: z.string(),
  model: z.string(),
  provider: z.string(),
  sample: z.int(),
  system: z.string().nullable(),
  ...outcomeSchema.shape,
});
export type ReplyFields = z.infer<typeof replyFieldsSchema>;

/** What `score` adds to a rollout. */
export const scoreFieldsSchema = z.strictObject({
  reward: z.number().nullable(),
  criteria: z.record(z.string(), z.number()).nullable(),
  correct: z.boolean().nullable(),
  extracted: z.string().nullable(),
  error_type: z.string().nullable(),
  error: z.string().nullable(),
  judge_explanation: z.string().nullish(),
});
export type ScoreFields = z.infer<typeof scoreFieldsSchema>;

/** One turn of an episode. */
export const stepSchema = z.strictObject({
  seat: z.int(),
  model: z.string(),
  provider: z.string(),
  /** The seat is a partner's, and not that of the rollout's own model. */
  partner: z.boolean(),
  /** What the seat was newly shown. It is null where a scripted player acted without text. */
  observation: z.string().nullable(),
  reply: z.string().nullable(),
  reasoning: z.string().nullable(),
  status: z.enum(STATUSES).exclude(['failed']),
  action: z.unknown(),
  /** Why the reply gave no action. */
  invalid: z.string().nullable(),
  reward: z.number(),
  terminated: z.boolean(),
  /** The step limit ended the episode. */
  truncated: z.boolean(),
});
export type Step = z.infer<typeof stepSchema>;

/** `criteria` is JSON, since Python's `datasets` cannot load a Parquet map. */
const stepScoreSchema = scoreFieldsSchema
  .omit({ error: true, judge_explanation: true })
  .extend({ criteria: z.unknown(), info: z.unknown() });

/** What `rollout` and `score` add for tasks that take several turns. */
export const episodeFieldsSchema = z.strictObject({
  episode: z.array(stepSchema).nullish(),
  step_scores: z.array(stepScoreSchema).nullish(),
});
export type EpisodeFields = z.infer<typeof episodeFieldsSchema>;
export const EPISODE_COLUMNS = columnsOf(episodeFieldsSchema.shape) as Record<keyof EpisodeFields, string>;

/** What `turns` adds. */
export const turnFieldsSchema = z.strictObject({
  episode_id: z.string(),
  episode_reward: z.number().nullable(),
  step: z.int(),
});

export type Rollout = Problem & ReplyFields;
export type Result = Rollout & ScoreFields;

/** The ids of a text's tokens, and the natural logarithm of each one's probability. */
export const logprobsSchema = z.strictObject({
  /** Null only for a sampled reply from a server that gives no ids. */
  tokens: z.array(z.int()).nullable(),
  values: z.array(z.number()),
});
export type Logprobs = z.infer<typeof logprobsSchema>;

/** One line of the journal. `reply` is as the server sent it, think tags included. */
export const callSchema = z.strictObject({
  key: z.string(),
  run: z.string(),
  stage: z.string(),
  model: z.string(),
  rollout_id: z.string().nullable(),
  time: z.number(),
  seconds: z.number(),
  tries: z.int(),
  /** A failure that the same request would meet again. */
  lasting: z.boolean(),
  /** What the server said that it cost. Otherwise `cost` is by the price at the time. */
  reported_cost: z.number().nullable(),
  /** The batch that it came in, and the share that this took off the price. */
  batch: z.string().optional(),
  discount: z.number().optional(),
  ...outcomeSchema.shape,
  logprobs: logprobsSchema.optional(),
  tool_calls: z.array(toolCallSchema).optional(),
});
export type Call = z.infer<typeof callSchema>;

/** A row that a stage set aside. */
export const rejectSchema = z.strictObject({ reason: z.string(), place: z.string(), detail: z.string() });
export type Reject = z.infer<typeof rejectSchema>;

const rolloutSchema = problemSchema.extend(replyFieldsSchema.shape);

/** `table` is the output of a query that kept too few columns to be any of the others. */
export const ROW_SCHEMAS = {
  table: z.strictObject({}),
  problems: problemSchema,
  rollouts: rolloutSchema,
  results: rolloutSchema.extend(scoreFieldsSchema.shape),
};
export type RowKind = keyof typeof ROW_SCHEMAS;

export const columnsFor = (kind: RowKind): Columns => columnsOf(ROW_SCHEMAS[kind].shape);

/** Names that a user's own column cannot take. */
export const RESERVED_COLUMNS: ReadonlySet<string> = new Set([
  ...[ROW_SCHEMAS.results, episodeFieldsSchema, turnFieldsSchema].flatMap(({ shape }) => Object.keys(shape)),
  'run',
  'stage',
  'split',
  'control_reward',
  'written_by',
  'logprobs',
  ...Object.keys(TOOL_COLUMNS),
]);
