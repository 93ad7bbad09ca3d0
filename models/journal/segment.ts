import { closeSync, fdatasync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Call } from '../../schemas/rows.ts';
import { encodeCall, type Span } from './records.ts';

const flushFile = promisify(fdatasync);

/** Bounds on the keys held in memory, and on what must be scanned after a crash. */
const MAX_RECORDS = 16_384;
const MAX_BYTES = 64 * 1024 * 1024;

/** Replies that arrive within this many milliseconds share one flush. */
const FLUSH_WINDOW = 10;

/** The one file that this process appends to. */
export class Segment {
  readonly spans = new Map<string, Span>();
  private readonly fd: number;
  private size = 0;
  private flushing: Promise<void> = Promise.resolve();
  private nextFlush: Promise<void> | undefined;

  constructor(readonly path: string) {
    this.fd = openSync(path, 'ax');
    if (process.platform !== 'win32') {
      const folder = openSync(dirname(path), 'r');
      fsyncSync(folder);
      closeSync(folder);
    }
  }

  get isFull(): boolean {
    return this.spans.size >= MAX_RECORDS || this.size >= MAX_BYTES;
  }

  /** On return the record outlasts the process. Once the promise resolves, it outlasts the machine. */
  append(call: Call): Promise<void> {
    const line = encodeCall(call);
    writeFileSync(this.fd, line);
    this.spans.set(call.key, { offset: this.size, length: line.length - 1 });
    this.size += line.length;
    this.nextFlush ??= this.flushSoon();
    return this.nextFlush;
  }

  private async flushSoon(): Promise<void> {
    await Promise.allSettled([this.flushing, sleep(FLUSH_WINDOW)]);
    this.nextFlush = undefined;
    this.flushing = flushFile(this.fd);
    await this.flushing;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.nextFlush, this.flushing]);
    closeSync(this.fd);
  }
}
