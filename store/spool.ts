import { appendFileSync, createReadStream, rmSync } from 'node:fs';

import type { Columns } from '../schemas/columns.ts';
import { columnTypes, emptyRelation, quotePath } from './sql.ts';

const BUFFER_LENGTH = 128 * 1024;
/** Long rows close a shard early, which keeps what a later stage reads at once small. */
export const MAX_SHARD_LENGTH = 32 * 1024 * 1024;
const LEAST_OBJECT_SIZE = 1024 * 1024;

/** JSON.stringify escapes a surrogate only when it stands alone, and DuckDB then refuses the whole file. */
const LONE_SURROGATE = /\\ud[89a-f]/;

function wellFormed(_: string, value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key.toWellFormed(), field]));
}

export function jsonLine(row: object): string {
  const line = JSON.stringify(row);
  return LONE_SURROGATE.test(line) ? JSON.stringify(row, wellFormed) : line;
}

/** Rows on their way to Parquet. They wait in a file, so an unfinished shard costs no memory. */
export class Spool {
  rows = 0;
  length = 0;
  private buffer = '';
  private longestLine = 0;

  constructor(private readonly path: string) {}

  add(row: object): void {
    this.addLine(jsonLine(row));
  }

  /** Moves each row to the spool that `target` gives for its index. */
  async dealOut(target: (index: number) => Spool): Promise<void> {
    this.flush();
    let index = 0;
    let unfinished = '';
    // Newer versions of `readline` also break at U+2028, which JSON leaves inside its strings.
    for await (const chunk of createReadStream(this.path, 'utf8') as AsyncIterable<string>) {
      const lines = chunk.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      for (const line of lines) target(index++).addLine(line);
    }
    this.discard();
  }

  /** A row that `jsonLine` has written. */
  addLine(line: string): void {
    this.rows++;
    this.length += line.length;
    this.longestLine = Math.max(this.longestLine, line.length);
    this.buffer += `${line}\n`;
    if (this.buffer.length >= BUFFER_LENGTH) this.flush();
  }

  flush(): void {
    if (this.buffer !== '') appendFileSync(this.path, this.buffer);
    this.buffer = '';
  }

  /** The rows as SQL. Types are always given, so they never depend on what a shard happens to hold. */
  relation(columns: Columns): string {
    if (this.rows === 0) return emptyRelation(columns);
    this.flush();
    // DuckDB sets aside twice this for each reader; a UTF-16 unit takes at most three bytes.
    const size = Math.max(LEAST_OBJECT_SIZE, this.longestLine * 3 + 1);
    const options = `format = 'newline_delimited', hive_partitioning = false, maximum_object_size = ${size}`;
    return `read_json(${quotePath(this.path)}, ${options}, columns = ${columnTypes(columns)})`;
  }

  discard(): void {
    rmSync(this.path, { force: true });
  }
}
