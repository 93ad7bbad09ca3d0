import type { Options } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { columnKey } from '../../schemas/names.ts';
import type { ReadOptions } from './file-row.ts';

const DELIMITERS = [',', '\t', ';', '|'];
/** The header is looked for among this many lines, and this many characters. */
const HEADER_LINES = 30;
export const HEADER_SEARCH = 65_536;

export const DIALECT: Options = {
  relax_quotes: true,
  relax_column_count: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};

export interface Header {
  delimiter: string;
  line: number;
  names: string[];
  /** A space follows each delimiter, as in `question, answer`, and is no part of the cell. */
  isSpaced: boolean;
}

function firstRecord(text: string, delimiter: string, ltrim = false): string[] {
  const [cells = []] = parse(text, { ...DIALECT, delimiter, ltrim, skip_records_with_error: true, to: 1 });
  return cells;
}

/** The line and delimiter that give the most wanted columns. With none of those, the widest, for the error's sake. */
export function findHeader(start: string, { required, used }: ReadOptions): Header | undefined {
  const wanted = [...new Set([...required, ...used])];
  const lines = start.slice(0, HEADER_SEARCH).split(/\r\n|\n|\r/, HEADER_LINES);
  // Excel's way of naming the delimiter.
  const stated = /^"?sep=([^"])/i.exec(start)?.[1];
  const found = (names: string[]): number => wanted.filter((name) => names.includes(name)).length;
  const width = ({ names }: Header): number => names.filter(Boolean).length;
  let best: Header | undefined;
  for (let index = stated ? 1 : 0; index < lines.length; index++) {
    const text = lines.slice(index).join('\n');
    for (const delimiter of stated ? [stated] : DELIMITERS) {
      const cells = firstRecord(text, delimiter);
      const isSpaced =
        delimiter !== '\t' && cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' '));
      const typed = isSpaced ? firstRecord(text, delimiter, true) : cells;
      const header = { delimiter, line: index + 1, names: typed.map(columnKey), isSpaced };
      if (width(header) === 0) continue;
      const gain = best ? found(header.names) - found(best.names) : 1;
      const isRival = best?.line === header.line || (best && found(best.names) === 0 && width(best) === 1);
      if (gain > 0 || (gain === 0 && best && isRival && width(header) > width(best))) best = header;
    }
    if (best && found(best.names) === wanted.length) break;
  }
  return best;
}
