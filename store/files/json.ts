import { UsageError } from '../../schemas/errors.ts';
import { MAX_ROW_BYTES } from '../../schemas/limits.ts';
import { columnKey } from '../../schemas/names.ts';
import type { FileRow, ReadOptions } from './file-row.ts';
import { JsonItems } from './json-items.ts';
import { jsonRow, NOT_JSON } from './json-row.ts';
import { peek } from './text.ts';

/** The layout of a file is told from this many characters. */
const LAYOUT_SEARCH = 256 * 1024;
/** A blank line, a comment, or the fence around JSON that was copied from a chat. */
const NO_ROW = /^\s*(?:$|#|\/\/|```[a-z]*\s*$)/i;
const PREAMBLE = /^(?:\s*(?:#|\/\/|```).*)+/;

async function* readLines(
  text: AsyncIterable<string>,
  name: string,
  ending: string,
): AsyncGenerator<FileRow[]> {
  let number = 0;
  let partial = '';
  function rowsOf(lines: string[]): FileRow[] {
    const rows: FileRow[] = [];
    for (const line of lines) {
      number++;
      if (!NO_ROW.test(line)) rows.push(jsonRow(line, `${name}:${number}`));
    }
    return rows;
  }
  for await (const piece of text) {
    const lines = piece.split(ending);
    // Past the limit the rest of a line is let go, since only its excess matters.
    lines[0] = partial.length > MAX_ROW_BYTES ? partial : partial + lines[0];
    partial = lines.pop() ?? '';
    yield rowsOf(lines);
  }
  yield rowsOf([partial]);
}

const hasAny = ({ cells }: FileRow, columns: readonly string[]): boolean =>
  cells !== undefined && columns.some((column) => Object.hasOwn(cells, column));

/** The key that holds the rows in a file such as {"data": [...]}. An object with a wanted column is itself a row. */
function wrapperKey(start: string, wanted: readonly string[]): string | undefined {
  const scanner = new JsonItems(2);
  const items = scanner.write(start);
  if (scanner.topLevelValues > 1 || [...scanner.keys].some((key) => wanted.includes(columnKey(key))))
    return undefined;
  const objects = items.filter(({ text }) => text.startsWith('{'));
  const found = objects.find(({ text }) => hasAny(jsonRow(text, ''), wanted)) ?? objects[0];
  const isEmpty = items.length === 0 && /^\s*\{\s*"[^"]*"\s*:\s*\[\s*\]\s*\}\s*$/.test(start);
  return isEmpty ? '' : found?.key;
}

/** Unlike a broken line, broken syntax here hides where the next row begins, so it stops the reading. */
async function* readDocument(
  text: AsyncIterable<string>,
  name: string,
  layout: { depth: 0 | 1 | 2; key?: string },
  wanted: readonly string[],
): AsyncGenerator<FileRow[]> {
  const scanner = new JsonItems(layout.depth);
  let count = 0;
  for await (const piece of text) {
    const rows: FileRow[] = [];
    for (const { text: json, line, key } of scanner.write(piece)) {
      const row = jsonRow(json, `${name}:${line}, item ${count + 1}`);
      if (row.fault?.startsWith(NOT_JSON)) throw new UsageError(`${row.place}: ${row.fault}`);
      if (key === (layout.key ?? '')) {
        rows.push(row);
        count++;
      } else if (hasAny(row, wanted)) {
        throw new UsageError(
          `${name}:${line}: there are rows under both "${layout.key}" and "${key}". Save each list as its own file.`,
        );
      }
    }
    if (scanner.topLevelValues > scanner.topLevelLists && layout.depth === 1)
      throw new UsageError(`${name}: more follows the list of rows. Move it into the list, or remove it.`);
    if (scanner.topLevelValues > 1 && layout.depth === 2)
      throw new UsageError(`${name}: more follows the object that holds the rows. Save it as its own file.`);
    yield rows;
  }
  const line = scanner.unfinishedLine;
  if (line !== undefined) {
    throw new UsageError(
      `${name}:${line}: the JSON is cut off, or a quote or bracket never closes. Mend it, or copy it again.`,
    );
  }
}

/** One object a line, a list of objects, an object around one, or objects over several lines, whatever the ending. */
export async function* readJson(
  text: AsyncGenerator<string>,
  name: string,
  { required, used }: ReadOptions,
): AsyncGenerator<FileRow[]> {
  const [seen, whole] = await peek(text, ({ length }) => length >= LAYOUT_SEARCH);
  const start = seen.replace(PREAMBLE, '');
  const wanted = [...required, ...used];
  if (/^\s*\[(?:\s*[{\]]|[ \t]*[\r\n]|\s*$)/.test(start))
    return yield* readDocument(whole, name, { depth: 1 }, wanted);
  const key = /^\s*\{/.test(start) ? wrapperKey(start, wanted) : undefined;
  if (key !== undefined) return yield* readDocument(whole, name, { depth: 2, key }, wanted);
  if (/^\s*\{(?:[^\r\n]*[,[{])?[ \t]*[\r\n]\s*"/.test(start))
    return yield* readDocument(whole, name, { depth: 0 }, wanted);
  yield* readLines(whole, name, !start.includes('\n') && /\}\r\s*\{/.test(start) ? '\r' : '\n');
}
