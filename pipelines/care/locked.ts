import { existsSync, readdirSync } from 'node:fs';
import { UsageError } from '../../schemas/errors.ts';
import { Store } from '../../store/store.ts';

export interface CareOptions {
  /** The store's folder. By default, `.rollmill` in the working folder. */
  store?: string;
  onMessage?(message: string): void;
}

/** Works on a store that exists, once no run is writing to it. */
export async function withLockedStore<Result>(
  options: CareOptions,
  work: (store: Store) => Result | Promise<Result>,
): Promise<Result> {
  const store = new Store(options.store);
  if (!existsSync(store.path('store.json')))
    throw new UsageError(`There is no store at ${store.root}. Give --store its folder.`);
  const release = await store.acquire(new AbortController().signal, options.onMessage);
  try {
    return await work(store);
  } finally {
    release();
  }
}

export const filesIn = (store: Store, folder: string): string[] =>
  existsSync(store.path(folder)) ? readdirSync(store.path(folder)) : [];
