import { existsSync, statSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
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

/** What Hugging Face's tools write beside the data. */
const METADATA = /^(?:dataset_infos?|dataset_dict|state)\.json$/;

function kindOf(path: string): 'folder' | 'file' | undefined {
  if (!existsSync(path)) return undefined;
  return statSync(path).isDirectory() ? 'folder' : 'file';
}

async function filesIn(path: string): Promise<string[]> {
  const kind = kindOf(path);
  if (kind === 'file') return [path];
  // Folders that exist are taken as written, so the brackets in "runs [1]/*.csv" are no pattern.
  let base = path;
  while (kindOf(base) !== 'folder' && base !== dirname(base)) base = dirname(base);
  const pattern = kind ? '**/*' : relative(base, path).replaceAll(sep, '/');
  const matches = await glob(pattern, { cwd: base, absolute: true });
  const files = matches.filter((match) => ENDING.test(match) && !METADATA.test(basename(match)));
  if (files.length > 0) return files.sort().map((file) => resolve(file));
  throw new UsageError(
    kind || /[*?{]/.test(pattern)
      ? `There is no data in ${path}. Give files that end in ${ENDINGS}.`
      : `There is no file ${path}. Check the path.`,
  );
}

/** The data files that paths, folders and globs name, in a fixed order. */
export async function findFiles(patterns: readonly string[], folder: string): Promise<DataFile[]> {
  const paths = new Set<string>();
  for (const pattern of patterns) {
    for (const file of await filesIn(resolve(folder, pattern))) paths.add(file);
  }
  return [...paths].map((path) => dataFile(path, folder));
}

/** The files that a command's argument names, where `-` is standard input. */
export const filesOrInput = async (path: string): Promise<DataFile[]> =>
  path === '-' ? [STANDARD_INPUT] : findFiles([path], '.');
