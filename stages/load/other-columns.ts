import { type Columns, widerType } from '../../schemas/columns.ts';
import { UsageError } from '../../schemas/errors.ts';
import type { Options } from '../../schemas/options.ts';
import { RESERVED_COLUMNS } from '../../schemas/rows.ts';
import { TOOL_COLUMNS } from '../../schemas/tools.ts';
import { loggedReply } from '../../store/files/file-row.ts';

const MAX_COLUMNS = 500;

/** The name under which a file's column is kept. One of our own names gains a prefix. */
export const keptName = (column: string): string =>
  RESERVED_COLUMNS.has(column) || column === 'file_row_number' || column.startsWith('_')
    ? `file_${column}`
    : column;

/** Beside a column of logged replies, the one that holds their tool calls. */
export const callsColumn = (replies: string): string => `_${replies}_calls`;

/** Text becomes a number only if nothing is lost, so 007 and 1.10 stay as typed. */
function typeOfText(text: string): string {
  if (/^(?:true|false)$/i.test(text)) return 'BOOLEAN';
  // Python and spreadsheets write very small and large floats this way, so one of them must not turn its column into text.
  if (/^-?\d(?:\.\d{1,16})?e[-+]\d\d$/i.test(text)) return 'DOUBLE';
  if (text.length > 24 || !/^-?\d[\d.]*$/.test(text)) return 'VARCHAR';
  const number = Number(text);
  if (Number.isSafeInteger(number) && String(number) === text) return 'BIGINT';
  return text.includes('.') && [String(number), number.toFixed(1)].includes(text) ? 'DOUBLE' : 'VARCHAR';
}

export function typeOfValue(value: unknown): string {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'BIGINT' : 'DOUBLE';
  return typeof value === 'boolean' ? 'BOOLEAN' : typeof value === 'string' ? 'VARCHAR' : 'JSON';
}

interface Kept {
  name: string;
  isReply: boolean;
  /** Unknown while every cell has been blank. */
  type?: string;
}

/** Collects the columns that the task does not read, and finds for each one type that fits the whole file. */
export class OtherColumns {
  private readonly kept = new Map<string, Kept>();
  private readonly calls: Columns = {};

  constructor(
    private readonly used: readonly string[],
    /** Columns that hold replies are always kept, and always text. */
    private readonly replies: readonly string[],
    /** The names of the columns that the task adds to its problems and scores. */
    private readonly taken: readonly string[],
  ) {}

  /** The file's own names for the columns that hold no replies. */
  get names(): string[] {
    return [...this.kept].flatMap(([column, { isReply }]) => (isReply ? [] : column));
  }

  get columns(): Columns {
    const kept = [...this.kept.values()].map(({ name, type }) => [name, type ?? 'VARCHAR']);
    return { ...Object.fromEntries(kept), ...this.calls };
  }

  /** Adds the other cells to `row`. */
  keep(cells: Options, isAllText: boolean, place: string, row: Options): void {
    for (const column of Object.keys(cells)) {
      const kept = this.kept.get(column) ?? this.admit(column, place);
      if (!kept) continue;
      const cell = cells[column];
      if (kept.isReply) this.keepReply(kept.name, cell, row);
      else if (cell !== null && !(isAllText && cell === '')) {
        row[kept.name] = cell;
        if (kept.type === 'VARCHAR') continue;
        const type = isAllText ? typeOfText(cell as string) : typeOfValue(cell);
        kept.type = widerType(kept.type ?? type, type);
      }
    }
  }

  private keepReply(name: string, cell: unknown, row: Options): void {
    const { text = null, calls } = loggedReply(cell) ?? {};
    row[name] = text;
    if (!calls) return;
    row[callsColumn(name)] = calls;
    this.calls[callsColumn(name)] = TOOL_COLUMNS.tool_calls;
  }

  private admit(column: string, place: string): Kept | undefined {
    const isReply = this.replies.includes(column);
    if (column === '' || (!isReply && this.used.includes(column))) return undefined;
    const name = !isReply && this.taken.includes(column) ? `file_${column}` : keptName(column);
    const rival = [...this.kept].find(([, other]) => other.name === name)?.[0];
    if (rival !== undefined) {
      throw new UsageError(
        `${place}: the columns "${rival}" and "${column}" would both be kept as "${name}". Rename one.`,
      );
    }
    if (this.kept.size >= MAX_COLUMNS) {
      throw new UsageError(
        `${place}: the rows have more than ${MAX_COLUMNS} other columns. Nest the rare ones under one key.`,
      );
    }
    const kept = { name, isReply };
    this.kept.set(column, kept);
    return kept;
  }
}
