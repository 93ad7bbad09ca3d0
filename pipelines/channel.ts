import type { Shard } from '../schemas/manifest.ts';
import type { Built } from '../store/cache.ts';

/** Follows the shards of one round of a source through the graph. */
export interface Follower {
  /** Says whether a unit's rows may go on now. */
  arrive(stage: object, built: Built, place: number[]): boolean;
  /** A stage has finished with one shard, well or badly. */
  leave(stage: object): void;
}

/** A shard with its place among its stage's output. Shards finish in any order, and places put them back in line. */
export interface Placed {
  shard: Shard;
  place: number[];
  round?: Follower;
}

export function comparePlaces(
  { place: a }: Pick<Placed, 'place'>,
  { place: b }: Pick<Placed, 'place'>,
): number {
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
