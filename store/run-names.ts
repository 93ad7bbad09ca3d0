import { UsageError } from '../schemas/errors.ts';
import { isWhole, type Manifest } from '../schemas/manifest.ts';
import { unknownName } from '../schemas/names.ts';
import { lastRun, noRunsYet, type RunFilter, readRun, runIds, runsBackwards } from './runs.ts';
import type { Store } from './store.ts';
import { allTags, findTag } from './tags.ts';

export const isGood = (run: Manifest): boolean => run.status === 'complete' && isWhole(run);

/** The finished run of the same pipeline before this one. The tries that were cut short are passed over. */
export const previousRun = (store: Store, { pipeline, id }: Manifest): Manifest | undefined =>
  lastRun(store, { pipeline, before: id }, isWhole);

/** The run that a name stands for, if there is one. `previous` and `last-good` are looked for `before` a run, if given. */
export function findRun(store: Store, name: string, { pipeline, before }: RunFilter): Manifest | undefined {
  if (runIds(store).includes(name)) return readRun(store, name);
  const latest = lastRun(store, { pipeline });
  if (!latest || name === 'latest') return latest;
  if (name === 'previous') return previousRun(store, { ...latest, id: before ?? latest.id });
  if (name === 'last-good') return lastRun(store, { pipeline: latest.pipeline, before }, isGood);
  const tag = findTag(store, latest.pipeline, name);
  return tag && readRun(store, tag.run);
}

function noSuchRun(store: Store, name: string, { pipeline }: RunFilter): UsageError {
  const latest = lastRun(store, { pipeline });
  if (!latest) {
    const known = [...new Set([...runsBackwards(store)].map((run) => run.pipeline))];
    return pipeline && known.length > 0
      ? new UsageError(`--pipeline: ${unknownName('pipeline', pipeline, known)}`)
      : noRunsYet(store);
  }
  const where = `of "${latest.pipeline}" in ${store.root}`;
  if (name === 'previous') return new UsageError(`There is no earlier finished run ${where}.`);
  if (name === 'last-good')
    return new UsageError(`There is no run ${where} that was complete and passed its gates.`);
  const elsewhere = allTags(store).find(({ tag }) => tag === name);
  const remedy = elsewhere
    ? `The pipeline "${elsewhere.pipeline}" has that tag: name it with --pipeline.`
    : 'Give an id, a tag, "latest", "previous" or "last-good". "rollmill runs" lists them.';
  return new UsageError(`There is no run "${name}" ${where}. ${remedy}`);
}

/** Takes an id, a tag, `latest`, `previous` or `last-good`. The pipeline is by default that of the store's latest run. */
export function namedRun(store: Store, name: string, filter: RunFilter = {}): Manifest {
  const run = findRun(store, name, filter);
  if (!run) throw noSuchRun(store, name, filter);
  return run;
}

/** The same, or `all`, oldest first. An empty store has no latest run, and gives none. */
export function namedRuns(store: Store, name: string, { pipeline }: RunFilter = {}): Manifest[] {
  if (runIds(store).length === 0 && (name === 'latest' || name === 'all')) return [];
  if (name !== 'all') return [namedRun(store, name, { pipeline })];
  const runs = [...runsBackwards(store, { pipeline })].reverse();
  if (runs.length === 0) throw noSuchRun(store, name, { pipeline });
  return runs;
}
