import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';

export const inProject = (...parts) => resolve(import.meta.dirname, '../..', ...parts);

export const CACHE = resolve(process.env.ROLLMILL_BENCH_CACHE || inProject('.cache/bench'));

/** Lends an empty folder. It is not under the system's temporary folder, which is often held in memory. */
export async function withFolder(use) {
  await mkdir(CACHE, { recursive: true });
  const folder = await mkdtemp(join(CACHE, 'scratch-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}
