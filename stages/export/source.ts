import { z } from 'zod';
import { columnType, quoteName } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import { quoteText } from '../../store/sql.ts';
import type { Shape } from '../stage.ts';

/** Lists and maps are written as JSON text: their keys differ from row to row, and every format can hold text. */
function fieldSql(field: string, schema: z.core.$ZodType): string {
  const text = `(data ->> ${quoteText(`/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`)})`;
  const type = columnType(schema);
  return ['BIGINT', 'DOUBLE', 'BOOLEAN'].includes(type) ? `${text}::${type}` : text;
}

/** The SQL of the columns that the rows' task reads from a file. */
export function sourceSql({ origins }: Shape): string {
  const tasks = new Map(Object.values(origins).map(({ task }) => [task.name, task]));
  const [task, other] = tasks.values();
  if (!task)
    throw settingError([], 'These rows are single turns, and belong to no task. Choose "chat" or "rows".');
  if (other)
    throw settingError(
      [],
      `"${task.name}" and "${other.name}" have columns of their own. Give each an export.`,
    );
  const named = task.source?.named && Object.values(origins).flatMap(({ columns = [] }) => columns);
  const fields = named?.length
    ? Object.fromEntries(named.map((name) => [name, z.string()]))
    : task.data.shape;
  const writes =
    task.source && !named?.length
      ? (task.source.writes as Record<string, string> | undefined)
      : Object.fromEntries(Object.keys(fields).map((name) => [name, name]));
  if (!writes || !Object.values(writes).every((field) => Object.hasOwn(fields, field))) {
    throw settingError(
      [],
      `The task "${task.name}" must name a field of its data for each column, under "source.writes".`,
    );
  }
  return Object.entries(writes)
    .map(([column, field]) => `${fieldSql(field, fields[field] as z.core.$ZodType)} as ${quoteName(column)}`)
    .join(', ');
}
