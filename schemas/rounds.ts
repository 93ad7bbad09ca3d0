import { z } from 'zod';
import type { DifficultyMix } from './difficulty.ts';
import type { KindMix } from './kinds.ts';

const count = z.int().min(1);
const share = z.number().min(0).max(1);

const CURRICULA = z.discriminatedUnion(
  'use',
  [
    z.strictObject({ use: z.literal('linear'), every: count.default(100) }),
    z
      .strictObject({
        use: z.literal('performance'),
        up: share.default(0.8),
        down: share.default(0.3),
        least: count.default(20),
        window: count.default(50),
      })
      .refine(({ up, down }) => down < up, '"down" must be below "up".')
      .refine(({ least, window }) => least <= window, '"least" cannot be more than "window".'),
    z.strictObject({ use: z.literal('steps'), streak: count.default(10), attempts: count.default(50) }),
  ],
  'Give "linear", "performance" or "steps".',
);
export type Curriculum = z.output<typeof CURRICULA>;

const curriculum = z.preprocess(
  (given: Curriculum['use'] | z.input<typeof CURRICULA>) =>
    typeof given === 'string' ? { use: given } : given,
  CURRICULA,
);

const until = z.strictObject({ stage: z.string(), rows: count });

/** Problems from a file have no level or kind to choose. */
export const loadRoundsSchema = z.strictObject({ size: count.optional(), until });

export const roundsSchema = z
  .strictObject({
    size: count.optional(),
    until: until.optional(),
    curriculum: curriculum.optional(),
    steer: z.boolean().optional(),
    /** The stage whose rows are the attempts, the model whose attempts count, and the SQL condition that one is solved. */
    from: z.string().optional(),
    model: z.string().optional(),
    solved: z.string().optional(),
  })
  .refine(
    (rounds) => rounds.until || rounds.curriculum || rounds.steer,
    'Give "until", "curriculum" or "steer: true".',
  );
export type RoundsSettings = z.output<typeof roundsSchema>;

/** What a source is to give in one round. Without a mix, it keeps to its own. */
export interface Order {
  /** From 1. */
  round: number;
  count: number;
  difficulty?: DifficultyMix;
  kinds?: KindMix;
}

export const ROUND_COLUMN = { round: 'BIGINT' };
