import { type Columns, quoteName } from '../schemas/columns.ts';
import type { Shard } from '../schemas/manifest.ts';
import type { Shards } from '../store/shards.ts';
import { MAX_SHARD_LENGTH, type Spool } from '../store/spool.ts';
import { conform } from '../store/sql.ts';
import type { Slice } from './stage.ts';

/** A row with its position in its shard. */
export type Numbered<Row> = Row & { _row: number };

export const numbered = (shards: Shards, input: Slice['input']): string =>
  `(select *, file_row_number as _row from ${shards.relation(input)})`;

/** Reads just the columns that a stage looks at. The others never leave DuckDB. */
export function readColumns<Row>(
  shards: Shards,
  input: Slice['input'],
  columns: Columns,
): Promise<Numbered<Row>[]> {
  return shards.read(`select _row, ${conform(input.columns, columns)} from ${numbered(shards, input)}`);
}

/** New fields for the rows of one shard. They may arrive in any order, and an input row may get several sets. */
export class Extension<Fields extends object> {
  private readonly spool: Spool;
  private readonly lines: { position: number; length: number; problem: string }[] = [];

  constructor(
    private readonly shards: Shards,
    private readonly input: Slice['input'],
    private readonly added: Columns,
  ) {
    this.spool = shards.spool();
  }

  /** Given each row's `problem`, long output is cut into several shards between problems. */
  add(row: number, position: number, fields: Fields, problem?: string): void {
    const before = this.spool.length;
    this.spool.add({ _row: row, _position: position, ...fields });
    if (problem !== undefined) this.lines.push({ position, length: this.spool.length - before, problem });
  }

  /** Joins the new fields to their input rows, and stores the result with the columns of `output`. */
  async write(output: Columns): Promise<Shard[]> {
    const { shards, input, added } = this;
    const columns = Object.entries(output).map(([name, type]) =>
      Object.hasOwn(added, name)
        ? `_new.${quoteName(name)}`
        : conform(input.columns, { [name]: type }, '_old.'),
    );
    const joined = (rows: string): string =>
      `select ${columns.join(', ')} from ${rows} _new join ${numbered(shards, input)} _old using (_row) order by _position`;
    const written: Shard[] = [];
    for (const spool of await this.parts())
      written.push(
        ...(await shards.writeSpool(spool, { _row: 'BIGINT', _position: 'BIGINT', ...added }, joined)),
      );
    return written;
  }

  /** The cuts follow positions, so they do not depend on the order in which rows arrived. */
  private async parts(): Promise<Spool[]> {
    if (this.lines.length === 0 || this.spool.length <= MAX_SHARD_LENGTH) return [this.spool];
    const parts: Spool[] = [];
    const targets: Spool[] = [];
    let filled = Infinity;
    let last = '';
    for (const [index, { length, problem }] of [...this.lines.entries()].sort(
      ([, a], [, b]) => a.position - b.position,
    )) {
      if (filled > MAX_SHARD_LENGTH && problem !== last) {
        parts.push(this.shards.spool());
        filled = 0;
      }
      targets[index] = parts.at(-1) as Spool;
      [filled, last] = [filled + length, problem];
    }
    await this.spool.dealOut((index) => targets[index] as Spool);
    return parts;
  }
}

/** Runs of rows that belong to one problem, which every stage keeps together. */
export function byProblem<Row extends { origin: string; problem_id: string }>(
  rows: readonly Row[],
): [Row, ...Row[]][] {
  const groups: [Row, ...Row[]][] = [];
  for (const row of rows) {
    const group = groups.at(-1);
    if (group?.[0].problem_id === row.problem_id && group[0].origin === row.origin) group.push(row);
    else groups.push([row]);
  }
  return groups;
}
