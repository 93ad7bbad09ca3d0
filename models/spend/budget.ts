import { Halt } from '../../schemas/errors.ts';
import { formatDollars } from '../../schemas/text.ts';
import type { Account, SpendFile } from './spend-file.ts';

/** Ends a reservation at the call's true cost. */
export type Settle = (cost: number) => void;

/** A hard cap. A reservation waits for others to be settled, and throws a `Halt` if none is left to wait for. */
export interface Budget {
  /** Once it resolves, the call counts at its worst case even if the process is killed. */
  reserve(model: string, worst: number): Promise<Settle>;
  /** The same for as many of a batch's first calls as fit, and gives their number. A later run can settle it. */
  reserveBatch(model: string, batch: string, worsts: readonly number[]): Promise<number>;
  /** Says that this run will settle an earlier run's batch, so its money is worth waiting for. */
  expectBatch(batch: string): void;
  /** Does nothing for a batch that was settled, or that another budget pays for. */
  settleBatch(batch: string, cost: number): void;
}

/** Sums of prices gather rounding errors, which must not cost the last call that fits. */
const ROUNDING = 1e-12;

/** The budget of one process. It is kept in a file, for the run that goes on from this one. */
export class FileBudget implements Budget {
  private spent = 0;
  private inFlight = { dollars: 0, calls: 0 };
  private readonly batches = new Map<string, number>();
  private readonly expected = new Set<string>();
  private readonly overruns = new Map<string, number>();
  /** First come, first served. Each gives whether it is done waiting. */
  private readonly waiting = new Set<() => boolean>();

  constructor(
    private readonly cap: number,
    /** A dry run has none. */
    private readonly file: SpendFile | undefined,
    private readonly stopped: AbortSignal,
  ) {
    stopped.addEventListener('abort', () => this.admit());
  }

  carry({ spent, batches, overruns }: Account): void {
    this.spent += spent;
    for (const [batch, dollars] of Object.entries(batches)) this.batches.set(batch, dollars);
    for (const [model, overrun] of Object.entries(overruns)) this.overruns.set(model, overrun);
    this.file?.write(this.account);
  }

  async reserve(model: string, worst: number): Promise<Settle> {
    const reserved = await this.whenRoomFor(model, worst, (dollars) => {
      this.inFlight.dollars += dollars;
      this.inFlight.calls++;
      return dollars;
    });
    const settle: Settle = (cost) => {
      this.inFlight.dollars = --this.inFlight.calls === 0 ? 0 : this.inFlight.dollars - reserved;
      // A server that bills more than the price allows, or writes past the cap, will do so again.
      if (cost > reserved && worst > 0) this.overruns.set(model, Math.max(this.overrun(model), cost / worst));
      this.spend(cost);
    };
    await this.record(() => settle(0));
    return settle;
  }

  async reserveBatch(model: string, batch: string, worsts: readonly number[]): Promise<number> {
    const count = await this.whenRoomFor(model, worsts[0] ?? 0, () => {
      const { room } = this;
      let [dollars, fitting] = [0, 0];
      for (const worst of worsts) {
        if (dollars + worst * this.overrun(model) > room) break;
        dollars += worst * this.overrun(model);
        fitting++;
      }
      this.batches.set(batch, dollars);
      this.expected.add(batch);
      return fitting;
    });
    await this.record(() => this.settleBatch(batch, 0));
    return count;
  }

  expectBatch(batch: string): void {
    this.expected.add(batch);
  }

  settleBatch(batch: string, cost: number): void {
    if (this.batches.delete(batch)) this.spend(cost);
  }

  private get account(): Account {
    return {
      spent: this.spent + this.inFlight.dollars,
      batches: Object.fromEntries(this.batches),
      overruns: Object.fromEntries(this.overruns),
    };
  }

  private get inBatches(): number {
    return [...this.batches.values()].reduce((sum, dollars) => sum + dollars, 0);
  }

  private get room(): number {
    return this.cap * (1 + ROUNDING) - this.spent - this.inFlight.dollars - this.inBatches;
  }

  private overrun(model: string): number {
    return this.overruns.get(model) ?? 1;
  }

  private whenRoomFor<T>(model: string, worst: number, take: (dollars: number) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.add(() => {
        const dollars = worst * this.overrun(model);
        if (this.stopped.aborted) reject(this.stopped.reason);
        else if (dollars <= this.room) resolve(take(dollars));
        else if (this.inFlight.calls > 0 || [...this.batches.keys()].some((one) => this.expected.has(one)))
          return false;
        else reject(this.exhausted(dollars));
        return true;
      });
      this.admit();
    });
  }

  private admit(): void {
    for (const tryNext of this.waiting) {
      if (!tryNext()) return;
      this.waiting.delete(tryNext);
    }
  }

  private exhausted(dollars: number): Halt {
    const [cap, spent, next] = [this.cap, this.spent + this.inBatches, dollars].map(formatDollars);
    return new Halt(
      `The budget of ${cap} cannot cover another call, of up to ${next}: ${spent} is spent in all. Raise "budget".`,
    );
  }

  private async record(undo: () => void): Promise<void> {
    try {
      this.file?.write(this.account);
      await this.file?.flush();
    } catch (error) {
      undo();
      throw error;
    }
  }

  private spend(cost: number): void {
    this.spent += cost;
    try {
      this.file?.write(this.account);
    } catch {
      // The reply must still reach the journal. The file holds its worst case, and the next reservation meets the error.
    }
    this.admit();
  }
}
