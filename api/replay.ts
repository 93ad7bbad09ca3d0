import { isCodePath, loadTask } from '../pipelines/code/load-code.ts';
import { Pool } from '../pipelines/workers/pool.ts';
import { UsageError } from '../schemas/errors.ts';
import { groupBy } from '../schemas/lists.ts';
import { columnKey } from '../schemas/names.ts';
import { DEFAULT_ROW_TIMEOUT } from '../schemas/pipeline.ts';
import type { Task } from '../schemas/task.ts';
import { isRequired } from '../schemas/validate.ts';
import { mapInOrder } from '../stages/in-order.ts';
import type { Code } from '../stages/jobs/workers.ts';
import { cellOf, type FileRow, objectRow } from '../store/files/file-row.ts';
import { filesOrInput } from '../store/files/find.ts';
import { readFiles } from '../store/files/read.ts';

export interface ReplayOptions {
  /** The task for every row. By default, the built-in one that each row names as its `env`. */
  task?: string;
}

/** What the engine computed, under the recording's field names, or why the row could not be played. */
export type Replayed = Record<string, unknown> & { error?: string };

async function replayable(reference: string): Promise<Code<Task>> {
  const code = await loadTask(reference, '.');
  if (code.value.replay) return code;
  throw new UsageError(`The task "${code.value.name}" has no recordings to replay.`);
}

/** A row may name only a built-in task: a file of data must never choose code to run. */
async function taskOfRow(env: string): Promise<Code<Task>> {
  if (!env) throw new UsageError('It names no task as its "env". Give one with --task.');
  if (isCodePath(env)) throw new UsageError('Its "env" is a file. Give a task of your own with --task.');
  return replayable(env);
}

async function* replayBatches(
  batches: AsyncIterable<FileRow[]> | Iterable<FileRow[]>,
  chosen: Code<Task> | undefined,
): AsyncGenerator<Replayed[]> {
  const workers = new Pool();
  async function play(rows: FileRow[]): Promise<Replayed[]> {
    const replayed = new Map<FileRow, Replayed>();
    const readable = rows.filter((row) => row.cells);
    for (const [env, same] of groupBy(readable, ({ cells = {} }) => String(cellOf(cells, 'env') ?? ''))) {
      const code =
        chosen ??
        (await taskOfRow(env).catch((error: Error) => {
          throw new UsageError(`${same[0]?.place}: ${error.message}`);
        }));
      const job = { name: 'replay', code, setup: null, timeout: DEFAULT_ROW_TIMEOUT } as const;
      const results = await workers.map(
        job,
        same.map(({ cells = {} }) => cells),
      );
      for (const [index, result] of results.entries()) {
        const row = same[index] as FileRow;
        replayed.set(
          row,
          result.failure ? { error: `${row.place}: ${result.failure.message}` } : { ...result.value },
        );
      }
    }
    return rows.map((row) => replayed.get(row) ?? { error: `${row.place}: ${row.fault}` });
  }
  try {
    yield* mapInOrder(batches, workers.size + 1, play);
  } finally {
    await workers.close();
  }
}

/** Replays a file, folder or glob (`-` is standard input) in flat memory. Gives batches with one result a row, in order. */
export async function* replayFile(path: string, { task }: ReplayOptions = {}): AsyncGenerator<Replayed[]> {
  const files = await filesOrInput(path);
  const chosen = task === undefined ? undefined : await replayable(task);
  const fields = Object.entries(chosen?.value.replay?.recording.shape ?? {});
  const required = chosen
    ? fields.filter(([, schema]) => isRequired(schema)).map(([name]) => columnKey(name))
    : ['env'];
  const remedy = chosen ? 'Rename the column.' : 'Name the task with --task.';
  yield* replayBatches(readFiles(files, { required, used: [] }, remedy), chosen);
}

/**
 * Plays recorded actions through a task's engine.
 *
 *     await replay([{ players: 2, deck: 'G4 Y1 ...', moves: [5, 10] }], { task: 'hanabi' })
 */
export async function replay(rows: readonly object[], { task }: ReplayOptions = {}): Promise<Replayed[]> {
  const batch = rows.map((row, index) => objectRow({ ...row }, `row ${index + 1}`));
  const replayed: Replayed[][] = [];
  for await (const results of replayBatches([batch], task === undefined ? undefined : await replayable(task)))
    replayed.push(results);
  return replayed.flat();
}
