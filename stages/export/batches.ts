import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Columns } from '../../schemas/columns.ts';
import type { Shard } from '../../schemas/manifest.ts';
import { Random } from '../../schemas/random.ts';
import {
  PARQUET_OPTIONS,
  type ShardSet,
  type Shards,
  shardRelation,
  unionRelation,
} from '../../store/shards.ts';
import { conform, quotePath, quoteText } from '../../store/sql.ts';

/** The most input that goes into one file. DuckDB holds all of it at once, so bytes are counted unpacked. */
const FILE_ROWS = 100_000;
const FILE_BYTES = 48 * 1024 * 1024;

interface Piece {
  shard: Shard;
  set: ShardSet;
  bytes: number;
}

const weightOf = (pieces: Piece[]): number =>
  Math.max(
    pieces.reduce((sum, { shard }) => sum + shard.rows, 0) / FILE_ROWS,
    pieces.reduce((sum, { bytes }) => sum + bytes, 0) / FILE_BYTES,
  );

/** Runs of shards, each of a file's size. */
function cut(pieces: Piece[]): Piece[][] {
  const batches: Piece[][] = [];
  for (const piece of pieces) {
    const last = batches.at(-1);
    if (last && weightOf([...last, piece]) <= 1) last.push(piece);
    else batches.push([piece]);
  }
  return batches;
}

/** Deals the shards like cards, so that each file draws evenly on the whole input. */
function deal(pieces: Piece[], seed: string): Piece[][] {
  const random = new Random(seed);
  const hands: Piece[][] = cut(pieces).map(() => []);
  for (let start = 0; start < pieces.length; start += hands.length) {
    for (const [offset, hand] of random.shuffle(hands).entries())
      hand.push(...pieces.slice(start + offset, start + offset + 1));
  }
  return hands.flatMap(cut);
}

/** Whether any problem has rows in two shards, as happens where stages meet. */
async function isScattered(shards: Shards, pieces: Piece[]): Promise<boolean> {
  const all = pieces.map(({ shard }) => shard);
  if (new Set(all.map(({ file }) => file)).size < all.length) return true;
  const places = `select hash(problem_id) from ${shardRelation(shards.store, all, {})} group by 1 having min(file_index) < max(file_index)`;
  return (await shards.read(`${places} limit 1`)).length > 0;
}

/** Sorts the rows into new batches by problem, through files that the store clears when the run ends. */
async function regroup(shards: Shards, batches: string[]): Promise<string[]> {
  const folder = shards.store.draft('parts');
  for (const [index, batch] of batches.entries()) {
    const parts = `select *, md5_number(problem_id) % ${batches.length} as _part from ${batch}`;
    const options = `${PARQUET_OPTIONS}, partition_by (_part), overwrite_or_ignore, filename_pattern '${index}-{i}'`;
    await shards.database.session((session) =>
      session.run(`copy (${parts}) to ${quoteText(folder)} (${options})`),
    );
  }
  return readdirSync(folder)
    .toSorted()
    .map((name) => `read_parquet(${quotePath(join(folder, name))} || '/*', hive_partitioning = false)`);
}

export interface Batching {
  /** Those of all inputs together. */
  columns: Columns;
  isGrouped: boolean;
  shuffleSeed: string | undefined;
}

/** The input as SQL relations, each small enough to be sorted in memory and written as one file a split. */
export async function batchesOf(shards: Shards, inputs: ShardSet[], batching: Batching): Promise<string[]> {
  const { columns, isGrouped, shuffleSeed } = batching;
  const sizes = await shards.unpackedBytes(inputs.flatMap((set) => set.shards));
  const pieces = inputs.flatMap((set) =>
    set.shards.map((shard) => ({ shard, set, bytes: sizes.get(shard.file) ?? 0 })),
  );
  const batches = (shuffleSeed === undefined ? cut(pieces) : deal(pieces, shuffleSeed)).map((batch) => {
    const sets = inputs.map((set) => ({
      columns: set.columns,
      shards: batch.flatMap((piece) => (piece.set === set ? piece.shard : [])),
    }));
    return `(select ${conform(columns, columns)} from ${unionRelation(shards.store, sets)})`;
  });
  return isGrouped && batches.length > 1 && (await isScattered(shards, pieces))
    ? regroup(shards, batches)
    : batches;
}

export const over = (batch: string, sql: string): string =>
  `with input as not materialized (select * from ${batch}) ${sql}`;
