import { type Columns, widerType } from '../../schemas/columns.ts';
import { UsageError } from '../../schemas/errors.ts';
import type { Options } from '../../schemas/options.ts';
import { RESERVED_COLUMNS } from '../../schemas/rows.ts';

const MAX_COLUMNS = 500;

/** The name under which a file's column is kept. One of our own names gains a prefix. */
export const keptName = (column: string): string =>
  RESERVED_COLUMNS.has(column) || column === 'file_row_number' || column.startsWith('_')
    ? `file_${column}`
    : column;

/** Text becomes a number only if nothing is lost, so 007 and 1.10 stay as typed. */
function typeOfText(text: string): string {
  if (/^(?:true|false)$/i.test(text)) return 'BOOLEAN';
  if (text.length > 24 || !/^-?\d[\d.]*$/.test(text)) return 'VARCHAR';
  const number = Number(text);
  if (Number.isSafeInteger(number) && String(number) === text) return 'BIGINT';
  return text.includes('.') && [String(number), number.toFixed(1)].includes(text) ? 'DOUBLE' : 'VARCHAR';
}

function typeOfValue(value: unknown): string {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'BIGINT' : 'DOUBLE';
  return typeof value === 'boolean' ? 'BOOLEAN' : typeof value === 'string' ? 'VARCHAR' : 'JSON';
}

/** Collects the columns that the task does not read, and finds for each one type that fits the whole file. */
export class OtherColumns {
  private readonly types = new Map<string, string | undefined>();

  constructor(
    private readonly used: readonly string[],
    /** Columns that hold replies are always kept, and always text. */
    private readonly replies: readonly string[],
  ) {}

  get columns(): Columns {
    return Object.fromEntries([...this.types].map(([name, type]) => [name, type ?? 'VARCHAR']));
  }

  take(cells: Options, isAllText: boolean, place: string): Options {
    const kept: Options = {};
    for (const column of Object.keys(cells)) {
      const isReply = this.replies.includes(column);
      if (column === '' || (!isReply && this.used.includes(column))) continue;
      const name = keptName(column);
      if (name !== column && Object.hasOwn(cells, name)) {
        throw new UsageError(
          `${place}: the column "${column}" would be kept as "${name}", which is taken. Rename one.`,
        );
      }
      const cell = isAllText && !isReply && cells[column] === '' ? null : cells[column];
      const known = this.types.get(name);
      const type =
        cell === null
          ? known
          : isReply
            ? 'VARCHAR'
            : isAllText
              ? typeOfText(String(cell))
              : typeOfValue(cell);
      this.types.set(name, known && type ? widerType(known, type) : type);
      kept[name] = cell;
    }
    if (this.types.size > MAX_COLUMNS) {
      throw new UsageError(
        `${place}: the rows have more than ${MAX_COLUMNS} columns. Nest the rare ones under one key.`,
      );
    }
    return kept;
  }
}
