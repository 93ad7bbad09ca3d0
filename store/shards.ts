import { statSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { type Columns, mergeColumns } from '../schemas/columns.ts';
import { fileHash } from '../schemas/file-hash.ts';
import type { Shard } from '../schemas/manifest.ts';
import type { Database } from './database.ts';
import { Spool } from './spool.ts';
import { conform, emptyRelation, quotePath, quoteText } from './sql.ts';
import type { Store } from './store.ts';

export const PARQUET_OPTIONS = 'format parquet, compression zstd, compression_level 1, row_group_size 8192';

export const shardPath = (store: Store, shard: Shard): string =>
  store.path('shards', `${shard.file}.parquet`);

export function isPresent(store: Store, shard: Shard): boolean {
  return statSync(shardPath(store, shard), { throwIfNoEntry: false })?.size === shard.bytes;
}

/** Shards of one stage as SQL. With no shards it is an empty relation that still has every column. */
export function shardRelation(store: Store, shards: readonly Shard[], columns: Columns): string {
  if (shards.length === 0) return emptyRelation(columns);
  const paths = shards.map((shard) => quotePath(shardPath(store, shard)));
  return `read_parquet([${paths.join(', ')}], hive_partitioning = false)`;
}

/** The rows of one stage, or some of them. */
export interface ShardSet {
  shards: readonly Shard[];
  columns: Columns;
}

/** The rows of several stages, in order, with every column that any of them has. */
export function unionRelation(store: Store, sets: readonly ShardSet[]): string {
  const all = mergeColumns(sets.map((set) => set.columns));
  const selects = sets.map(
    ({ shards, columns }) => `select ${conform(columns, all)} from ${shardRelation(store, shards, columns)}`,
  );
  return `(${selects.join(' union all ')})`;
}

/** Reads and writes a store's Parquet files. */
export class Shards {
  constructor(
    readonly store: Store,
    readonly database: Database,
  ) {}

  relation({ shards, columns }: ShardSet): string {
    return shardRelation(this.store, shards, columns);
  }

  read<Row>(query: string): Promise<Row[]> {
    return this.database.session((session) => session.objects<Row>(query));
  }

  /** The size of each shard's values before compression, by its `file`. Numbers are stored in fewer bytes than they take in memory. */
  async unpackedBytes(shards: readonly Shard[]): Promise<Map<string, number>> {
    if (shards.length === 0) return new Map();
    const paths = [...new Set(shards.map((shard) => quotePath(shardPath(this.store, shard))))];
    const sizes = await this.read<{ file: string; bytes: number }>(
      `select parse_filename(file_name, true) as file, sum(greatest(total_uncompressed_size, 8 * num_values)) as bytes from parquet_metadata([${paths.join(', ')}]) group by 1`,
    );
    return new Map(sizes.map(({ file, bytes }) => [file, bytes]));
  }

  spool(): Spool {
    return new Spool(this.store.draft('jsonl'));
  }

  /** Stores a query's rows. No rows give no shard. */
  async write(query: string): Promise<Shard[]> {
    const draft = this.store.draft('parquet');
    const copy = `copy (${query}) to ${quoteText(draft)} (${PARQUET_OPTIONS})`;
    const rows = await this.database.session((session) => session.run(copy));
    const file = await open(draft, 'r+');
    try {
      if (rows === 0) return [];
      const [name, { size }] = await Promise.all([fileHash(draft), file.stat(), file.datasync()]);
      const shard = { file: name, rows, bytes: size };
      await rename(draft, shardPath(this.store, shard));
      return [shard];
    } finally {
      await file.close();
      if (rows === 0) await rm(draft);
    }
  }

  /** Stores a spool's rows, or what `select` makes of them, and removes the spool. */
  async writeSpool(
    spool: Spool,
    columns: Columns,
    select = (rows: string): string => `select * from ${rows}`,
  ): Promise<Shard[]> {
    try {
      return spool.rows === 0 ? [] : await this.write(select(spool.relation(columns)));
    } finally {
      spool.discard();
    }
  }
}
