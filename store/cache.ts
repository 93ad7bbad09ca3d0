import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import { type Shard, shardsOf } from '../schemas/manifest.ts';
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

/** A checksum goes with it, since a count or a cursor that has changed on disk would still be JSON. */
type Pointer<Detail> = Built<Detail> & { checksum: number };

const checksumOf = (built: Built): number => crc32(JSON.stringify(built));

export function readBuilt<Detail>(store: Store, key: string): Built<Detail> | undefined {
  const { checksum, ...built } =
    readRecord<Pointer<Detail>>(pointerPath(store, key)) ?? ({} as Pointer<Detail>);
  return checksum === checksumOf(built) ? built : undefined;
}

/** What a key last built, if all of its files are still there. */
export function findBuilt<Detail>(store: Store, key: string): Built<Detail> | undefined {
  const built = readBuilt<Detail>(store, key);
  return built && shardsOf([built]).every((shard) => isPresent(store, shard)) ? built : undefined;
}

export function saveBuilt(store: Store, key: string, built: Built): void {
  writeAtomically(pointerPath(store, key), JSON.stringify({ ...built, checksum: checksumOf(built) }));
}

/** The keys that a run used. Some of their shards are steps on the way, which its manifest does not list. */
export class KeyLog {
  private readonly path: string;

  constructor(store: Store, run: string) {
    this.path = store.path('runs', `${run}.keys`);
  }

  add(keys: string[]): void {
    if (keys.length > 0) appendFileSync(this.path, `${keys.join('\n')}\n`);
  }

  read(): string[] {
    return existsSync(this.path) ? readFileSync(this.path, 'utf8').split('\n').filter(Boolean) : [];
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }
}
