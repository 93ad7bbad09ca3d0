import { z } from 'zod';
import { difficultySchema } from './difficulty.ts';
import { EXPORT_FORMATS, exportOptionsSchema } from './export.ts';
import { kindsSchema } from './kinds.ts';
import { type ModelInput, samplingSchema, seconds } from './model.ts';
import { sectionSchema } from './report.ts';
import { selectionSchema } from './select.ts';

const name = z
  .string()
  .regex(/^[A-Za-z_][\w-]*$/, 'Use letters, digits, "_" and "-", starting with a letter.');

/** One value or a list of them, read as a list. */
const oneOrMore = (what: string): z.ZodType<string[], string | string[]> =>
  z
    .union([z.string(), z.array(z.string())], `Give ${what}, or a list of them.`)
    .transform((value) => [...new Set([value].flat())])
    .refine((list) => list.length > 0, `Give ${what}.`);

const from = oneOrMore('the name of a stage');
const options = z.record(z.string(), z.unknown()).default({});
const roles = z.record(z.string(), z.string()).default({});
const share = z.number().min(0).max(1);
const task = z.string('Give the name of a task, or the path of a file whose default export is one.');
const maxFailureRate = share.optional();
const seed = z.union([z.int(), z.string()], 'Give a whole number or text.');

/** The seconds that task code may spend on one row, apart from waiting for a worker or a model. */
export const DEFAULT_ROW_TIMEOUT = 60;
const timeout = seconds.default(DEFAULT_ROW_TIMEOUT);

export const STAGE_SCHEMAS = {
  generate: z.strictObject({
    use: z.literal('generate'),
    task,
    count: z.int().min(1),
    difficulty: difficultySchema.prefault('medium'),
    kinds: kindsSchema.optional(),
    seed: seed.optional(),
    models: roles,
    options,
    timeout,
    maxFailureRate,
  }),
  load: z.strictObject({
    use: z.literal('load'),
    task,
    path: oneOrMore('a file, folder or glob').optional(),
    rows: z.array(z.record(z.string(), z.unknown())).optional(),
    from: from.optional(),
    list: z.string().optional(),
    columns: z.record(z.string(), z.string()).default({}),
    group: z.string().optional(),
    decimal: z.enum(['point', 'comma']).optional(),
    options,
    timeout,
    maxFailureRate,
  }),
  rollout: samplingSchema.extend({
    use: z.literal('rollout'),
    from,
    model: oneOrMore('the name of a model'),
    samples: z.int().min(1).max(10_000).default(1),
    system: z.string().optional(),
    // The order counts, and a name may repeat.
    partners: z
      .union(
        [z.string().transform((one) => [one]), z.array(z.string())],
        'Give the name of a model, or a list of them.',
      )
      .default([]),
    text: z.boolean().default(true),
    timeout,
    maxFailureRate,
  }),
  score: z.strictObject({
    use: z.literal('score'),
    from,
    weights: z.record(z.string(), z.number()).default({}),
    models: roles,
    control: z.boolean().default(false),
    column: z.string().optional(),
    options,
    timeout,
    maxFailureRate,
  }),
  select: z.strictObject({ use: z.literal('select'), from, ...selectionSchema.shape }),
  turns: z.strictObject({ use: z.literal('turns'), from, partners: z.boolean().default(false) }),
  sql: z.strictObject({
    use: z.literal('sql'),
    from,
    query: z.string(),
    files: z.record(name, z.string()).default({}),
  }),
  export: z.strictObject({
    use: z.literal('export'),
    from,
    to: z.string().min(1),
    format: z.enum(EXPORT_FORMATS).default('rows'),
    file: z.enum(['parquet', 'jsonl', 'arrow', 'csv']).default('parquet'),
    ...exportOptionsSchema.shape,
  }),
};

export const userStageSchema = z.strictObject({ use: z.string(), from, options, timeout, maxFailureRate });

type Schemas = typeof STAGE_SCHEMAS;
export type StageName = keyof Schemas;
export type SettingsOf<Use extends StageName> = z.output<Schemas[Use]>;
export type UserStageSettings = z.output<typeof userStageSchema>;

export const GATE_SCHEMAS = {
  sql: z.strictObject({ name: z.string().min(1), sql: z.string() }),
  readyMade: z.strictObject({
    use: z.literal('no-drop'),
    name: z.string().min(1).default('no drop'),
    against: z.coerce
      .string()
      .refine(
        (run) => run !== 'latest',
        'That is the run itself. Give "last-good", "previous", a tag or an id.',
      )
      .default('last-good'),
    /** A fall in mean reward up to this passes, however sure it is. */
    tolerance: z.number().min(0).default(0.01),
  }),
};
type GateSchema = (typeof GATE_SCHEMAS)[keyof typeof GATE_SCHEMAS];
export type Gate = z.output<GateSchema>;
export type DropGate = z.output<typeof GATE_SCHEMAS.readyMade>;

/** Each stage, model and gate is then checked against the schema that its `use` or `provider` names. */
export const pipelineSchema = z.strictObject({
  name: z.string().min(1).optional(),
  seed: seed.default(0),
  budget: z.number().min(0).optional(),
  maxFailureRate: share.default(0.02),
  report: z.string().min(1).optional(),
  sections: z.array(sectionSchema).default([]),
  models: z
    .record(z.string().min(1), z.looseObject({ provider: z.enum(['openai', 'local', 'scripted', 'column']) }))
    .default({}),
  stages: z
    .record(name, z.looseObject({ use: z.string() }))
    .refine((stages) => Object.keys(stages).length > 0, 'Give at least one stage.'),
  gates: z.array(z.looseObject({})).default([]),
});

type UserStageInput = z.input<typeof userStageSchema> & { use: `${string}.${'ts' | 'mts' | 'js' | 'mjs'}` };

export interface PipelineInput extends Omit<z.input<typeof pipelineSchema>, 'models' | 'stages' | 'gates'> {
  gates?: z.input<GateSchema>[];
  models?: Record<string, ModelInput>;
  stages: Record<string, z.input<Schemas[StageName]> | UserStageInput>;
}

/**
 * Types a pipeline written in TypeScript. Export it by default from a file, or pass it to `run`.
 *
 *     export default definePipeline({ stages: { made: { use: 'generate', task: 'arithmetic', count: 100 } } });
 */
export function definePipeline(pipeline: PipelineInput): PipelineInput {
  return pipeline;
}
