import type { Columns } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import { columnKey, unknownName } from '../../schemas/names.ts';
import type { Options } from '../../schemas/options.ts';
import { columnsFor, RESERVED_COLUMNS } from '../../schemas/rows.ts';
import { GUIDE_COLUMNS } from '../../schemas/trace.ts';
import { type FileRow, objectRow } from '../../store/files/file-row.ts';
import { missingColumn } from '../../store/files/read.ts';
import { columnsAs } from '../shape.ts';
import type { Shape } from '../stage.ts';
import { keptName, typeOfValue } from './other-columns.ts';
import type { ProblemReader } from './problem-reader.ts';
import { type Promised, promisedBy } from './written-items.ts';

const OURS = { ...columnsFor('problems'), written_by: 'VARCHAR' };

/** Undoes `keptName`. */
function fileName(kept: string): string {
  const bare = kept.replace(/^file_/, '');
  return columnKey(keptName(bare) === kept ? bare : kept);
}

/** What a problem that a model wrote has from its parent, and what from its own item. */
export class Heritage {
  readonly inherited: Columns;
  /** The columns of the new problems. Those that items fill must be known now, from the prompt or the schema. */
  readonly columns: Columns;
  /** The parent's columns that the task may read, each with the name that it reads it by. */
  private readonly lent: [kept: string, name: string][];
  /** The column that a plain text fills. */
  private readonly textColumn: string | undefined;
  private readonly promised: Promised;

  constructor(
    given: Shape,
    private readonly reader: ProblemReader,
    mapping: Record<string, string>,
    /** What the task works out for each problem. */
    private readonly guides: Columns,
  ) {
    const theirs = Object.entries(columnsAs('table', given)).filter(
      // A parent's trace is no solution of its children.
      ([name, type]) =>
        !Object.hasOwn({ ...OURS, ...guides }, name) && (GUIDE_COLUMNS as Columns)[name] !== type,
    );
    this.inherited = Object.fromEntries(theirs);
    // A parent's column must not stand in for a field that an item forgot, unless the user asked for it by name.
    const mapped = Object.values(mapping).map(columnKey);
    this.lent = theirs
      .map(([kept]): [string, string] => [kept, mapped.includes(kept) ? kept : fileName(kept)])
      .filter(([kept, name]) =>
        reader.readsWholeRows ? !RESERVED_COLUMNS.has(kept) : mapped.includes(name),
      );
    const { required, layouts = [], used } = reader.columns;
    const needed = [...required, ...(layouts[0] ?? [])];
    const toWrite = needed.filter((name) => !this.lent.some(([, lent]) => lent === name));
    const [only, second] = toWrite.length > 0 ? toWrite : needed;
    this.textColumn = second === undefined ? only : undefined;
    this.promised = promisedBy(given.replySchemas);
    const own = [...required, ...this.promised.scalars]
      .filter((name) => !used.includes(name) && !theirs.some(([kept]) => fileName(kept) === name))
      .map((name) => [keptName(name), 'VARCHAR']);
    this.columns = { ...OURS, ...this.inherited, ...Object.fromEntries(own), ...guides };
  }

  /** The columns that the task will be given, if a schema tells. One that it needs and will lack is a mistake. */
  checkSchema(): string[] | undefined {
    const { names, listsTexts } = this.promised;
    if (names.length === 0) return undefined;
    const texts = listsTexts && this.textColumn ? [this.textColumn] : [];
    const present = [...names, ...this.lent.map(([, name]) => name), ...texts];
    const missing = missingColumn(present, this.reader.columns);
    if (missing === undefined) return present;
    throw settingError(
      ['from'],
      `${unknownName('column', missing, present)} Add it to the rollout's "schema", or map it under "columns".`,
    );
  }

  /** An item as the row that the task reads, and the other columns of its problem. */
  of(item: unknown, parent: Options, place: string): { row: FileRow; fields: Options } {
    const { textColumn } = this;
    const row = objectRow(typeof item === 'string' && textColumn ? { [textColumn]: item } : item, place);
    const { cells } = row;
    if (!cells) return { row, fields: {} };
    const { required } = this.reader.columns;
    if (required.length > 0 && !required.some((name) => Object.hasOwn(cells, name)))
      return {
        row: { place, fault: `The item has none of the columns ${required.join(', ')}.` },
        fields: {},
      };
    const fields = { ...parent };
    for (const [kept, type] of Object.entries(this.columns)) {
      const name = fileName(kept);
      if (RESERVED_COLUMNS.has(kept) || Object.hasOwn(this.guides, kept) || !Object.hasOwn(cells, name))
        continue;
      const found = typeOfValue(cells[name]);
      const fits = [found, 'VARCHAR', 'JSON'].includes(type) || (type === 'DOUBLE' && found === 'BIGINT');
      fields[kept] = fits ? cells[name] : null;
    }
    const fromParent = Object.fromEntries(this.lent.map(([kept, name]) => [name, parent[kept]]));
    return { row: { place, cells: { ...fromParent, ...cells } }, fields };
  }
}
