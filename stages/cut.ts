import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Shard } from '../schemas/manifest.ts';
import { PARQUET_OPTIONS, type Shards } from '../store/shards.ts';
import { quotePath, quoteText } from '../store/sql.ts';
import { SHARD_SIZE } from './stage.ts';

/** Cuts a query's rows into shards. A problem's rows come together, at the place of its first one. */
export async function writeShards(shards: Shards, query: string, byProblem: boolean): Promise<Shard[]> {
  const whole = shards.store.draft('parquet');
  const folder = shards.store.draft('parts');
  const numbered = `(select *, file_row_number as _row from read_parquet(${quotePath(whole)}, hive_partitioning = false))`;
  const first = byProblem ? 'min(_row) over (partition by origin, problem_id)' : '_row';
  const parts = `select *, (rank() over (order by _first) - 1) // ${SHARD_SIZE} as _part from (select *, ${first} as _first from ${numbered})`;
  try {
    const count = await shards.database.session(async (session) => {
      if ((await session.run(`copy (${query}) to ${quoteText(whole)} (${PARQUET_OPTIONS})`)) === 0) return 0;
      return session.run(
        `copy (${parts}) to ${quoteText(folder)} (${PARQUET_OPTIONS}, partition_by (_part))`,
      );
    });
    const numberOf = (name: string): number => Number(name.split('=')[1]);
    const written: Shard[] = [];
    for (const name of count === 0 ? [] : readdirSync(folder).sort((a, b) => numberOf(a) - numberOf(b))) {
      const files = `read_parquet(${quotePath(join(folder, name))} || '/*', hive_partitioning = false)`;
      written.push(
        ...(await shards.write(`select * exclude (_row, _first) from ${files} order by _first, _row`)),
      );
    }
    return written;
  } finally {
    for (const path of [whole, folder]) rmSync(path, { recursive: true, force: true });
  }
}
