import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readRecord, writeAtomically } from '../../schemas/atomic-file.ts';
import { settingError, UsageError } from '../../schemas/errors.ts';
import { fileHash } from '../../schemas/file-hash.ts';
import { contentHash } from '../../schemas/hash.ts';
import type { LocalSettings } from '../../schemas/model.ts';
import { unknownName } from '../../schemas/names.ts';
import { convertToGguf, readConfig } from './convert.ts';
import { hubRepository, modelCache, type Repository, type Watcher } from './hub.ts';

export interface Weights {
  /** A GGUF file, or the first part of one. */
  path: string;
  /** The file to score texts with. llama.cpp rounds activations to the weights' type, so the widest is best. */
  widest(): Promise<string>;
  hash: string;
}

const PART = /-\d{5}-of-(\d{5})\.gguf$/;

/** Weights run to gigabytes, so a file is read again only when it has been touched. */
async function hashOf(paths: string[]): Promise<string> {
  const hashes: string[] = [];
  for (const path of paths) {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    const memo = join(modelCache(), 'hashes', `${contentHash([path, ino, size, mtimeMs, ctimeMs])}.json`);
    const known = readRecord<string>(memo);
    hashes.push(known ?? (await fileHash(path)));
    if (!known) writeAtomically(memo, JSON.stringify(hashes.at(-1)));
  }
  return contentHash(hashes);
}

async function fetchAll(repository: Repository, files: string[]): Promise<string[]> {
  const paths: string[] = [];
  for (const file of files.toSorted()) paths.push(await repository.fetch(file));
  return paths;
}

async function ggufWeights(repository: Repository, wanted: string | undefined): Promise<Weights> {
  const all = repository.files.filter((file) => file.endsWith('.gguf'));
  const firsts = all.filter((file) => !PART.test(file) || file.includes('-00001-of-'));
  const file = wanted ?? (firsts.length === 1 ? firsts[0] : undefined);
  if (!file) throw new UsageError(`It has several GGUF files. Set "file" to one of: ${firsts.join(', ')}.`);
  if (!firsts.includes(file)) throw new UsageError(unknownName('GGUF file', file, firsts));
  const parts = await fetchAll(
    repository,
    all.filter((other) => other.replace(PART, '') === file.replace(PART, '')),
  );
  const path = parts[0] as string;
  return { path, widest: async () => path, hash: await hashOf(parts) };
}

async function convertedWeights(repository: Repository, watcher: Watcher): Promise<Weights> {
  const { files, fetch } = repository;
  const tensorFiles = files.filter((file) => /^model[^/]*\.safetensors$/.test(file));
  const templateFile = files.includes('chat_template.jinja')
    ? 'chat_template.jinja'
    : 'tokenizer_config.json';
  if (
    tensorFiles.length === 0 ||
    !['config.json', 'tokenizer.json', templateFile].every((file) => files.includes(file))
  ) {
    throw new UsageError('It holds neither a GGUF file nor safetensors with a config and a tokenizer.');
  }
  const config = await fetch('config.json');
  // An unsupported model is refused before its weights are downloaded.
  await readConfig(config);
  const tokenizer = await fetch('tokenizer.json');
  const template = await fetch(templateFile);
  const weights = await fetchAll(repository, tensorFiles);
  const hash = await hashOf([config, tokenizer, template, ...weights]);

  async function converted(widen: boolean): Promise<string> {
    const path = join(modelCache(), 'converted', widen ? 'f32' : '', `${hash}.gguf`);
    if (existsSync(path)) return path;
    watcher.notify(`Converting the weights to ${path}`);
    const draft = `${path}.${randomUUID()}.tmp`;
    mkdirSync(dirname(path), { recursive: true });
    try {
      await convertToGguf({ config, tokenizer, template, weights }, draft, widen);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    return path;
  }
  return { path: await converted(false), widest: () => converted(true), hash };
}

const folderRepository = (folder: string): Repository => ({
  files: readdirSync(folder),
  fetch: async (file) => join(folder, file),
});

/** Finds a model by path or hub name, and gives a GGUF file for it. */
export async function findWeights(
  settings: LocalSettings,
  folder: string,
  watcher: Watcher,
): Promise<Weights> {
  const { model, file, revision = 'main' } = settings;
  const path = resolve(folder, model);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return ggufWeights(folderRepository(dirname(path)), basename(path));
  if (!found && (!/^\w[\w.-]*\/\w[\w.-]*$/.test(model) || model.endsWith('.gguf'))) {
    throw settingError(
      ['model'],
      `There is no ${path}. Give a GGUF file, a folder, or a hub name such as ORG/NAME.`,
    );
  }
  const repository = found ? folderRepository(path) : await hubRepository(model, revision, watcher);
  const hasGguf = repository.files.some((name) => name.endsWith('.gguf'));
  return hasGguf || file ? ggufWeights(repository, file) : convertedWeights(repository, watcher);
}
