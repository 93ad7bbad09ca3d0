import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fstatSync,
  fsyncSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Span } from './records.ts';

// A file is a 4-byte length, a JSON header, then entries sorted by key.
// An entry is the key's first 48 bits and three 32-bit numbers: segment, offset and length.
const KEY_BYTES = 6;
const ENTRY_BYTES = KEY_BYTES + 12;
const PAGE_ENTRIES = 224;
const BLOCK_ENTRIES = 4096;

interface Header {
  segments: string[];
  count: number;
}

interface Entry extends Span {
  key: number;
  segment: number;
}

const keyNumber = (key: string): number => Number.parseInt(key.slice(0, KEY_BYTES * 2), 16);
const keyAt = (bytes: Buffer, index: number): number => bytes.readUIntBE(index * ENTRY_BYTES, KEY_BYTES);

function entryAt(bytes: Buffer, index: number): Entry {
  const start = index * ENTRY_BYTES + KEY_BYTES;
  return {
    key: keyAt(bytes, index),
    segment: bytes.readUInt32BE(start),
    offset: bytes.readUInt32BE(start + 4),
    length: bytes.readUInt32BE(start + 8),
  };
}

function writeEntries(fd: number, entries: Iterable<Entry>): void {
  const block = Buffer.allocUnsafe(BLOCK_ENTRIES * ENTRY_BYTES);
  let used = 0;
  for (const { key, segment, offset, length } of entries) {
    used = block.writeUIntBE(key, used, KEY_BYTES);
    used = block.writeUInt32BE(segment, used);
    used = block.writeUInt32BE(offset, used);
    used = block.writeUInt32BE(length, used);
    if (used === block.length) {
      writeFileSync(fd, block);
      used = 0;
    }
  }
  writeFileSync(fd, block.subarray(0, used));
}

/** An immutable, sorted index of sealed segments. It is searched on disk, a page at a time. */
export class IndexFile {
  private readonly page = Buffer.allocUnsafe(PAGE_ENTRIES * ENTRY_BYTES);

  private constructor(
    private readonly path: string,
    private readonly fd: number,
    private readonly start: number,
    readonly header: Header,
  ) {}

  /** A damaged index is removed, so that its segments are indexed afresh. */
  static open(path: string): IndexFile | undefined {
    const fd = openSync(path, 'r');
    const { size } = fstatSync(fd);
    const prefix = Buffer.alloc(4);
    readSync(fd, prefix, 0, 4, 0);
    const text = Buffer.alloc(Math.min(prefix.readUInt32BE(), size));
    readSync(fd, text, 0, text.length, 4);
    try {
      const header = JSON.parse(text.toString()) as Header;
      const start = 4 + text.length;
      if (size === start + header.count * ENTRY_BYTES) return new IndexFile(path, fd, start, header);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
    closeSync(fd);
    rmSync(path);
    return undefined;
  }

  static ofSegment(folder: string, name: string, spans: Map<string, Span>): IndexFile {
    const entries = [...spans].map(([key, { offset, length }]) => ({
      key: keyNumber(key),
      segment: 0,
      offset,
      length,
    }));
    entries.sort((a, b) => a.key - b.key);
    return IndexFile.write(folder, { segments: [name], count: entries.length }, entries);
  }

  static merge(folder: string, first: IndexFile, second: IndexFile): IndexFile {
    function* inOrder(): Generator<Entry> {
      const others = second.entries(first.header.segments.length);
      let other = others.next();
      for (const entry of first.entries(0)) {
        for (; !other.done && other.value.key < entry.key; other = others.next()) yield other.value;
        yield entry;
      }
      for (; !other.done; other = others.next()) yield other.value;
    }
    const segments = [...first.header.segments, ...second.header.segments];
    return IndexFile.write(folder, { segments, count: first.header.count + second.header.count }, inOrder());
  }

  private static write(folder: string, header: Header, entries: Iterable<Entry>): IndexFile {
    const path = join(folder, `${randomUUID()}.index`);
    const draft = `${path}.tmp`;
    const head = Buffer.from(`0000${JSON.stringify(header)}`);
    head.writeUInt32BE(head.length - 4);
    const fd = openSync(draft, 'wx+');
    try {
      writeFileSync(fd, head);
      writeEntries(fd, entries);
      fsyncSync(fd);
      renameSync(draft, path);
      return new IndexFile(path, fd, head.length, header);
    } catch (error) {
      closeSync(fd);
      rmSync(draft, { force: true });
      throw error;
    }
  }

  /** Fills `bytes` with entries from `first` on, and gives their number. */
  private read(bytes: Buffer, first: number): number {
    return readSync(this.fd, bytes, 0, bytes.length, this.start + first * ENTRY_BYTES) / ENTRY_BYTES;
  }

  private *entries(segmentShift: number): Generator<Entry> {
    const block = Buffer.allocUnsafe(BLOCK_ENTRIES * ENTRY_BYTES);
    for (let first = 0; first < this.header.count; first += BLOCK_ENTRIES) {
      const count = this.read(block, first);
      for (let index = 0; index < count; index++) {
        const entry = entryAt(block, index);
        entry.segment += segmentShift;
        yield entry;
      }
    }
  }

  /** Keys are hashes, so a key's value predicts its position, and a search takes a read or two. */
  find(key: string): (Span & { segment: string })[] {
    const wanted = keyNumber(key);
    const { page, header } = this;
    let [low, high, lowKey, highKey] = [0, header.count, 0, 2 ** (KEY_BYTES * 8)];
    let first = 0;
    let count = 0;
    // Entries before `low` are below the key, and those from `high` on are not.
    do {
      const guess = low + Math.floor(((wanted - lowKey) / (highKey - lowKey + 1)) * (high - low));
      first = Math.max(low, Math.min(guess - PAGE_ENTRIES / 2, high - PAGE_ENTRIES));
      count = this.read(page, first);
      if (count === 0) return [];
      if (keyAt(page, count - 1) < wanted) [low, lowKey] = [first + count, keyAt(page, count - 1)];
      else if (first > low && keyAt(page, 0) >= wanted) [high, highKey] = [first, keyAt(page, 0)];
      else break;
    } while (low < header.count);

    const found: (Span & { segment: string })[] = [];
    for (; count > 0; first += count, count = this.read(page, first)) {
      for (let index = 0; index < count; index++) {
        const entryKey = keyAt(page, index);
        if (entryKey > wanted) return found;
        if (entryKey < wanted) continue;
        const entry = entryAt(page, index);
        found.push({ ...entry, segment: header.segments[entry.segment] ?? '' });
      }
    }
    return found;
  }

  close(): void {
    closeSync(this.fd);
  }

  remove(): void {
    this.close();
    rmSync(this.path);
  }
}
