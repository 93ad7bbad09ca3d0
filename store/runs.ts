import { existsSync, readdirSync } from 'node:fs';
import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import { UsageError } from '../schemas/errors.ts';
import { type Manifest, totalsOf } from '../schemas/manifest.ts';
import type { Store } from './store.ts';

/** Oldest first: ids sort by time. */
export function runIds(store: Store): string[] {
  const folder = store.path('runs');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => /^([\d-]+)\.json$/.exec(name)?.[1] ?? []).sort();
}

/** The time in UTC, as in 20270102-185217-042. It sorts last even if the clock was set back. */
export function newRunId(store: Store): string {
  const last = runIds(store).at(-1)?.replaceAll('-', '') ?? '0';
  const now = new Date().toISOString().replace(/\D/g, '');
  const digits = now > last ? now : String(BigInt(last) + 1n);
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${digits.slice(14)}`;
}

export const runPath = (store: Store, id: string): string => store.path('runs', `${id}.json`);

/** The totals are for the `runs` view. */
export function saveRun(store: Store, manifest: Manifest): void {
  const text = `${JSON.stringify({ ...manifest, ...totalsOf(manifest) })}\n`;
  writeAtomically(runPath(store, manifest.id), text, { flush: manifest.status !== 'running' });
}

/** The one run that can still be going on. */
export const liveRun = (store: Store): string | undefined =>
  store.isBusy() ? runIds(store).at(-1) : undefined;

export function readRun(store: Store, id: string): Manifest | undefined {
  const manifest = readRecord<Manifest>(runPath(store, id));
  if (manifest?.status === 'running' && id !== liveRun(store)) manifest.status = 'killed';
  return manifest;
}

export interface RunFilter {
  pipeline?: string;
  /** Only runs that started before the one with this id. */
  before?: string;
}

/** Newest first. Each is read only when it is asked for, so a long history costs nothing. */
export function* runsBackwards(store: Store, { pipeline, before }: RunFilter = {}): Generator<Manifest> {
  for (const id of runIds(store).reverse()) {
    const run = before === undefined || id < before ? readRun(store, id) : undefined;
    if (run && (pipeline === undefined || run.pipeline === pipeline)) yield run;
  }
}

export function lastRun(
  store: Store,
  filter: RunFilter,
  wanted: (run: Manifest) => boolean = () => true,
): Manifest | undefined {
  for (const run of runsBackwards(store, filter)) if (wanted(run)) return run;
  return undefined;
}

/** Empty views would pass for a run that found nothing. */
export function assertHasRows({ id, freed }: Manifest): void {
  if (freed)
    throw new UsageError(`gc has freed the rows of run ${id}. The view "metrics" still has its means.`);
}

export function noRunsYet(store: Store): UsageError {
  return new UsageError(
    `There are no runs in ${store.root}. Try "rollmill run quickstart", or give --store.`,
  );
}
