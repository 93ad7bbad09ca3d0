import { createWriteStream, statSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Columns, quoteName } from '../../schemas/columns.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { asSpreadsheetText, FORMULA_START, PLAIN_NUMBER } from '../../schemas/spreadsheet.ts';
import type { Session } from '../../store/database.ts';
import { PARQUET_OPTIONS } from '../../store/shards.ts';
import { quotePath, quoteText } from '../../store/sql.ts';
import { rowBatches } from '../../store/values.ts';
import type { Survey } from './survey.ts';

export interface FileKind {
  /** A query's rows as this kind of file holds them. */
  cells?(query: string, columns: Columns): string;
  copyOptions: string;
  /** For a kind that DuckDB cannot write: replaces the file that it wrote. */
  convert?(session: Session, path: string): Promise<void>;
}

function spreadsheetCell(column: string, type: string): string {
  if (/^(?:STRUCT|MAP|UNION)\(|\]$/.test(type)) return `to_json(${column})::varchar`;
  if (!/^(?:VARCHAR|JSON|BLOB|ENUM)/.test(type)) return column;
  const text = `${column}::varchar`;
  const matches = ({ source }: RegExp): string => `regexp_matches(${text}, ${quoteText(source)})`;
  return `case when ${matches(FORMULA_START)} and not ${matches(PLAIN_NUMBER)} then '''' || ${text} else ${text} end`;
}

function spreadsheetCells(query: string, columns: Columns): string {
  const cells = Object.entries(columns).map(
    ([name, type]) => `${spreadsheetCell(quoteName(name), type)} as ${quoteName(asSpreadsheetText(name))}`,
  );
  return `select ${cells.join(', ')} from (${query})`;
}

async function parquetToArrow(session: Session, path: string): Promise<void> {
  const [{ RecordBatchFileWriter }, { toArrow }] = await Promise.all([
    import('apache-arrow'),
    import('../../store/arrow.ts'),
  ]);
  const result = await session.stream(`from read_parquet(${quotePath(path)}, hive_partitioning = false)`);
  async function* recordBatches(): AsyncGenerator<unknown> {
    for await (const batch of rowBatches(result)) yield* toArrow(batch).batches;
  }
  await pipeline(recordBatches, RecordBatchFileWriter.throughNode(), createWriteStream(`${path}.arrow`));
  await rename(`${path}.arrow`, path);
}

export const FILE_KINDS: Record<SettingsOf<'export'>['file'], FileKind> = {
  parquet: { copyOptions: PARQUET_OPTIONS },
  jsonl: { copyOptions: 'format json' },
  csv: { cells: spreadsheetCells, copyOptions: 'format csv, header' },
  arrow: { copyOptions: PARQUET_OPTIONS, convert: parquetToArrow },
};

const padded = (number: number): string => String(number).padStart(5, '0');

/** A data file's path in an export. */
export const dataFile = (split: string, index: number, count: number, extension: string): string =>
  `data/${split}-${padded(index)}-of-${padded(count)}.${extension}`;

export function splitBytes(folder: string, { splits }: Survey, extension: string): Record<string, number> {
  const sizes = splits.map(({ name, files }) => {
    let bytes = 0;
    for (let index = 0; index < files; index++)
      bytes += statSync(join(folder, dataFile(name, index, files, extension))).size;
    return [name, bytes];
  });
  return Object.fromEntries(sizes);
}
