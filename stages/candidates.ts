import type { IdTable } from './id-table.ts';
import { type Generated, idOf } from './jobs/generate.ts';
import type { JobResult } from './jobs/workers.ts';
import type { Ledger } from './ledger.ts';

/** A task has run out after this many candidates in a row give nothing new, and is broken after this many fail. */
const MAX_BARREN = 5000;
const MAX_FAILING = 20;
/** An author's candidates are paid for, so it is given up on much sooner. */
const MAX_BARREN_AUTHORED = 50;
const MAX_BATCH = 512;

/** Where the next problem comes from: a candidate, and a place in the group that it yields. */
export interface Cursor {
  candidate: number;
  member: number;
}

export interface Supply {
  /** One result a candidate, in order. */
  make(candidates: number[]): Promise<JobResult<Generated>[]>;
  /** The number of workers. */
  size: number;
  /** An author is paid for each candidate, so none is made that may not be needed. */
  isPaid: boolean;
}

/** What becomes of the candidates of one `take`. */
export interface Taker extends Pick<Ledger, 'drop' | 'lose'> {
  /** A new problem, as JSON. */
  keep(json: string): void;
  /** Before each wait for more. */
  pause?(): void;
}

/** A task's distinct problems, in order. The workers go on with later candidates while earlier ones are stored. */
export class Candidates {
  readonly cursor: Cursor;
  private readonly batches: Promise<JobResult<Generated>[]>[] = [];
  /** The results from the cursor on, last first. */
  private ready: JobResult<Generated>[] = [];
  private requested: number;
  private tried = 0;
  private kept = 0;

  constructor(
    private readonly supply: Supply,
    start: Cursor,
    private readonly seen: IdTable,
  ) {
    this.cursor = { ...start };
    this.requested = start.candidate;
  }

  /** Hands over `wanted` problems, or all that are left. `later` more will be wanted next. */
  async take(wanted: number, later: number, taker: Taker): Promise<void> {
    const { cursor, supply } = this;
    const maxBarren = supply.isPaid ? MAX_BARREN_AUTHORED : MAX_BARREN;
    let [missing, barren, failing] = [wanted, 0, 0];
    while (missing > 0 && barren < maxBarren && failing < MAX_FAILING) {
      if (this.ready.length === 0) {
        taker.pause?.();
        this.request(supply.isPaid ? missing : missing + later, barren);
        this.ready = ((await this.batches.shift()) ?? []).reverse();
      }
      const result = this.ready.at(-1) as JobResult<Generated>;
      const place = `candidate ${cursor.candidate}`;
      barren++;
      failing = result.failure ? failing + 1 : 0;
      if (result.failure) taker.lose(result.failure, place);
      const made = result.failure ? [] : result.value;
      if (!Array.isArray(made)) taker.drop(made.dropped, place);
      const group = Array.isArray(made) ? made : [];
      for (; missing > 0 && cursor.member < group.length; cursor.member++) {
        const json = group[cursor.member] as string;
        if (this.seen.add(idOf(json))) taker.drop('duplicate', place);
        else {
          [missing, barren] = [missing - 1, 0];
          this.kept++;
          taker.keep(json);
        }
      }
      if (cursor.member < group.length) break;
      [cursor.candidate, cursor.member] = [cursor.candidate + 1, 0];
      this.tried++;
      this.ready.pop();
    }
    if (missing === 0 && later > 0 && !supply.isPaid) this.request(later, 0);
  }

  /** Has enough candidates under way to give `problems` more. */
  private request(problems: number, barren: number): void {
    const { supply, tried, kept } = this;
    // Groups need fewer candidates, so the first batch only finds out how much each gives.
    const likely = kept === 0 ? Math.max(Math.min(supply.size, problems), tried) : (problems * tried) / kept;
    const count =
      Math.min(Math.ceil(likely) + barren, supply.isPaid ? problems : problems + 4 * MAX_BATCH) || 1;
    const end = this.cursor.candidate + count;
    const size = supply.isPaid ? count : Math.min(MAX_BATCH, Math.max(supply.size, Math.ceil(count / 4)));
    while (this.requested < end) {
      const first = this.requested;
      this.requested = Math.min(end, first + size);
      const batch = supply.make(Array.from({ length: this.requested - first }, (_, index) => first + index));
      // A failure is thrown when its turn comes, and one whose turn never comes is no matter.
      batch.catch(() => undefined);
      this.batches.push(batch);
    }
  }
}
