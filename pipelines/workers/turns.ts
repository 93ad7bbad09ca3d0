import { Cell } from './protocol.ts';

/**
 * Within a worker, one item runs at a time, and gives way only while it waits for a model.
 * So a hang or a crash is pinned on the right item, and waiting never counts towards a deadline.
 */
export class Turns {
  private isTaken = false;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly cells: Int32Array) {}

  /** `isResuming` goes first, so that items finish before new ones start. */
  async take(batch: number, item: number, isResuming: boolean): Promise<void> {
    if (this.isTaken)
      await new Promise<void>((wake) => (isResuming ? this.waiting.unshift(wake) : this.waiting.push(wake)));
    this.isTaken = true;
    Atomics.store(this.cells, Cell.item, item);
    Atomics.add(this.cells, Cell.turn, 1);
    Atomics.store(this.cells, Cell.batch, batch);
  }

  give(): void {
    Atomics.store(this.cells, Cell.batch, 0);
    const next = this.waiting.shift();
    if (next) next();
    else this.isTaken = false;
  }
}
