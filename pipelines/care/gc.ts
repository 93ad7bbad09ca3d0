import { rmSync, statSync } from 'node:fs';
import { dropIndexes, scan, segmentsIn } from '../../models/journal/upkeep.ts';
import { UsageError } from '../../schemas/errors.ts';
import { groupBy } from '../../schemas/lists.ts';
import { isFinished, isWhole, type Manifest, shardsOf } from '../../schemas/manifest.ts';
import type { Replies } from '../../schemas/tally.ts';
import { KeyLog, readBuilt } from '../../store/cache.ts';
import { isGood } from '../../store/run-names.ts';
import { runsBackwards, saveRun } from '../../store/runs.ts';
import type { Store } from '../../store/store.ts';
import { allTags } from '../../store/tags.ts';
import { type CareOptions, filesIn, withLockedStore } from './locked.ts';

const DEFAULT_KEEP = 7;

export interface GcOptions extends CareOptions {
  /** How many of each pipeline's latest runs keep their rows. Tagged runs and the last good one always do. */
  keep?: number;
  /** Also drops the paid replies of freed runs, unless a kept run may use them. */
  replies?: boolean;
  /** Only counts. */
  dryRun?: boolean;
}

export interface Collected {
  /** The runs that keep their rows, and those that this call freed. */
  kept: string[];
  freed: string[];
  shards: number;
  replies: number;
  bytes: number;
}

function runsToKeep(store: Store, runs: Manifest[], keep: number): Set<Manifest> {
  const tagged = new Set(allTags(store).map((tag) => tag.run));
  const kept = [...groupBy(runs, (run) => run.pipeline).values()].flatMap((own) => [
    ...own.slice(0, keep),
    // Trials with --limit and tries that were cut short must not push out the last real build.
    ...[own.find(isWhole), own.find(isGood)].filter((run) => run !== undefined),
  ]);
  return new Set([...kept, ...runs.filter(({ id }) => tagged.has(id))].filter((run) => !run.freed));
}

/** The runs whose replies stay whatever their age: those kept, and the tries that an unfinished one goes on from. */
function payingRuns(runs: Manifest[], kept: Set<Manifest>): Set<string> {
  const open = new Set([...kept].filter((run) => !isFinished(run)).map(({ id }) => id));
  for (const run of runs) if (open.has(run.id) && run.resumes) open.add(run.resumes.run);
  return new Set([...open, ...[...kept].map(({ id }) => id)]);
}

/** A unit that was cut short or damaged has no record, and then only its stage knows which earlier replies it took. */
function repliesUsedBy(store: Store, run: Manifest): Replies[] {
  const units = new KeyLog(store, run.id).read().map((key) => readBuilt(store, key));
  const isAllKnown = isFinished(run) && !units.includes(undefined);
  return [
    ...units.flatMap((unit) => unit?.replies ?? []),
    ...(isAllKnown ? [] : run.stages.map(({ reused }) => reused)),
  ].filter(({ count }) => count > 0);
}

/** A unit knows only the times of its oldest and newest replies, so every segment between them stays. */
function spareSegments(store: Store, runs: Manifest[], kept: Set<Manifest>): Map<string, number> {
  const paying = payingRuns(runs, kept);
  const spare = new Set(runs.map(({ id }) => id).filter((id) => !paying.has(id)));
  const used = [...kept].flatMap((run) => repliesUsedBy(store, run));
  const segments = new Map<string, number>();
  for (const name of segmentsIn(store.path('journal'))) {
    if (!spare.has(name.split('.')[0] ?? '')) continue;
    const { oldest, newest, whole } = scan(store.path('journal'), name);
    if (!used.some((replies) => replies.oldest <= newest && oldest <= replies.newest))
      segments.set(name, whole.length);
  }
  return segments;
}

function collect(
  store: Store,
  { keep = DEFAULT_KEEP, replies = false, dryRun = false }: GcOptions,
): Collected {
  const runs = [...runsBackwards(store)];
  const kept = runsToKeep(store, runs, keep);
  const freed = runs.filter((run) => !run.freed && !kept.has(run));
  const keys = new Set([...kept].flatMap(({ id }) => new KeyLog(store, id).read()));
  const units = [...keys].flatMap((key) => readBuilt(store, key) ?? []);
  const needed = new Set(
    shardsOf([...units, ...[...kept].flatMap((run) => run.stages)]).map(({ file }) => file),
  );
  const others = (folder: string, wanted: Set<string>): string[] =>
    filesIn(store, folder).flatMap((name) =>
      wanted.has(name.split('.')[0] ?? '') ? [] : store.path(folder, name),
    );
  const shards = others('shards', needed);
  const segments = replies ? spareSegments(store, runs, kept) : new Map<string, number>();
  const files = [
    ...others('keys', keys),
    ...shards,
    ...[...segments.keys()].map((name) => store.path('journal', name)),
  ];
  const bytes = files.reduce((sum, path) => sum + statSync(path).size, 0);

  if (!dryRun) {
    // Files go first: on a full disk, that makes the room to rewrite the manifests.
    if (segments.size > 0) dropIndexes(store.path('journal'));
    for (const path of files) rmSync(path);
    for (const run of freed) {
      saveRun(store, {
        ...run,
        freed: true,
        stages: run.stages.map((stage) => ({ ...stage, shards: [], rejects: [] })),
      });
      new KeyLog(store, run.id).remove();
    }
  }
  const ids = (list: Iterable<Manifest>): string[] => [...list].map(({ id }) => id).sort();
  const dropped = [...segments.values()].reduce((sum, count) => sum + count, 0);
  return { kept: ids(kept), freed: ids(freed), shards: shards.length, replies: dropped, bytes };
}

/** Frees the rows of old runs. Their settings, counts and means stay, and so do all replies unless `replies` is set. */
export async function gc(options: GcOptions = {}): Promise<Collected> {
  const { keep = DEFAULT_KEEP } = options;
  if (!(Number.isSafeInteger(keep) && keep > 0))
    throw new UsageError('--keep takes a whole number, 1 or more.');
  return withLockedStore(options, (store) => collect(store, options));
}
