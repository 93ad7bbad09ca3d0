import { mkdirSync, renameSync } from 'node:fs';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import { checkJournal } from '../../models/journal/upkeep.ts';
import { readRecord } from '../../schemas/atomic-file.ts';
import { fileHash } from '../../schemas/file-hash.ts';
import { shardsOf } from '../../schemas/manifest.ts';
import { readBuilt } from '../../store/cache.ts';
import { runIds, runPath, runsBackwards } from '../../store/runs.ts';
import { isPresent } from '../../store/shards.ts';
import type { Store } from '../../store/store.ts';
import { type CareOptions, filesIn, withLockedStore } from './locked.ts';

const FILES_AT_ONCE = 8;
const ASIDE = 'damaged';

export interface Damage {
  /** Its path in the store. */
  file: string;
  problem: string;
  /** The runs whose rows it held, newest first. */
  runs: string[];
}

export interface Verified {
  shards: number;
  calls: number;
  runs: number;
  damage: Damage[];
}

async function verifyStore(store: Store): Promise<Verified> {
  const damage = new Map<string, Damage>();
  function setAside(folder: string, name: string, problem: string): void {
    mkdirSync(store.path(ASIDE), { recursive: true });
    renameSync(store.path(folder, name), store.path(ASIDE, name));
    damage.set(name, { file: `${folder}/${name}`, problem, runs: [] });
  }

  const shards = filesIn(store, 'shards').filter((name) => name.endsWith('.parquet'));
  await pLimit(FILES_AT_ONCE).map(shards, async (name) => {
    if ((await fileHash(store.path('shards', name))) !== basename(name, '.parquet'))
      setAside('shards', name, 'its content has changed');
  });
  for (const name of filesIn(store, 'keys')) {
    if (name.endsWith('.json') && !readBuilt(store, basename(name, '.json')))
      setAside('keys', name, 'it cannot be read');
  }
  for (const id of runIds(store))
    if (!readRecord(runPath(store, id))) setAside('runs', `${id}.json`, 'it cannot be read');

  let runs = 0;
  for (const run of runsBackwards(store)) {
    runs++;
    for (const shard of shardsOf(run.stages).filter((listed) => !isPresent(store, listed))) {
      const name = `${shard.file}.parquet`;
      const entry = damage.get(name) ?? { file: `shards/${name}`, problem: 'it is missing', runs: [] };
      damage.set(name, { ...entry, runs: [...new Set([...entry.runs, run.id])] });
    }
  }
  const journal = checkJournal(store.path('journal'), store.path(ASIDE));
  const ofJournal = journal.damage.map(({ file, problem }) => ({
    file: `journal/${file}`,
    problem,
    runs: [],
  }));
  return { shards: shards.length, calls: journal.calls, runs, damage: [...damage.values(), ...ofJournal] };
}

/** Checks every shard, journal line and record. What is damaged moves to `damaged/`, so that the next run rebuilds it. */
export const verify = (options: CareOptions = {}): Promise<Verified> => withLockedStore(options, verifyStore);
