import type { z } from 'zod';
import { settingError } from '../../schemas/errors.ts';
import { columnKey, unknownName } from '../../schemas/names.ts';
import type { Options } from '../../schemas/options.ts';
import { sourceColumns } from '../../schemas/task.ts';
import { isRequired } from '../../schemas/validate.ts';
import { cellOf, type FileRow, type ReadOptions } from '../../store/files/file-row.ts';
import type { BadRow, ReadProblem, ReadSetup } from '../jobs/read.ts';
import type { Job, JobFailure, Workers } from '../jobs/workers.ts';
import type { TaskSetup } from '../task-setup.ts';

export type ReadRow = { place: string } & (
  | { kind: 'problem'; problem: ReadProblem; cells: Options }
  | { kind: 'bad'; bad: BadRow }
  | { kind: 'failed'; failure: JobFailure }
);

export function readJob(
  setup: TaskSetup,
  timeout: number,
  purpose: ReadSetup['purpose'],
  asData = false,
): Job<'read'> {
  const problemOptions = setup.options('problem').values;
  const promptOptions = setup.options('problem', 'prompt').values;
  return {
    name: 'read',
    code: setup.code,
    timeout,
    setup: { problemOptions, promptOptions, purpose, asData },
  };
}

export interface ReaderSettings {
  /** For each of the task's columns, the rows' name for it, where that differs. */
  columns: Record<string, string>;
  /** Columns that hold replies, which are no part of a problem. */
  replies: readonly string[];
  timeout: number;
  purpose: ReadSetup['purpose'];
}

/** Turns users' rows into a task's problems. `load` and `rollmill score` share it. */
export class ProblemReader {
  /** Each of the task's columns, with the file's name for it. */
  private readonly mapping: [task: string, file: string][];
  readonly columns: Pick<ReadOptions, 'required' | 'layouts' | 'used'>;
  readonly readsWholeRows: boolean;
  private readonly job: Job<'read'>;

  constructor(
    setup: TaskSetup,
    private readonly workers: Workers,
    private readonly settings: ReaderSettings,
  ) {
    const { columns: renamed, timeout, purpose } = settings;
    const fields = sourceColumns(setup.task);
    // Score options can still change after a load.
    const named =
      purpose === 'load'
        ? setup.namedColumns('problem', 'prompt')
        : setup.namedColumns('problem', 'prompt', 'score');
    const names = [
      ...new Set([...Object.keys(fields), ...(named ? [...named, ...Object.keys(renamed)] : [])]),
    ];
    const stray = Object.keys(renamed).find((name) => !names.includes(name));
    if (stray !== undefined) {
      const message = `${unknownName('column', stray, names)} Write the task's column first, then the file's.`;
      throw settingError(['columns', stray], message);
    }
    const inFile = (name: string): string =>
      columnKey(Object.hasOwn(renamed, name) ? (renamed[name] as string) : name);
    this.mapping = names.map((name) => [name, inFile(name)]);
    // A column that the user names must be there, or a typo would leave it blank in silence.
    const mustBeThere = (name: string): boolean =>
      Object.hasOwn(renamed, name) || !Object.hasOwn(fields, name) || isRequired(fields[name] as z.ZodType);
    this.columns = {
      required: names.filter(mustBeThere).map(inFile),
      layouts: setup.task.source?.layouts?.map((layout) => layout.map(inFile)),
      used: Object.keys(fields).map(inFile),
    };
    this.readsWholeRows = named !== undefined;
    this.job = readJob(setup, timeout, purpose);
  }

  /** With `asData`, each row's `data` holds its problem as we store it. */
  async read(rows: readonly FileRow[], asData = false): Promise<ReadRow[]> {
    const items: Options[] = [];
    for (const { cells } of rows)
      if (cells) items.push(asData ? (cells.data as Options) : this.itemOf(cells));
    const results = (
      await this.workers.map({ ...this.job, setup: { ...this.job.setup, asData } }, items)
    ).values();
    return rows.map(({ place, cells, fault }): ReadRow => {
      const result = cells && results.next().value;
      if (!result) return { place, kind: 'bad', bad: { reason: 'unreadable row', detail: fault ?? '' } };
      if (result.failure) return { place, kind: 'failed', failure: result.failure };
      if ('reason' in result.value) return { place, kind: 'bad', bad: result.value };
      return { place, kind: 'problem', problem: result.value, cells };
    });
  }

  private itemOf(cells: Options): Options {
    const item: Options = this.readsWholeRows ? { ...cells } : {};
    if (this.readsWholeRows) for (const column of this.settings.replies) delete item[column];
    for (const [name, file] of this.mapping) item[name] = cellOf(cells, file);
    return item;
  }
}
