import { closeSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { BANDS } from './minhash.ts';

/** The most earlier texts that one is compared with. It bounds the work where all texts are alike. */
const MAX_NEIGHBOURS = 32;
const NONE = -1;

/** Texts, numbered as they are added. Their shingles wait in a file, and their band keys are all that stays in memory. */
export class Corpus {
  size = 0;
  readonly keys: Int32Array;
  /** For each text and band, the last text before it with the same key. */
  private readonly links: Int32Array;
  private readonly ends: Float64Array;
  private readonly file: number;
  private unwritten: Int32Array[] = [];

  constructor(
    private readonly path: string,
    capacity: number,
  ) {
    this.keys = new Int32Array(capacity * BANDS);
    this.links = new Int32Array(capacity * BANDS);
    this.ends = new Float64Array(capacity + 1);
    this.file = openSync(path, 'w+');
  }

  add(shingles: Int32Array, keys: Int32Array): void {
    this.keys.set(keys, this.size * BANDS);
    this.ends[this.size + 1] = (this.ends[this.size] as number) + shingles.byteLength;
    this.size++;
    this.unwritten.push(shingles);
  }

  flush(): void {
    const parts = this.unwritten.map(({ buffer, byteOffset, byteLength }) =>
      Buffer.from(buffer, byteOffset, byteLength),
    );
    writeFileSync(this.file, Buffer.concat(parts));
    this.unwritten = [];
  }

  shingles(text: number): Int32Array {
    const start = this.ends[text] as number;
    const shingles = new Int32Array(((this.ends[text + 1] as number) - start) / 4);
    readSync(this.file, shingles, 0, shingles.byteLength, start);
    return shingles;
  }

  /** Links the texts by their keys as they now stand. Gives a 1 for each text that shares a key. */
  link(): Uint8Array {
    const { keys, links, size } = this;
    const isLinked = new Uint8Array(size);
    const mask = 2 ** Math.ceil(Math.log2(2 * size + 1)) - 1;
    // Each slot holds a key and the last text that had it.
    const slots = new Int32Array(2 * (mask + 1));
    for (let band = 0; band < BANDS; band++) {
      slots.fill(NONE);
      for (let text = 0; text < size; text++) {
        const key = keys[text * BANDS + band] as number;
        let slot = key & mask;
        while (slots[2 * slot + 1] !== NONE && slots[2 * slot] !== key) slot = (slot + 1) & mask;
        const last = slots[2 * slot + 1] as number;
        links[text * BANDS + band] = last;
        slots[2 * slot] = key;
        slots[2 * slot + 1] = text;
        if (last !== NONE) isLinked[text] = isLinked[last] = 1;
      }
    }
    return isLinked;
  }

  /** Earlier texts that share a band with this one. The bands take turns, so that a crowded one hides no other. */
  neighbours(text: number): number[] {
    const found = new Set<number>();
    const reached = this.links.slice(text * BANDS, (text + 1) * BANDS);
    for (let isOpen = true; isOpen && found.size < MAX_NEIGHBOURS; ) {
      isOpen = false;
      for (let band = 0; band < BANDS; band++) {
        const other = reached[band] as number;
        if (other === NONE) continue;
        found.add(other);
        reached[band] = this.links[other * BANDS + band] as number;
        isOpen = true;
      }
    }
    return [...found];
  }

  close(): void {
    closeSync(this.file);
    rmSync(this.path);
  }
}
