import { z } from 'zod';
import { readJson } from '../../datasets/answers/strict.ts';
import { Halt, messageOf, UsageError } from '../../schemas/errors.ts';
import { isPlainObject } from '../../schemas/hash.ts';
import { groupBy } from '../../schemas/lists.ts';
import { allEnded } from '../../stages/in-order.ts';
import type { ReadRow } from '../../stages/load/problem-reader.ts';
import { unscored } from '../../stages/score/scorer.ts';
import { type FileRow, objectRow } from '../../store/files/file-row.ts';
import type { RowScorer, ScoredRow } from '../row-scorer.ts';
import type { Catalogue } from './catalogue.ts';

export const MAX_ROWS = 100_000;

export const batchSchema = z.strictObject({
  task: z
    .string()
    .optional()
    .describe("With it, each row holds this task's columns. Without it, each holds a problem"),
  origin: z
    .string()
    .optional()
    .describe("The pipeline's stage that makes these problems, if it has several for the task"),
  rows: z
    .array(z.unknown().meta({ type: 'object' }))
    .max(MAX_ROWS, `Send at most ${MAX_ROWS} rows at a time.`)
    .describe(
      'Each has "reply", optionally "status": "truncated", and either "problem" as an export holds it or the columns of "task"',
    ),
});
export type Batch = z.infer<typeof batchSchema>;

/** Rows that one scorer takes, with their places in the batch. */
interface Share {
  task: string;
  origin: string | undefined;
  rows: FileRow[];
  places: number[];
}

/** Splits rows that hold exported problems by the task and origin that they name. */
function sharesOf(rows: readonly FileRow[], results: ScoredRow[]): Share[] {
  const shares = new Map<string, Share>();
  for (const [at, { place, cells, fault }] of rows.entries()) {
    const problem = typeof cells?.problem === 'string' ? readJson(cells.problem) : cells?.problem;
    if (!isPlainObject(problem) || typeof problem.task !== 'string' || !isPlainObject(problem.data)) {
      const remedy = 'Give "problem" as an export holds it, or name the "task" of the batch.';
      results[at] = unscored('bad_row', `${place}: ${fault ?? remedy}`);
      continue;
    }
    const { task, data } = problem;
    const origin = typeof problem.origin === 'string' ? problem.origin : undefined;
    const key = `${task} ${origin}`;
    const share = shares.get(key) ?? { task, origin, rows: [], places: [] };
    shares.set(key, share);
    share.rows.push(objectRow({ data, reply: cells?.reply, status: cells?.status }, place));
    share.places.push(at);
  }
  return [...shares.values()];
}

/** Trainers shuffle their rollouts, so a group is every row of one problem, wherever it stands. */
async function scoreShare(
  scorer: RowScorer,
  read: ReadRow[],
  places: number[],
  results: ScoredRow[],
): Promise<void> {
  const idOf = (at: number): string => {
    const row = read[at];
    return (row?.kind === 'problem' && row.problem.problem_id) || `row ${at}`;
  };
  const all = [...read.keys()];
  const groups = scorer.compares || scorer.asksModels ? [...groupBy(all, idOf).values()] : [all];
  // One slow call must not cost the other problems their rewards at the deadline.
  await allEnded(
    (scorer.asksModels ? groups : [groups.flat()]).map(async (part) => {
      const scored = await scorer.score(part.map((at) => read[at] as ReadRow));
      for (const [index, at] of part.entries()) results[places[at] as number] = scored[index] as ScoredRow;
    }),
  );
}

/** One result a row, in order. Whatever keeps a row from its score by the deadline gives it a null reward. */
export async function scoreBatch(
  batch: Batch,
  catalogue: Catalogue,
  deadline: number,
): Promise<{ results: ScoredRow[]; ended: Promise<unknown> }> {
  const { task, origin } = batch;
  const rows = batch.rows.map((row, at) => objectRow(row, `row ${at + 1}`));
  const results = new Array<ScoredRow>(rows.length);
  const shares =
    task === undefined ? sharesOf(rows, results) : [{ task, origin, rows, places: [...rows.keys()] }];
  const ended = Promise.all(
    shares.map(async (share) => {
      try {
        const scorer = await catalogue.scorerFor(share.task, share.origin);
        await scoreShare(
          scorer,
          await scorer.reader.read(share.rows, task === undefined),
          share.places,
          results,
        );
      } catch (error) {
        const isRowFault = error instanceof UsageError && task === undefined;
        if (!isRowFault && !(error instanceof Halt)) throw error;
        for (const at of share.places)
          results[at] ??= unscored(isRowFault ? 'bad_row' : 'model_failed', messageOf(error));
      }
    }),
  );
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => {
    timer = setTimeout(resolve, deadline * 1000);
  });
  await Promise.race([ended, late]).finally(() => clearTimeout(timer));
  const unfinished = unscored(
    'deadline',
    `Not scored within ${deadline} s. Send it again, send fewer rows, or raise --deadline.`,
  );
  return {
    results: Array.from(results, (result) => result ?? unfinished),
    ended: ended.catch(() => undefined),
  };
}
