import { loadTask } from '../pipelines/code/load-code.ts';
import { Pool } from '../pipelines/workers/pool.ts';
import { UsageError } from '../schemas/errors.ts';
import { columnKey } from '../schemas/names.ts';
import type { Options } from '../schemas/options.ts';
import { DEFAULT_ROW_TIMEOUT } from '../schemas/pipeline.ts';
import { writtenReply } from '../schemas/reasoning.ts';
import type { ScoreFields } from '../schemas/rows.ts';
import { rolesIn } from '../schemas/task.ts';
import { mapInOrder } from '../stages/in-order.ts';
import { ProblemReader, type ReadRow } from '../stages/load/problem-reader.ts';
import { type Answered, Scorer, unscored } from '../stages/score/scorer.ts';
import { TaskSetup } from '../stages/task-setup.ts';
import { cellOf, type FileRow, objectRow, type ReadOptions, replyText } from '../store/files/file-row.ts';
import { filesOrInput, STANDARD_INPUT } from '../store/files/find.ts';
import { readFiles } from '../store/files/read.ts';
import type { LendingOptions } from './lent-models.ts';

/** With the columns that the task adds. */
export type ScoredRow = ScoreFields & Options;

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

async function scoreBatch(
  rows: ReadRow[],
  column: string,
  scoreAll: (problems: Answered[]) => Promise<ScoreFields[]>,
): Promise<ScoreFields[]> {
  const problems: (Answered & { id: string })[] = [];
  const faults = rows.map((row): ScoreFields | undefined => {
    if (row.kind === 'failed') return unscored('bad_row', `${row.place}: ${row.failure.message}`);
    if (row.kind === 'bad')
      return unscored('bad_row', `${row.place}: ${row.bad.reason}. ${row.bad.detail}`.trim());
    const reply = replyText(cellOf(row.cells, column));
    if (reply === null) return unscored('bad_row', `${row.place}: there is no text in "${column}".`);

    const { problem_id: id, data } = row.problem;
    if (id === '' || problems.at(-1)?.id !== id) problems.push({ id, data, replies: [] });
    problems.at(-1)?.replies.push({ ...writtenReply(reply), steps: [] });
    return undefined;
  });
  const scores = (await scoreAll(problems)).values();
  return faults.map((fault) => fault ?? (scores.next().value as ScoreFields));
}

async function* scoreRows(
  task: string,
  rowsFor: (options: ReadOptions) => AsyncIterable<FileRow[]> | Iterable<FileRow[]>,
  options: ScoreOptions,
): AsyncGenerator<ScoredRow[]> {
  const { timeout = DEFAULT_ROW_TIMEOUT, pipeline, decimal } = options;
  const setup = await TaskSetup.of(await loadTask(task, '.'), options.options ?? {}, '.');
  if (setup.task.environment)
    throw new UsageError(
      `The task "${setup.task.name}" scores whole episodes, not single replies. Play it with a rollout stage.`,
    );
  const [role] = rolesIn('score', setup.needs.roles);
  if (role && !pipeline)
    throw new UsageError(
      `The task "${setup.task.name}" needs a model as its "${role}". Lend it one with --pipeline.`,
    );
  const { compares } = setup.needs;
  const column = columnKey(options.reply ?? 'reply');
  const workers = new Pool(options.workers);
  const reader = new ProblemReader(setup, workers, {
    columns: options.columns ?? {},
    replies: [column],
    timeout,
    purpose: compares ? 'compare' : 'score',
  });
  const lent =
    role && pipeline
      ? await (await import('./lent-models.ts')).lendModels(setup, pipeline, options)
      : undefined;
  try {
    const scorer = new Scorer(setup, workers, { timeout, roles: lent?.roles });
    const scoreAll = async (problems: Answered[]): Promise<ScoreFields[]> =>
      (await scorer.score(problems, lent?.calls())).map(({ fields }) => fields);
    const { required, layouts, used } = reader.columns;
    const batches = rowsFor({ layouts, required: [...required, column], used: [...used, column], decimal });
    const read = mapInOrder(batches, workers.size, (rows) => reader.read(rows));
    yield* mapInOrder(compares ? wholeProblems(read) : read, workers.size + 1, (rows) =>
      scoreBatch(rows, column, scoreAll),
    );
  } finally {
    await Promise.all([workers.close(), lent?.close()]);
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
