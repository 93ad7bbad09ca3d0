import { z } from 'zod';

/** A part of the report that a task or a pipeline adds. */
export const sectionSchema = z.strictObject({
  title: z.string(),
  note: z.string().optional(),
  /** A query over the run's views. A `provider` column is not shown, but labels the `model`. */
  sql: z.string(),
  /** The columns to draw as bars. */
  bars: z.array(z.string()).optional(),
});
export type ReportSection = z.infer<typeof sectionSchema>;
