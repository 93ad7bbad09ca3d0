import { closeSync, fdatasync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { readRecord } from '../../schemas/atomic-file.ts';

const flushFile = promisify(fdatasync);

/** Room that is taken at the start, so that a disk which fills cannot cut a later record short. */
const SIZE = 2048;

/** What a run and those that it went on from have drawn on their budget, in dollars. */
export interface Account {
  /** Calls in flight are in it, at their worst case. */
  spent: number;
  /** The worst case of each batch that is still out. */
  batches: Record<string, number>;
  /** By model: how many times its worst case a call has been seen to cost. */
  overruns: Record<string, number>;
}

const pathOf = (folder: string, run: string): string => join(folder, `${run}.json`);

export const readAccount = (folder: string, run: string): Account | undefined =>
  readRecord<Account>(pathOf(folder, run));

/** One run's account. It changes twice a call, so it is overwritten in place, with one small write. */
export class SpendFile {
  private fd: number | undefined;
  private size = SIZE;
  private flushing: Promise<void> = Promise.resolve();
  private nextFlush: Promise<void> | undefined;

  constructor(
    private readonly folder: string,
    private readonly run: string,
  ) {}

  /** On return the account outlasts the process. */
  write(account: Account): void {
    const text = JSON.stringify(account);
    this.size = Math.max(this.size, Buffer.byteLength(text));
    const padded = Buffer.alloc(this.size, ' ');
    padded.write(text);
    if (this.fd !== undefined) return void writeSync(this.fd, padded, 0, padded.length, 0);
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(pathOf(this.folder, this.run), padded);
    this.fd = openSync(pathOf(this.folder, this.run), 'r+');
  }

  /** Once this resolves, it outlasts the machine. Calls that start together share one flush. */
  flush(): Promise<void> {
    this.nextFlush ??= Promise.allSettled([this.flushing]).then(() => {
      this.nextFlush = undefined;
      if (this.fd !== undefined) this.flushing = flushFile(this.fd);
      return this.flushing;
    });
    return this.nextFlush;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.nextFlush, this.flushing]);
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }
}
