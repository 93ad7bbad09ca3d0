import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

// DuckDB writes our Parquet, so tests read it back with another implementation.
export const readParquet = async (path: string) =>
  parquetReadObjects({ file: await asyncBufferFromFile(path), compressors });

export const parquetSchema = async (path: string) =>
  (await parquetMetadataAsync(await asyncBufferFromFile(path))).schema;
