import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from '../schemas/errors.ts';

/** Finds out before a run, and without making it, whether a folder could be written to. */
export function assertWritable(folder: string): void {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  if (!statSync(existing).isDirectory())
    throw new UsageError(`${existing} is a file, not a folder. Choose another path.`);
  try {
    accessSync(existing, constants.W_OK);
  } catch {
    throw new UsageError(`Cannot write to ${existing}. Choose another path, or change its permissions.`);
  }
}

export function assertReportPath(path: string): void {
  if (!/\.html?$/i.test(path)) throw new UsageError(`${path} is no .html file. Give the name of one.`);
  assertWritable(dirname(path));
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${path} is a folder. Give the name of a file.`);
}
