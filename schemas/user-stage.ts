import type { z } from 'zod';
import type { Result } from './rows.ts';
import type { Dropped } from './set-aside.ts';

type Fields = z.core.$ZodShape;
type None = Record<never, never>;

/** A row with the user's own columns. Fields of later stages are absent on earlier rows. */
export type StageRow = Result & Record<string, unknown>;

type Changed<A extends Fields> = Partial<Result> & z.input<z.ZodObject<A>>;

export interface UserStage<O extends Fields = Fields, A extends Fields = Fields> {
  options?: O;
  /** The columns that the stage adds. Returning any other new field is an error. */
  adds?: A;
  /** Returns the fields to set, `drop(reason)`, or nothing to keep the row as it is. */
  row(
    row: StageRow,
    options: z.output<z.ZodObject<O>>,
  ): Changed<A> | Dropped | undefined | Promise<Changed<A> | Dropped | undefined>;
}

/**
 * Declares a stage. Make it the default export of a file, and name that file as a stage's `use`.
 *
 *     export default defineStage({
 *       adds: { words: z.int() },
 *       row: ({ reply }) => (reply ? { words: reply.split(/\s+/).length } : drop('empty reply')),
 *     });
 */
export function defineStage<O extends Fields = None, A extends Fields = None>(
  stage: UserStage<O, A>,
): UserStage<O, A> {
  return stage;
}
