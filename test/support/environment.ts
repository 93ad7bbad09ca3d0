import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { type TestContext, vi } from 'vitest';

/** The size that an issue names under `npm run test:full`, and a small one otherwise. */
export const size = (quick: number, full: number) =>
  process.env.ROLLMILL_TEST_SIZE === 'full' ? full : quick;

/** Skips a test whose outside program or data is missing. In CI that is a failure. */
export function need<T>(context: TestContext, found: T | undefined, what: string): T {
  if (found) return found;
  if (process.env.ROLLMILL_REQUIRE_ALL) throw new Error(`This test needs ${what}, which CI must provide.`);
  return context.skip(`needs ${what}`);
}

export function program(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

export function referenceFile(context: TestContext, name: string) {
  const folder = process.env.ROLLMILL_REFERENCE_DATA;
  const path = folder && resolve(folder, name);
  return need(context, path && existsSync(path) ? path : undefined, `${name} in ROLLMILL_REFERENCE_DATA`);
}

export const parseLines = (text: string) =>
  text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));

export const readLines = (path: string) => parseLines(readFileSync(path, 'utf8'));

export const until = (condition: () => unknown) =>
  vi.waitUntil(condition, { timeout: size(120_000, 1_200_000), interval: 5 });
