import { z } from 'zod';

const columns = z.union([z.string(), z.array(z.string())], 'Give the name of a column, or a list of them.');

/** One chart for each `y`, with one line for each value of `by`. */
const lineSchema = z.strictObject({ x: z.string(), y: columns, by: columns.optional() });

/**
 * A part of the report that a task or a pipeline adds: a table, unless it asks for `line`.
 * A column `NAME_margin` is drawn as the interval of the column NAME.
 */
export const sectionSchema = z.strictObject({
  title: z.string().min(1),
  note: z.string().optional(),
  /** A query over the run's views. A `provider` column is not shown, but labels the `model`. */
  sql: z.string(),
  /** The table's columns to draw as bars. */
  bars: columns.optional(),
  line: lineSchema.optional(),
});
export type ReportSection = z.infer<typeof sectionSchema>;

export const listed = (names: string | string[] = []): string[] => [names].flat();
