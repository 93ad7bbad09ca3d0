import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { asyncBufferFromFile, parquetMetadataAsync, parquetSchema } from 'hyparquet';
import { quoteName } from '../../schemas/columns.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { columnKey } from '../../schemas/names.ts';
import { Database } from '../database.ts';
import { quotePath, quoteText } from '../sql.ts';
import { checkDistinct, type FileRow } from './file-row.ts';
import { jsonRow } from './json-row.ts';
import { byteStream, isGzipped } from './text.ts';

/** A download that broke off has no footer; DuckDB's message for that does not say so. */
async function columnNames(path: string, name: string): Promise<string[]> {
  try {
    const footer = await parquetMetadataAsync(await asyncBufferFromFile(path));
    return parquetSchema(footer).children.map(({ element }) => element.name);
  } catch (error) {
    throw new UsageError(
      `${name} is cut off or is no Parquet file (${messageOf(error)}). Copy or write it again.`,
    );
  }
}

/** A column as SQL whose JSON spells what the writer meant. */
function exactly(column: string, type: string): string {
  const name = quoteName(column);
  // Older writers store text as plain bytes, which would come out with \xC3\xA9 for an accent.
  if (type === 'BLOB') return `coalesce(try(decode(${name})), ${name}::VARCHAR)`;
  // Widened to 64 bits, a 32-bit 0.1 would read 0.10000000149011612, so floats at any depth go by way of text.
  const withFloatsAs = (other: string): string =>
    type.replace(/"[^"]*"|\bFLOAT(?=[[,)]|$)/g, (token) => (token === 'FLOAT' ? other : token));
  if (withFloatsAs('DOUBLE') === type) return name;
  return `${name}::${withFloatsAs('VARCHAR')}::${withFloatsAs('DOUBLE')}`;
}

async function* readPlain(path: string, name: string): AsyncGenerator<FileRow[]> {
  // DuckDB would rename the second of two such columns in silence.
  checkDistinct((await columnNames(path, name)).map(columnKey), name);
  const database = await Database.open();
  const session = await database.connect();
  try {
    const file = `read_parquet(${quotePath(path)}, hive_partitioning = false)`;
    // Times must read the same on every machine.
    await session.run("set TimeZone = 'UTC'");
    const columns = Object.entries(await session.describe(file)).map(
      ([column, type]) => `${quoteText(column)}: ${exactly(column, type)}`,
    );
    const result = await session.stream(`select to_json({${columns.join(', ')}}) from ${file}`);
    let count = 0;
    for await (const rows of result.yieldRows()) {
      yield rows.map(([json]) => jsonRow(json as string, `${name}, row ${++count}`));
    }
  } finally {
    session.close();
    database.close();
  }
}

export async function* readParquet(path: string, name: string): AsyncGenerator<FileRow[]> {
  if (!isGzipped(path)) return yield* readPlain(path, name);
  // Parquet is read from its end, which a gzip stream cannot do.
  const folder = await mkdtemp(join(tmpdir(), 'rollmill-'));
  try {
    const plain = join(folder, 'rows.parquet');
    await pipeline(byteStream(path), createWriteStream(plain));
    yield* readPlain(plain, name);
  } finally {
    await rm(folder, { recursive: true });
  }
}
