import { hexWord } from '../schemas/hash.ts';

const SLOT = 4;

/**
 * Remembers 64-bit hex ids, each with two numbers, in one typed array.
 * This is the only memory that grows with a dataset: under 48 bytes a problem, where a Map takes over 100.
 */
export class IdTable {
  private slots = new Uint32Array(1024 * SLOT);
  private size = 0;

  /** Adds an id and gives nothing, or gives the numbers that it already has. */
  add(id: string, first = 0, second = 0): [number, number] | undefined {
    // A zero marks an empty slot, so one bit of the id is given up.
    const high = (hexWord(id, 0) | 1) >>> 0;
    const low = hexWord(id, 8) >>> 0;
    const at = this.locate(high, low);
    if (this.slots[at] !== 0) return [this.slots[at + 2] as number, this.slots[at + 3] as number];
    this.slots.set([high, low, first, second], at);
    if (++this.size * SLOT > this.slots.length * 0.75) this.grow();
    return undefined;
  }

  private locate(high: number, low: number): number {
    const { slots } = this;
    const mask = slots.length - 1;
    let at = (low * SLOT) & mask;
    while (slots[at] !== 0 && (slots[at] !== high || slots[at + 1] !== low)) at = (at + SLOT) & mask;
    return at;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Uint32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT) {
      if (old[at] !== 0)
        this.slots.set(old.subarray(at, at + SLOT), this.locate(old[at] as number, old[at + 1] as number));
    }
  }
}
