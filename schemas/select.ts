import { z } from 'zod';

const share = z.number().min(0).max(1);
const count = z.int().min(0);
const condition = z.union([z.string(), z.boolean().transform(String)], 'Give an SQL condition.');

const split = z
  .record(
    z.string().regex(/^(?!all$)\w+$/, 'A split\'s name takes letters, digits and "_", and cannot be "all".'),
    share,
  )
  .refine(
    (shares) => Math.abs(Object.values(shares).reduce((sum, value) => sum + value, 0) - 1) < 1e-6,
    'The shares must add up to 1, as in { train: 0.9, test: 0.1 }.',
  );

const passRate = z
  .strictObject({ min: share.default(0), max: share.default(1), passes: condition.optional() })
  .refine(({ min, max }) => min <= max, '"min" is above "max". Swap them.');

export interface Benchmark {
  /** A stage's name, or a file, folder or glob. */
  from: string;
  columns?: string[];
}

const benchmark = z.union([
  z.string().min(1),
  z.strictObject({ from: z.string().min(1), columns: z.array(z.string()).min(1).optional() }),
]);

const decontaminate = z
  .union(
    [benchmark, z.array(benchmark)],
    'Give a list of files or stages, each a name or as in { from: test.csv, columns: [question] }.',
  )
  .transform((given): Benchmark[] =>
    [given].flat().map((one) => (typeof one === 'string' ? { from: one } : one)),
  )
  .refine((list) => list.length > 0, 'Give at least one file or stage.');

const cap = z.union(
  [count, z.record(z.string(), z.union([count, z.record(z.string(), count)]))],
  'Give a number of problems, as in 1000, { task: 1000 } or { difficulty: { easy: 100 } }.',
);

const MIX_EXAMPLE = 'Give one column with a weight for each value, as in { task: { qa: 3, arithmetic: 1 } }.';
const mix = z
  .record(z.string(), z.record(z.string(), z.number().min(0), MIX_EXAMPLE))
  .refine((columns) => Object.keys(columns).length === 1, MIX_EXAMPLE)
  .refine(
    (columns) =>
      Object.values(columns).every((weights) => Object.values(weights).some((weight) => weight > 0)),
    'Give some value a weight above 0.',
  );

/** The steps of `select`, in the order in which they apply. */
export const selectionSchema = z.strictObject({
  passRate: passRate.optional(),
  dropEqual: z.boolean().optional(),
  advantages: z.literal([true, false, 'scaled']).optional(),
  where: condition.optional(),
  best: z.int().min(1).optional(),
  orderBy: z.string().min(1).optional(),
  decontaminate: decontaminate.optional(),
  dedupe: z.enum(['exact', 'near']).optional(),
  similarity: z.number().min(0.5).max(1).optional(),
  cap: cap.optional(),
  mix: mix.optional(),
  split: split.optional(),
});
export type Selection = z.output<typeof selectionSchema>;
