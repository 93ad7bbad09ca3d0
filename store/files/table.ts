import { pipeline, Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { parse as parseText } from 'csv-parse/sync';
import { codeOf, messageOf, UsageError } from '../../schemas/errors.ts';
import { inMebibytes, MAX_ROW_BYTES } from '../../schemas/limits.ts';
import { columnKey } from '../../schemas/names.ts';
import { checkDistinct, type FileRow, oversized, type ReadOptions } from './file-row.ts';
import { DIALECT, findHeader, HEADER_SEARCH, type Header } from './table-header.ts';
import { peek } from './text.ts';

const BATCH_ROWS = 1024;
/** Long rows close a batch early, which keeps memory flat. */
const BATCH_LENGTH = 1024 * 1024;
/** A row over the limit is a bad row. One this far over is taken for a quote that never closes. */
const RUNAWAY_BYTES = 2 * MAX_ROW_BYTES;
/** Around a table that was copied from a chat. */
const FENCE = /^\s*```[a-z]*\s*$/i;

/** Spreadsheets that part cells with semicolons write 3,5 for 3.5, and some write 1.234 for 1234. */
function withDecimalPoint(cell: string, decimal: ReadOptions['decimal']): string | undefined {
  const text = cell.trim();
  if (decimal === 'point') return cell;
  if (decimal === undefined && /^-?[1-9]\d{0,2}[.,]\d{3}$/.test(text)) return undefined;
  const isCommaNumber =
    /^-?(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|(?:\d+|[1-9]\d{0,2}(?:\s\d{3})+),\d+) ?%?$/.test(text);
  return isCommaNumber ? text.replace(/[.\s](?=\d)/g, '').replace(',', '.') : cell;
}

function tableRow(record: string[], header: Header, options: ReadOptions, place: string): FileRow {
  const { names, delimiter } = header;
  if (record.some((cell, index) => index >= names.length && cell.trim() !== '')) {
    const remedy = `Put quotes around text that holds ${delimiter === '\t' ? 'a tab' : `"${delimiter}"`}.`;
    return { place, fault: `The row has more cells than the header. ${remedy}` };
  }
  const entries: [string, string | null][] = [];
  for (const [index, name] of names.entries()) {
    if (name === '') continue;
    // A row that ends early has no reply, which is not the same as an empty one.
    let cell: string | null | undefined = record[index]?.replaceAll('\r\n', '\n') ?? null;
    if (cell && (options.decimal || (delimiter === ';' && options.used.includes(name))))
      cell = withDecimalPoint(cell, options.decimal);
    if (cell === undefined) {
      const remedy = 'Set "decimal" to "point" or "comma".';
      return {
        place,
        fault: `A number could be read two ways. "${record[index]}" may hold a decimal mark or thousands. ${remedy}`,
      };
    }
    entries.push([name, cell]);
  }
  return { place, cells: Object.fromEntries(entries) };
}

/** Quotes inside a cell are let pass, but not one that opens a cell by mistake and swallows the next rows. */
function hasStrayQuote(record: string[], raw: string, { delimiter, names, isSpaced }: Header): boolean {
  // TSV is often written with no quoting, and a later quote may then seem to close the cell. Each line is a whole row.
  const isRow = (line: string): boolean => /^\S/.test(line) && line.split('\t').length === names.length;
  if (
    delimiter === '\t' &&
    names.length > 1 &&
    raw
      .trimEnd()
      .split(/\r\n|\n|\r/)
      .every(isRow)
  )
    return true;
  if (!record.some((cell) => cell.startsWith('"') && /[\r\n]/.test(cell))) return false;
  return (
    parseText(raw, {
      ...DIALECT,
      delimiter,
      ltrim: isSpaced,
      relax_quotes: false,
      skip_records_with_error: true,
    }).length === 0
  );
}

function describeCsvError(error: CsvError, name: string, line: number): UsageError {
  const remedies: Record<string, string> = {
    CSV_QUOTE_NOT_CLOSED: 'A quote opens here and never closes. Close it, or write it twice inside quotes.',
    CSV_MAX_RECORD_SIZE: `The row is over the limit of ${inMebibytes(MAX_ROW_BYTES)}. Look for a quote that never closes.`,
  };
  return new UsageError(`${name}:${line}: ${remedies[error.code] ?? messageOf(error)}`);
}

/** CSV and TSV. Every cell stays text, so 007 and 1/2 arrive as typed. */
export async function* readTable(
  text: AsyncGenerator<string>,
  name: string,
  options: ReadOptions,
): AsyncGenerator<FileRow[]> {
  const [start, whole] = await peek(text, (seen) => seen.length >= HEADER_SEARCH);
  const header = findHeader(start, options);
  if (!header) return;
  checkDistinct(header.names, `${name}:${header.line}`);

  let line = 1;
  let length = 0;
  const parser = parse({
    ...DIALECT,
    delimiter: header.delimiter,
    ltrim: header.isSpaced,
    max_record_size: RUNAWAY_BYTES,
    raw: true,
    on_record(parsed) {
      const { record, raw } = parsed as unknown as { record: string[]; raw: string };
      const first = line;
      // The parser's own count takes a quoted CRLF for two lines.
      const breaks = record.reduce((sum, cell) => sum + (cell.match(/\r\n|\n|\r/g)?.length ?? 0), 0);
      if (breaks > 0 && hasStrayQuote(record, raw, header)) throw new CsvError('CSV_QUOTE_NOT_CLOSED', '');
      line += breaks + 1;
      const isBlank = record.every((cell) => cell.trim() === '') || FENCE.test(raw);
      const isHeader = header.names.every(
        (column, index) => column === columnKey(record[index]?.slice(0, 200) ?? ''),
      );
      if (first <= header.line || isBlank || isHeader) return null;
      const place = `${name}:${first}`;
      length += raw.length;
      return (oversized(raw, place) ?? tableRow(record, header, options, place)) as never;
    },
  });
  let rows: FileRow[] = [];
  try {
    for await (const row of pipeline(Readable.from(whole), parser, () => undefined)) {
      if (rows.push(row as FileRow) < BATCH_ROWS && length < BATCH_LENGTH) continue;
      length = 0;
      yield rows;
      rows = [];
    }
  } catch (error) {
    throw codeOf(error)?.startsWith('CSV_') ? describeCsvError(error as CsvError, name, line) : error;
  }
  yield rows;
}
