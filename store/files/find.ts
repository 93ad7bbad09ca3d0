import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { UsageError } from '../../schemas/errors.ts';

const FORMATS = {
  jsonl: 'json',
  ndjson: 'json',
  json: 'json',
  csv: 'table',
  tsv: 'table',
  parquet: 'parquet',
} as const;
const ENDING = new RegExp(`\\.(${Object.keys(FORMATS).join('|')})(?:\\.gz)?$`, 'i');
const ENDINGS = '.jsonl, .json, .csv, .tsv or .parquet, with or without .gz';

export interface DataFile {
  /** Absolute, or `-` for standard input. */
  path: string;
  /** For messages: the path as the user would write it. */
  name: string;
  format: (typeof FORMATS)[keyof typeof FORMATS];
}

export const STANDARD_INPUT: DataFile = { path: '-', name: 'standard input', format: 'json' };

function dataFile(path: string, folder: string): DataFile {
  const name = relative(folder, path).startsWith('..') ? path : relative(folder, path);
  const ending = ENDING.exec(path)?.[1]?.toLowerCase();
  if (!ending) throw new UsageError(`Cannot tell the format of ${name}. Save it as ${ENDINGS}.`);
  return { path, name, format: FORMATS[ending as keyof typeof FORMATS] };
}

/** The data files that paths, folders and globs name, in a fixed order. */
export async function findFiles(patterns: readonly string[], folder: string): Promise<DataFile[]> {
  const paths = new Set<string>();
  for (const pattern of patterns) {
    const path = resolve(folder, pattern);
    const found = statSync(path, { throwIfNoEntry: false });
    if (found && !found.isDirectory()) {
      paths.add(path);
      continue;
    }
    const matches = await glob(found ? '**/*' : pattern, { cwd: found ? path : folder, absolute: true });
    const files = matches.filter((match) => ENDING.test(match)).sort();
    if (files.length === 0) {
      const isPlain = !found && !/[*?{[]/.test(pattern);
      throw new UsageError(
        isPlain ? `There is no file ${path}. Check the path.` : `No file in ${path} ends in ${ENDINGS}.`,
      );
    }
    for (const file of files) paths.add(resolve(file));
  }
  return [...paths].map((path) => dataFile(path, folder));
}
