import { z } from 'zod';
import { isPlainObject } from '../../schemas/hash.ts';
import { keyedHand } from './deduction.ts';
import { STYLES } from './prompt/prompt.ts';

const ratings = z
  .record(
    z.string().regex(/^(?:0|[1-9]\d*)$/, 'An action is the number of a legal move, such as 0 or 12.'),
    z.number().min(-1).max(1),
  )
  .refine((given) => Object.keys(given).length > 0, 'Rate at least one move.');

const deduction = z
  .record(z.string(), z.preprocess(keyedHand, z.record(z.string(), z.string())))
  .refine(
    (given) => Object.values(given).some((hand) => Object.keys(hand).length > 0),
    'Give at least one card, as in {"you": {"card0": "RYGWB12345"}}.',
  );

/** What only a generated problem has. None of it depends on the mover's cards or the deck. */
const position = z.object({
  players: z.int(),
  /** From 0. */
  turn: z.int(),
  style: z.enum(STYLES),
  rolloutPolicy: z.string(),
  /** By action. */
  moves: z.array(
    z.object({
      move: z.int(),
      text: z.string(),
      mean: z.number(),
      standardError: z.number(),
      rollouts: z.int(),
    }),
  ),
  botActions: z.object({ literal: z.int(), convention: z.int() }),
  /** The true deduction on the mover's previous turn. */
  lastDeduction: deduction.optional(),
});

export const problem = z.object({
  prompt: z.string(),
  response: z.string(),
  ratings,
  deduction,
  position: position.optional(),
});
export type HanabiProblem = z.output<typeof problem>;

/** Ratings also come as a list of numbers, or of `{ action, rating }`. */
function keyedRatings(given: unknown, context: z.core.$RefinementCtx): unknown {
  if (!Array.isArray(given)) return given;
  const keyed = new Map<string, unknown>();
  for (const [index, entry] of given.entries()) {
    const [action, rating] = isPlainObject(entry)
      ? [String(entry.action), entry.rating]
      : [String(index), entry];
    if (keyed.has(action)) context.addIssue(`Action ${action} is rated twice. Keep one rating.`);
    keyed.set(action, rating);
  }
  return Object.fromEntries(keyed);
}

const asText = (given: unknown): unknown => (isPlainObject(given) ? JSON.stringify(given) : given);

export const sourceColumns = {
  user_prompt_training: z.string().describe('The whole prompt'),
  response: z
    .preprocess(asText, z.string())
    .optional()
    .describe('A reference reply, which is kept and never scored'),
  move_ratings: z.preprocess(keyedRatings, ratings).describe('For each legal action, a rating from -1 to 1'),
  programmatic_deduction: deduction.describe('For each player and card, the true text'),
};
type SourceRow = z.output<z.ZodObject<typeof sourceColumns>>;

export function fromSourceRow(row: SourceRow): HanabiProblem {
  return {
    prompt: row.user_prompt_training,
    response: row.response ?? '',
    ratings: row.move_ratings,
    deduction: row.programmatic_deduction,
  };
}

export const SOURCE_FIELDS: Record<keyof SourceRow, keyof HanabiProblem> = {
  user_prompt_training: 'prompt',
  response: 'response',
  move_ratings: 'ratings',
  programmatic_deduction: 'deduction',
};

export function bestAction({ ratings: given }: Pick<HanabiProblem, 'ratings'>): number {
  const top = Math.max(...Object.values(given));
  return Number(Object.keys(given).find((action) => given[action] === top));
}
