import { codeOf, isDiskFull, messageOf, UsageError } from '../../schemas/errors.ts';
import { unknownName } from '../../schemas/names.ts';
import { preview } from '../../schemas/text.ts';
import { withGroupsOpened } from './atropos.ts';
import type { FileRow, ReadOptions } from './file-row.ts';
import type { DataFile } from './find.ts';
import { textOf } from './text.ts';

/** A column that none of this many rows has is missing from the file, not just blank in places. */
const COLUMN_SEARCH = 1000;

async function* rowsOf({ path, name, format }: DataFile, options: ReadOptions): AsyncGenerator<FileRow[]> {
  try {
    if (format === 'parquet') yield* (await import('./parquet.ts')).readParquet(path, name);
    else if (format === 'table')
      yield* (await import('./table.ts')).readTable(textOf(path, name), name, options);
    else yield* (await import('./json.ts')).readJson(textOf(path, name), name, options);
  } catch (error) {
    if (error instanceof UsageError || isDiskFull(error)) throw error;
    const cause = preview(messageOf(error), 200);
    throw new UsageError(
      codeOf(error)?.startsWith('Z_')
        ? `${name} is cut off or is no gzip file (${cause}). Copy or write it again.`
        : `Cannot read ${name} (${cause}). Check its permissions, or copy it again.`,
    );
  }
}

/** A column that must be there and is not. Of several layouts, the one that is nearest to the file counts. */
export function missingColumn(
  present: readonly string[],
  { required, layouts = [] }: ReadOptions,
): string | undefined {
  const absent = (columns: readonly string[]): string[] => columns.filter((name) => !present.includes(name));
  const share = (layout: readonly string[]): number => absent(layout).length / layout.length;
  const [nearest = []] = layouts.toSorted((a, b) => share(a) - share(b));
  return absent([...required, ...nearest])[0];
}

export function checkColumns(rows: FileRow[], source: string, options: ReadOptions, remedy: string): void {
  const [first] = rows;
  if (!first) return;
  const present = [...new Set(rows.flatMap((row) => Object.keys(row.cells ?? {})))];
  if (present.length === 0 && first.fault) throw new UsageError(`${first.place}: ${first.fault}`);
  const missing = missingColumn(present, options);
  if (missing !== undefined) {
    throw new UsageError(`${source}: ${unknownName('column', missing, present.slice(0, 40))} ${remedy}`);
  }
}

/** Reads users' files in batches of rows. `remedy` says how to name another column. */
export async function* readFiles(
  files: readonly DataFile[],
  options: ReadOptions,
  remedy: string,
): AsyncGenerator<FileRow[]> {
  for (const file of files) {
    let first: FileRow[] | undefined = [];
    for await (const batch of rowsOf(file, options)) {
      const rows = withGroupsOpened(batch);
      if (!first) {
        yield rows;
        continue;
      }
      first = first.concat(rows);
      const hasAll = first.some(
        ({ cells }) => cells && missingColumn(Object.keys(cells), options) === undefined,
      );
      if (!hasAll && first.length < COLUMN_SEARCH) continue;
      checkColumns(first, file.name, options, remedy);
      yield first;
      first = undefined;
    }
    if (first) {
      checkColumns(first, file.name, options, remedy);
      yield first;
    }
  }
}
