import { z } from 'zod';
import { columnsOf } from './columns.ts';

const traceStepSchema = z.strictObject({
  /** Such as `add`, `distribute` or `place`. */
  operation: z.string(),
  before: z.string(),
  after: z.string(),
  /** The earlier steps whose results it uses, counted from 0. */
  refs: z.array(z.int().min(0)),
  /** What it finds, as exact text. */
  value: z.string().nullable(),
  /** The rule or technique that allows it. */
  rule: z.string().optional(),
  /** One line, which stands for the step in a worked solution. */
  explanation: z.string(),
});
export type TraceStep = z.infer<typeof traceStepSchema>;

/** A problem's solution, step by step. */
export const traceSchema = z
  .array(traceStepSchema)
  .refine(
    (steps) => steps.every(({ refs }, index) => refs.every((ref) => ref < index)),
    'A step\'s "refs" may name only earlier steps, counted from 0.',
  );
export type Trace = TraceStep[];

/** What makes a problem hard. */
export const profileSchema = z.strictObject({
  /** The longest chain of steps that each need the one before. */
  logic_depth: z.int().min(1),
  /** The choices at a step, on average. */
  branching_factor: z.number().min(1),
  /** The share of the state that the solver can see. */
  state_observability: z.number().min(0).max(1).default(1),
  /** The share of the choices that the rules exclude. */
  constraint_density: z.number().min(0).max(1).default(0),
  operation_count: z.int().optional(),
  variable_count: z.int().optional(),
  domain_size: z.int().optional(),
});
export type Profile = z.input<typeof profileSchema>;

const storedProfileSchema = profileSchema.extend({ estimated_complexity: z.number() });

/** Only stages whose task has these gain the columns. */
export const guideFieldsSchema = z.strictObject({
  trace: traceSchema.nullish(),
  profile: storedProfileSchema.nullish(),
});
export type GuideFields = z.infer<typeof guideFieldsSchema>;
export const GUIDE_COLUMNS = columnsOf(guideFieldsSchema.shape) as Record<keyof GuideFields, string>;

export const traceProse = (trace: readonly TraceStep[]): string =>
  trace.map(({ explanation }, index) => `Step ${index + 1}: ${explanation}`).join('\n');

/** An expert's reply: the steps, and then the answer as the task asks for it. */
export const workedSolution = (trace: readonly TraceStep[] | null, answer: string): string =>
  trace?.length ? `${traceProse(trace)}\n\n${answer}` : answer;

/** The longest chain of `refs`, for a profile's `logic_depth`. */
export function traceDepth(trace: readonly TraceStep[]): number {
  const depths: number[] = [];
  for (const { refs } of trace)
    depths.push(1 + refs.reduce((most, ref) => Math.max(most, depths[ref] ?? 0), 0));
  return Math.max(1, ...depths);
}
