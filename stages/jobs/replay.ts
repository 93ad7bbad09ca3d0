import type { z } from 'zod';
import { columnKey } from '../../schemas/names.ts';
import type { Options } from '../../schemas/options.ts';
import type { Task } from '../../schemas/task.ts';
import { parseSettings } from '../../schemas/validate.ts';
import { cellOf } from '../../store/files/file-row.ts';
import { fitCell } from '../load/fit-cell.ts';

/** Plays one recording through the task's engine. A fault in it is thrown, with its field. */
export async function replay(task: Task, _: null, cells: Options): Promise<object> {
  const { recording, play } = task.replay as NonNullable<Task['replay']>;
  const given = Object.entries(recording.shape).map(([name, schema]) => [
    name,
    fitCell(schema, cellOf(cells, columnKey(name))),
  ]);
  return play(parseSettings(recording as z.ZodType<Options>, Object.fromEntries(given)));
}
