import type { Shard } from '../schemas/manifest.ts';

/** A shard with its place among its stage's output. Shards finish in any order, and places put them back in line. */
export interface Placed {
  shard: Shard;
  place: number[];
}

function comparePlaces({ place: a }: Placed, { place: b }: Placed): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : (a[at] ?? 0) - (b[at] ?? 0);
}

/**
 * A stage's output, which any number of stages read at their own pace. It holds only the names of files:
 * rows wait on disk, so a slow reader costs no memory, and stages that meet again cannot block each other.
 */
export class Channel {
  private readonly items: Placed[] = [];
  private waiting: (() => void)[] = [];
  private isClosed = false;

  push(item: Placed): void {
    this.items.push(item);
    this.wake();
  }

  close(): void {
    this.isClosed = true;
    this.wake();
  }

  inOrder(): Shard[] {
    return this.items.toSorted(comparePlaces).map((item) => item.shard);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Placed> {
    for (let next = 0; next < this.items.length || !this.isClosed; ) {
      if (next < this.items.length) yield this.items[next++] as Placed;
      else await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
  }

  async closed(): Promise<void> {
    for await (const _ of this);
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}
