import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import { UsageError } from '../schemas/errors.ts';

export const DEFAULT_STORE = '.rollmill';
const FORMAT = 1;
const LOCK_POLL = 100;

/** The folder that holds shards, the journal and run manifests. */
export class Store {
  readonly root: string;

  constructor(folder: string = DEFAULT_STORE) {
    this.root = resolve(folder);
    if (statSync(this.root, { throwIfNoEntry: false })?.isFile()) {
      throw new UsageError(`The store ${this.root} is a file. Give --store a folder.`);
    }
    const format = readRecord<{ format: number }>(this.path('store.json'))?.format ?? FORMAT;
    if (format !== FORMAT) {
      throw new UsageError(
        `The store ${this.root} has format ${format}, and this rollmill reads ${FORMAT}. Upgrade rollmill.`,
      );
    }
  }

  path(...parts: string[]): string {
    return join(this.root, ...parts);
  }

  /** A new name for a file that is still being written. The next run clears any that a crash left. */
  draft(extension: string): string {
    return this.path('tmp', `${randomUUID()}.${extension}`);
  }

  /** Waits to be the store's only writer, and gives the function that lets go. */
  async acquire(signal: AbortSignal, notify?: (message: string) => void): Promise<() => void> {
    mkdirSync(this.root, { recursive: true });
    const names = readdirSync(this.root).filter((name) => name !== 'lost+found');
    // A run clears "tmp", which must never be someone else's.
    if (!names.includes('lock') && !names.includes('store.json') && names.includes('tmp')) {
      throw new UsageError(
        `${this.root} holds other files and is no rollmill store. Give --store a new folder.`,
      );
    }
    const fd = openSync(this.path('lock'), 'a+');
    try {
      for (let tries = 0; !tryLock(fd); tries++) {
        if (tries === 2) notify?.(`Waiting for another run on ${this.root} to end.`);
        await sleep(LOCK_POLL);
        signal.throwIfAborted();
      }
      rmSync(this.path('tmp'), { recursive: true, force: true });
      for (const folder of ['tmp', 'shards', 'runs']) mkdirSync(this.path(folder), { recursive: true });
      if (!existsSync(this.path('store.json'))) {
        if (names.length === 0) writeFileSync(this.path('.gitignore'), '*\n');
        writeAtomically(this.path('store.json'), `${JSON.stringify({ format: FORMAT })}\n`, { flush: true });
      }
    } catch (error) {
      closeSync(fd);
      throw error;
    }
    return () => {
      rmSync(this.path('tmp'), { recursive: true, force: true });
      closeSync(fd);
    };
  }

  /** Whether a run is writing to the store now. */
  isBusy(): boolean {
    if (!existsSync(this.path('lock'))) return false;
    const fd = openSync(this.path('lock'), 'r');
    try {
      return !tryLock(fd, { shared: true });
    } finally {
      closeSync(fd);
    }
  }
}
