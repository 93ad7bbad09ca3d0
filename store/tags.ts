import { existsSync, readdirSync, rmSync } from 'node:fs';
import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import { UsageError } from '../schemas/errors.ts';
import { contentId } from '../schemas/hash.ts';
import type { Store } from './store.ts';

/** A name for one run of one pipeline. Each is a file of its own, so setting one needs no lock. */
export interface Tag {
  pipeline: string;
  tag: string;
  run: string;
}

const RESERVED = /^(?:latest|previous|last-good|all|\d{8}-\d{6}-\d{3})$/;

const tagPath = (store: Store, pipeline: string, tag: string): string =>
  store.path('tags', `${contentId([pipeline, tag])}.json`);

export function checkTag(tag: string): void {
  if (RESERVED.test(tag)) throw new UsageError(`"${tag}" already names a run. Choose another tag.`);
  if (!/^\w[\w.+/-]{0,99}$/.test(tag))
    throw new UsageError(
      'A tag is up to 100 letters, digits and "_.+/-", and starts with a letter or digit.',
    );
}

export function saveTag(store: Store, tag: Tag): void {
  checkTag(tag.tag);
  writeAtomically(tagPath(store, tag.pipeline, tag.tag), JSON.stringify(tag), { flush: true });
}

export function removeTag(store: Store, { pipeline, tag }: Tag): void {
  rmSync(tagPath(store, pipeline, tag));
}

export const findTag = (store: Store, pipeline: string, tag: string): Tag | undefined =>
  readRecord<Tag>(tagPath(store, pipeline, tag));

export function allTags(store: Store): Tag[] {
  const names = existsSync(store.path('tags')) ? readdirSync(store.path('tags')) : [];
  return names.flatMap((name) => (name.endsWith('.json') && readRecord<Tag>(store.path('tags', name))) || []);
}
