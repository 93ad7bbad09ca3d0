import { contentHash, hexWord } from './hash.ts';

/** A seeded stream (sfc32). It is ours so that no library update can change a dataset. */
export class Random {
  private a: number;
  private b: number;
  private c: number;
  private counter: number;

  /** The parts are hashed together, so neighbouring seeds share nothing. */
  constructor(...seed: unknown[]) {
    const hex = contentHash(seed);
    const word = (index: number): number => hexWord(hex, index * 8);
    this.a = word(0);
    this.b = word(1);
    this.c = word(2);
    this.counter = word(3);
  }

  /** 32 random bits. */
  bits(): number {
    const result = (this.a + this.b + this.counter) | 0;
    this.counter = (this.counter + 1) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + result) | 0;
    return result >>> 0;
  }

  /** Uniform in [0, 1), with 53 bits. */
  float(): number {
    return ((this.bits() >>> 5) * 2 ** 26 + (this.bits() >>> 6)) / 2 ** 53;
  }

  /** A whole number from `min` to `max`, both included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.float() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.float() < probability;
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) throw new RangeError('Cannot pick from an empty list.');
    return items[this.int(0, items.length - 1)] as T;
  }

  /** A shuffled copy. */
  shuffle<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = this.int(0, last);
      [result[last], result[other]] = [result[other] as T, result[last] as T];
    }
    return result;
  }
}
