import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { codeOf, diskFull, type Halt, isDiskFull } from '../../schemas/errors.ts';
import type { Call } from '../../schemas/rows.ts';
import { IndexFile } from './index-file.ts';
import { decodeCall, type Span, scanSegment } from './records.ts';
import { Segment } from './segment.ts';

/** Held while calls are made and given up when the disk fills, so replies already paid for still land. */
const RESERVE_BYTES = 8 * 1024 * 1024;
const MAX_OPEN_SEGMENTS = 64;

/** Every call's outcome, appended to segments and found again by key. Open it only under the store's lock. */
export class Journal {
  private readonly indexes: IndexFile[] = [];
  private readonly readers = new Map<string, number>();
  /** Segments of this run whose keys are still in memory; the last may be open for appending. */
  private readonly unsealed = new Map<string, Segment>();
  private readonly closing: Promise<void>[] = [];
  private active: Segment | undefined;
  private started = 0;
  private isReserved = false;

  constructor(
    private readonly folder: string,
    private readonly run: string,
    private readonly halt: (reason: Halt) => void,
  ) {
    mkdirSync(folder, { recursive: true });
    const names = readdirSync(folder);
    for (const name of names) {
      if (name.endsWith('.tmp')) rmSync(join(folder, name));
      const index = name.endsWith('.index') && IndexFile.open(join(folder, name));
      if (index) this.indexes.push(index);
    }
    const indexed = new Set(this.indexes.flatMap((index) => index.header.segments));
    for (const name of names) {
      if (name.endsWith('.jsonl') && !indexed.has(name))
        this.seal(name, scanSegment(readFileSync(join(folder, name))));
    }
  }

  /** The reply to a key if there ever was one, and otherwise its latest failure. */
  find(key: string): Call | undefined {
    let best: Call | undefined;
    const consider = (segment: string, span: Span | undefined): void => {
      const call = span && this.read(segment, span);
      if (call?.key === key && (!best || outranks(call, best))) best = call;
    };
    for (const index of this.indexes) {
      for (const found of index.find(key)) consider(found.segment, found);
    }
    for (const [name, segment] of this.unsealed) consider(name, segment.spans.get(key));
    return best;
  }

  /** Call this before spending, so that a disk which is already full costs nothing. */
  reserve(): void {
    if (this.isReserved) return;
    writeFileSync(this.reservePath, Buffer.alloc(RESERVE_BYTES));
    this.isReserved = true;
  }

  /** Writes at once. The promise resolves when the record is flushed to the disk. */
  append(call: Call): Promise<void> {
    try {
      if (this.active?.isFull) this.rotate();
      return this.write(call);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      this.halt(diskFull());
      rmSync(this.reservePath, { force: true });
      // The failed write may have left a torn line, which must stay at the end of its file.
      this.retire();
      return this.write(call);
    }
  }

  async close(): Promise<void> {
    rmSync(this.reservePath, { force: true });
    try {
      this.rotate();
    } catch (error) {
      // The next run indexes whatever this one could not.
      if (!isDiskFull(error)) throw error;
    } finally {
      await Promise.all(this.closing);
      for (const index of this.indexes) index.close();
      this.closeReaders();
    }
  }

  private get reservePath(): string {
    return join(this.folder, 'reserve.tmp');
  }

  private write(call: Call): Promise<void> {
    if (!this.active) {
      const name = `${this.run}.${String(this.started++).padStart(4, '0')}.jsonl`;
      this.active = new Segment(join(this.folder, name));
      this.unsealed.set(name, this.active);
    }
    return this.active.append(call);
  }

  private retire(): void {
    if (this.active) this.closing.push(this.active.close());
    this.active = undefined;
  }

  private rotate(): void {
    this.retire();
    for (const [name, segment] of this.unsealed) {
      this.seal(name, segment.spans);
      this.unsealed.delete(name);
    }
  }

  /** Indexes of like size are merged, which keeps their number logarithmic in the history. */
  private seal(name: string, spans: Map<string, Span>): void {
    const { indexes, folder } = this;
    indexes.push(IndexFile.ofSegment(folder, name, spans));
    for (;;) {
      indexes.sort((a, b) => a.header.count - b.header.count);
      const pair = indexes.findIndex(
        (index, at) => (indexes[at + 1]?.header.count ?? Infinity) <= 2 * index.header.count,
      );
      if (pair < 0) return;
      const merged = IndexFile.merge(folder, indexes[pair] as IndexFile, indexes[pair + 1] as IndexFile);
      for (const old of indexes.splice(pair, 2, merged)) old.remove();
    }
  }

  private read(segment: string, { offset, length }: Span): Call | undefined {
    let fd = this.readers.get(segment);
    if (fd === undefined) {
      if (this.readers.size >= MAX_OPEN_SEGMENTS) this.closeReaders();
      try {
        fd = openSync(join(this.folder, segment), 'r');
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return undefined;
        throw error;
      }
      this.readers.set(segment, fd);
    }
    const line = Buffer.allocUnsafe(length);
    return decodeCall(line.subarray(0, readSync(fd, line, 0, length, offset)));
  }

  private closeReaders(): void {
    for (const fd of this.readers.values()) closeSync(fd);
    this.readers.clear();
  }
}

function outranks(call: Call, other: Call): boolean {
  const failed = call.status === 'failed';
  if (failed !== (other.status === 'failed')) return !failed;
  return failed ? call.time > other.time : call.time < other.time;
}
