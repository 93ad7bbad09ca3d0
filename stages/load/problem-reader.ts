import type { z } from 'zod';
import { settingError } from '../../schemas/errors.ts';
import { unknownName } from '../../schemas/names.ts';
import type { Options } from '../../schemas/options.ts';
import { sourceColumns } from '../../schemas/task.ts';
import { isRequired } from '../../schemas/validate.ts';
import { cellOf, columnKey, type FileRow, type ReadOptions } from '../../store/files/file-row.ts';
import type { BadRow, ReadProblem, ReadSetup } from '../jobs/problems.ts';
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
  asData = false,
  purpose?: ReadSetup['purpose'],
): Job<'read'> {
  const problemOptions = setup.options('problem').values;
  const promptOptions = setup.options('problem', 'prompt').values;
  return {
    name: 'read',
    code: setup.code,
    timeout,
    setup: { problemOptions, promptOptions, asData, purpose },
  };
}

/** Turns rows of users' files into a task's problems. `load` and `rollmill score` share it. */
export class ProblemReader {
  /** Each of the task's columns, with the file's name for it. */
  private readonly mapping: [task: string, file: string][];
  readonly columns: Pick<ReadOptions, 'required' | 'used'>;
  private readonly job: Job<'read'>;

  constructor(
    setup: TaskSetup,
    renamed: Record<string, string>,
    timeout: number,
    private readonly workers: Workers,
    purpose: ReadSetup['purpose'] = 'load',
  ) {
    const fields = sourceColumns(setup.task);
    const names = Object.keys(fields);
    const stray = Object.keys(renamed).find((name) => !names.includes(name));
    if (stray !== undefined) {
      const message = `${unknownName('column', stray, names)} Write the task's column first, then the file's.`;
      throw settingError(['columns', stray], message);
    }
    this.mapping = names.map((name) => [name, columnKey(renamed[name] ?? name)]);
    // A column that the user names must be there, or a typo would leave it blank in silence.
    const mustBeThere = (name: string): boolean =>
      Object.hasOwn(renamed, name) || isRequired(fields[name] as z.ZodType);
    this.columns = {
      required: this.mapping.filter(([name]) => mustBeThere(name)).map(([, file]) => file),
      used: this.mapping.map(([, file]) => file),
    };
    this.job = readJob(setup, timeout, false, purpose);
  }

  async read(rows: readonly FileRow[]): Promise<ReadRow[]> {
    const items: Options[] = [];
    for (const { cells } of rows) {
      if (!cells) continue;
      const item: Options = {};
      for (const [name, file] of this.mapping) item[name] = cellOf(cells, file);
      items.push(item);
    }
    const results = (await this.workers.map(this.job, items)).values();
    return rows.map(({ place, cells, fault }): ReadRow => {
      const result = cells && results.next().value;
      if (!result) return { place, kind: 'bad', bad: { reason: 'unreadable row', detail: fault ?? '' } };
      if (result.failure) return { place, kind: 'failed', failure: result.failure };
      if ('reason' in result.value) return { place, kind: 'bad', bad: result.value };
      return { place, kind: 'problem', problem: result.value, cells };
    });
  }
}
