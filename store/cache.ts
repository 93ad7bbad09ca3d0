import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import type { Shard } from '../schemas/manifest.ts';
import type { Replies, Tally } from '../schemas/tally.ts';
import { isPresent } from './shards.ts';
import type { Store } from './store.ts';

/** What one unit of work made. */
export interface Built<Detail = unknown> {
  shards: Shard[];
  /** The rows that were set aside, with their reasons. */
  rejects?: Shard[];
  tally: Tally;
  /** The worst kind of failure among its rows. A passing one is tried again by the next run. */
  failures?: 'passing' | 'lasting';
  replies?: Replies;
  /** The run stopped midway. These rows can be queried, but are not cached. */
  partial?: boolean;
  /** Whatever else the stage must know when it finds this in the cache. */
  detail?: Detail;
}

const pointerPath = (store: Store, key: string): string => store.path('keys', `${key}.json`);

/** What a key last built, if all of its files are still there. */
export function findBuilt<Detail>(store: Store, key: string): Built<Detail> | undefined {
  const built = readRecord<Built<Detail>>(pointerPath(store, key));
  const files = built ? [...built.shards, ...(built.rejects ?? [])] : [];
  return files.every((shard) => isPresent(store, shard)) ? built : undefined;
}

export function saveBuilt(store: Store, key: string, built: Built): void {
  writeAtomically(pointerPath(store, key), JSON.stringify(built));
}
