import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync, readdirSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { readRecord, writeAtomically } from '../../schemas/atomic-file.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';

export function modelCache(): string {
  const { ROLLMILL_CACHE, XDG_CACHE_HOME } = process.env;
  return join(ROLLMILL_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'rollmill'), 'models');
}

/** A model's files, on the hub or in a folder. */
export interface Repository {
  files: string[];
  /** Gives a file's path on this machine, downloading it if need be. */
  fetch(file: string): Promise<string>;
}

export const folderRepository = (folder: string): Repository => ({
  files: readdirSync(folder),
  fetch: async (file) => join(folder, file),
});

export const isHubName = (name: string): boolean => /^\w[\w.-]*\/\w[\w.-]*$/.test(name);

export interface Watcher {
  stopped: AbortSignal;
  notify(message: string): void;
}

const listingSchema = z.object({
  sha: z.string().regex(/^\w+$/),
  siblings: z.array(z.object({ rfilename: z.string() })),
});

async function get(path: string, name: string, signal: AbortSignal): Promise<Response> {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const hub = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '');
  const headers: Record<string, string> = HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {};
  const response = await fetch(`${hub}/${path}`, { headers, signal }).catch((error: Error) => {
    signal.throwIfAborted();
    throw new UsageError(
      `Cannot reach ${hub} for "${name}": ${messageOf(error.cause ?? error)}. Give a path instead.`,
    );
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new UsageError(
    `There is no file "${name}", and ${hub} answered ${response.status} for it. Check the name; a gated model needs HF_TOKEN.`,
  );
}

/** A revision is looked up once and then stays as it is, so later runs need no network and keep their replies. */
export async function hubRepository(name: string, revision: string, watcher: Watcher): Promise<Repository> {
  const folder = join(modelCache(), name.replace('/', '--'));
  const listingPath = join(folder, `${encodeURIComponent(revision)}.json`);
  let listing = listingSchema.safeParse(readRecord(listingPath)).data;
  if (!listing) {
    const response = await get(
      `api/models/${name}/revision/${encodeURIComponent(revision)}`,
      name,
      watcher.stopped,
    );
    listing = listingSchema.safeParse(await response.json().catch(() => null)).data;
    if (!listing) throw new UsageError(`The hub sent no list of files for "${name}". Check HF_ENDPOINT.`);
    writeAtomically(listingPath, JSON.stringify(listing));
  }
  const { sha, siblings } = listing;

  async function download(file: string): Promise<string> {
    const path = join(folder, sha, file.replace(/[\\/]/g, '--'));
    if (existsSync(path)) return path;
    const response = await get(`${name}/resolve/${sha}/${encodeURI(file)}`, name, watcher.stopped);
    const megabytes = Math.round(Number(response.headers.get('content-length')) / 1e6);
    if (megabytes >= 10) watcher.notify(`Downloading ${name}/${file} (${megabytes} MB) to ${modelCache()}`);
    const draft = `${path}.${randomUUID()}.tmp`;
    await mkdir(dirname(path), { recursive: true });
    try {
      await pipeline(response.body ?? [], createWriteStream(draft, { flush: true }));
      await rename(draft, path);
      return path;
    } catch (error) {
      await rm(draft, { force: true });
      watcher.stopped.throwIfAborted();
      throw new UsageError(`The download of ${name}/${file} broke off: ${messageOf(error)}. Try again.`);
    }
  }

  return { files: siblings.map((sibling) => sibling.rfilename), fetch: download };
}
