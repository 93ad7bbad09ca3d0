import { UsageError } from '../schemas/errors.ts';
import { type Manifest, type RunTotals, totalsOf } from '../schemas/manifest.ts';
import { namedRun, namedRuns } from '../store/run-names.ts';
import { Store } from '../store/store.ts';
import { allTags, findTag, removeTag, saveTag, type Tag } from '../store/tags.ts';
import type { QueryOptions } from './query.ts';

export type ListedRun = Manifest & RunTotals & { tags: string[] };

/** Every run in the store or of one pipeline, oldest first. */
export function listRuns(options: Omit<QueryOptions, 'run'> = {}): ListedRun[] {
  const store = new Store(options.store);
  const tags = allTags(store);
  return namedRuns(store, 'all', options).map((run) => ({
    ...run,
    ...totalsOf(run),
    tags: tags.flatMap((tag) => (tag.run === run.id ? tag.tag : [])).sort(),
  }));
}

/** Names a run, by default the latest. The name moves from any other run of that pipeline. */
export function tag(name: string, options: QueryOptions = {}): Tag {
  const store = new Store(options.store);
  const { id, pipeline } = namedRun(store, options.run ?? 'latest', options);
  const made = { pipeline, tag: name, run: id };
  saveTag(store, made);
  return made;
}

export function untag(name: string, options: Omit<QueryOptions, 'run'> = {}): Tag {
  const store = new Store(options.store);
  const { pipeline } = namedRun(store, 'latest', options);
  const found = findTag(store, pipeline, name);
  if (!found)
    throw new UsageError(`The pipeline "${pipeline}" has no tag "${name}". "rollmill runs" lists them.`);
  removeTag(store, found);
  return found;
}
