import { existsSync, readdirSync } from 'node:fs';
import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import { UsageError } from '../schemas/errors.ts';
import type { Manifest } from '../schemas/manifest.ts';
import type { Store } from './store.ts';

/** Oldest first: ids sort by time. */
function runIds(store: Store): string[] {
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

export function saveRun(store: Store, manifest: Manifest): void {
  const flush = manifest.status !== 'running';
  writeAtomically(store.path('runs', `${manifest.id}.json`), `${JSON.stringify(manifest)}\n`, { flush });
}

/** `run` is an id, `latest` or `all`. An empty store has no latest run, and gives none. */
export function readRuns(store: Store, run: string): Manifest[] {
  const ids = runIds(store);
  const chosen = run === 'all' ? ids : run === 'latest' ? ids.slice(-1) : ids.filter((id) => id === run);
  if (chosen.length === 0 && run !== 'all' && run !== 'latest') {
    throw new UsageError(`There is no run "${run}" in ${store.root}. "rollmill runs" lists them.`);
  }
  return chosen.flatMap((id) => {
    const manifest = readRecord<Manifest>(store.path('runs', `${id}.json`));
    if (manifest?.status === 'running' && !(id === ids.at(-1) && store.isBusy())) manifest.status = 'killed';
    return manifest ?? [];
  });
}

export function noRunsYet(store: Store): UsageError {
  return new UsageError(
    `There are no runs in ${store.root}. Try "rollmill run quickstart", or give --store.`,
  );
}
