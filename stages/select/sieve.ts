import { randomUUID } from 'node:crypto';
import { quoteName } from '../../schemas/columns.ts';
import { addTally, countReason, emptyTally } from '../../schemas/tally.ts';
import type { Built } from '../../store/cache.ts';
import { sqlMistake } from '../../store/database.ts';
import type { ShardSet, Shards } from '../../store/shards.ts';
import { mapInOrder } from '../in-order.ts';
import { isAtLeast } from '../shape.ts';
import type { Shape, Slice, StageContext } from '../stage.ts';

const SHARDS_AT_ONCE = 3;

/** Lends a table that all sessions can see. */
export async function withTable<T>(
  shards: Shards,
  query: string,
  use: (table: string) => Promise<T>,
): Promise<T> {
  const table = quoteName(randomUUID());
  await shards.database
    .session((session) => session.run(`create table ${table} as ${query}`))
    .catch((error: unknown) => {
      throw sqlMistake(error);
    });
  try {
    return await use(table);
  } finally {
    await shards.database.session((session) => session.run(`drop table ${table}`));
  }
}

function placeSql({ kind }: Shape): string {
  if (isAtLeast(kind, 'rollouts')) return `'rollout ' || rollout_id`;
  return kind === 'problems' ? `'problem ' || problem_id` : `'row ' || (_row + 1) || ' of its shard'`;
}

/**
 * Parts one shard into kept and dropped rows. `judged` gives its rows with `_row`, `_reason` and `_detail`,
 * and runs just once, so that even a condition that uses `random()` puts each row on one side.
 */
export async function sieve(
  shards: Shards,
  input: Slice['input'],
  shape: Shape,
  judged?: string,
): Promise<Built> {
  if (!judged) return { shards: input.shards, tally: { ...emptyTally(), kept: input.shards[0].rows } };
  return withTable(shards, judged, async (table) => {
    const tally = emptyTally();
    const counts = await shards.read<{ reason: string | null; count: number }>(
      `select _reason as reason, count(*) as count from ${table} group by 1 order by 1`,
    );
    for (const { reason, count } of counts) {
      if (reason === null) tally.kept = count;
      else countReason(tally, { fate: 'dropped', reason, count, examples: [] });
    }
    const names = Object.keys(shape.columns).map(quoteName).join(', ');
    const reject = `_reason as reason, ${placeSql(shape)} as place, coalesce(_detail, '') as detail, struct_pack(${names}) as whole`;
    const write = async (rows: number, columns: string, test: string): Promise<Built['shards']> =>
      rows === 0 ? [] : shards.write(`select ${columns} from ${table} where _reason ${test} order by _row`);
    return {
      shards: await write(tally.kept, names, 'is null'),
      rejects: await write(tally.dropped, reject, 'is not null'),
      tally,
    };
  });
}

/** Works on each shard, a few at a time, and gives the results in order. */
export async function eachShard<Result>(
  sets: readonly ShardSet[],
  { stopped }: StageContext,
  work: (input: Slice['input'], index: number) => Promise<Result>,
): Promise<Result[]> {
  const inputs = sets.flatMap(({ shards, columns }) =>
    shards.map((shard): Slice['input'] => ({ shards: [shard], columns })),
  );
  const results: Result[] = [];
  for await (const result of mapInOrder(inputs.entries(), SHARDS_AT_ONCE, ([index, input]) =>
    work(input, index),
  )) {
    stopped.throwIfAborted();
    results.push(result);
  }
  return results;
}

export function joinBuilt(parts: readonly Built[]): Built {
  const tally = emptyTally();
  for (const part of parts) addTally(tally, part.tally);
  return {
    shards: parts.flatMap((part) => part.shards),
    rejects: parts.flatMap((part) => part.rejects ?? []),
    tally,
  };
}
