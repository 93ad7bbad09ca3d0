import { loadTask } from '../pipelines/code/load-code.ts';
import { Pool } from '../pipelines/workers/pool.ts';
import { UsageError } from '../schemas/errors.ts';
import { columnKey } from '../schemas/names.ts';
import type { Options } from '../schemas/options.ts';
import { DEFAULT_ROW_TIMEOUT } from '../schemas/pipeline.ts';
import { mapInOrder } from '../stages/in-order.ts';
import type { ReadRow } from '../stages/load/problem-reader.ts';
import { TaskSetup } from '../stages/task-setup.ts';
import { type FileRow, objectRow, type ReadOptions } from '../store/files/file-row.ts';
import { filesOrInput, STANDARD_INPUT } from '../store/files/find.ts';
import { readFiles } from '../store/files/read.ts';
import { type LendingOptions, LentModels } from './lent-models.ts';
import { RowScorer, type ScoredRow } from './row-scorer.ts';

export interface ScoreOptions extends LendingOptions {
  /** The task's options. */
  options?: Options;
  /** The column that holds the reply. By default, `reply`. */
  reply?: string;
  /** For each of the task's columns, the rows' name for it, where that differs. */
  columns?: Record<string, string>;
  /** The decimal mark in CSV files, where it is in doubt. */
  decimal?: ReadOptions['decimal'];
  /** Seconds for one row. */
  timeout?: number;
  workers?: number;
}

const BATCH_ROWS = 1024;

/** Holds back a batch's last problem until the next batch, so that a group scorer sees all its adjacent replies. */
async function* wholeProblems(batches: AsyncIterable<ReadRow[]>): AsyncGenerator<ReadRow[]> {
  const idOf = (row: ReadRow | undefined): string | undefined =>
    row?.kind === 'problem' ? row.problem.problem_id : undefined;
  let held: ReadRow[] = [];
  for await (const batch of batches) {
    const rows = held.concat(batch);
    const last = idOf(rows.findLast(idOf));
    const end =
      last === undefined ? rows.length : rows.findLastIndex((row) => (idOf(row) ?? last) !== last) + 1;
    held = rows.splice(end);
    yield rows;
  }
  yield held;
}

async function* scoreRows(
  task: string,
  rowsFor: (options: ReadOptions) => AsyncIterable<FileRow[]> | Iterable<FileRow[]>,
  options: ScoreOptions,
): AsyncGenerator<ScoredRow[]> {
  const { timeout = DEFAULT_ROW_TIMEOUT, columns, decimal } = options;
  const setup = await TaskSetup.of(await loadTask(task, '.'), options.options ?? {}, '.');
  const reply = columnKey(options.reply ?? 'reply');
  const workers = new Pool(options.workers);
  const lent = new LentModels(options);
  try {
    const scorer = await RowScorer.open(setup, workers, lent, { reply, columns, timeout });
    const { required, layouts, used } = scorer.reader.columns;
    const batches = rowsFor({ layouts, required: [...required, reply], used: [...used, reply], decimal });
    const read = mapInOrder(batches, workers.size, (rows) => scorer.reader.read(rows));
    yield* mapInOrder(scorer.compares ? wholeProblems(read) : read, workers.size + 1, (rows) =>
      scorer.score(rows),
    );
  } finally {
    await Promise.all([workers.close(), lent.close()]);
  }
}

/** Scores a file, folder or glob (`-` is standard input) in flat memory. Gives batches with one result a row, in order. */
export async function* scoreFile(
  task: string,
  path: string,
  options: ScoreOptions = {},
): AsyncGenerator<ScoredRow[]> {
  const files = await filesOrInput(path);
  const remedy = "Name the reply's column with --reply, and others with --column TASK_COLUMN=YOURS.";
  let isEmpty = true;
  for await (const batch of scoreRows(task, (wanted) => readFiles(files, wanted, remedy), options)) {
    if (batch.length === 0) continue;
    isEmpty = false;
    yield batch;
  }
  if (isEmpty)
    throw new UsageError(
      `There are no rows in ${path === '-' ? STANDARD_INPUT.name : path}. Check what wrote it.`,
    );
}

/**
 * Scores rows that hold a task's columns and a reply. A row that cannot be scored gets a null reward and an error.
 *
 *     await score('qa', [{ question: '6 x 7?', answer: '42', reply: 'It is 42.' }])
 */
export async function score(
  task: string,
  rows: readonly object[],
  options: ScoreOptions = {},
): Promise<ScoredRow[]> {
  function* batches(): Generator<FileRow[]> {
    for (let start = 0; start < rows.length; start += BATCH_ROWS) {
      yield rows
        .slice(start, start + BATCH_ROWS)
        .map((row, index) => objectRow({ ...row }, `row ${start + index + 1}`));
    }
  }
  const scored: ScoredRow[][] = [];
  for await (const batch of scoreRows(task, batches, options)) scored.push(batch);
  return scored.flat();
}
