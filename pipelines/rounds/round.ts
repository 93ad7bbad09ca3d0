import type { Shard } from '../../schemas/manifest.ts';
import type { Built } from '../../store/cache.ts';
import { comparePlaces, type Follower } from '../channel.ts';
import type { StageRun } from '../stage-run.ts';

export interface Held {
  built: Built;
  place: number[];
}

/** Goes with one round's shards through the graph, and knows when the stages that it waits for have dealt with them all. */
export class Round implements Follower {
  private readonly made = new Map<StageRun, Held[]>();
  /** Shards that a stage on the path has yet to finish, and one for the source itself. */
  private open = 1;
  private end: (() => void) | undefined;

  constructor(
    private readonly path: readonly StageRun[],
    /** This stage's rows wait for the end of the round, when it is known how many are wanted. */
    private readonly holding: StageRun | undefined,
  ) {}

  arrive(run: StageRun, built: Built, place: number[]): boolean {
    if (this.path.includes(run)) this.made.set(run, [...(this.made.get(run) ?? []), { built, place }]);
    this.open += built.shards.length * this.path.filter((reader) => reader.inputs.includes(run)).length;
    return run !== this.holding;
  }

  leave(run: StageRun): void {
    if (this.path.includes(run)) this.close();
  }

  /** Call it once the source has given all its shards. */
  ended(): Promise<void> {
    return new Promise((resolve) => {
      this.end = resolve;
      this.close();
    });
  }

  unitsOf(run: StageRun): Held[] {
    return (this.made.get(run) ?? []).toSorted(comparePlaces);
  }

  shardsOf(run: StageRun): Shard[] {
    return this.unitsOf(run).flatMap(({ built }) => built.shards);
  }

  private close(): void {
    if (--this.open === 0) this.end?.();
  }
}
