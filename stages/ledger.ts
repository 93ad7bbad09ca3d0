import { columnsOf } from '../schemas/columns.ts';
import { rejectSchema } from '../schemas/rows.ts';
import { countReason, emptyTally, type Reason } from '../schemas/tally.ts';
import { preview } from '../schemas/text.ts';
import type { Built } from '../store/cache.ts';
import type { Shards } from '../store/shards.ts';
import type { Spool } from '../store/spool.ts';
import type { JobFailure } from './jobs/workers.ts';

/** Accounts for every row of one unit of work, so that rows in = kept + dropped + failed. */
export class Ledger {
  readonly tally = emptyTally();
  private failures: Built['failures'];
  private readonly rejects: Spool;

  constructor(private readonly shards: Shards) {
    this.rejects = shards.spool();
  }

  keep(count = 1): void {
    this.tally.kept += count;
  }

  /** Leaves a row out of the stage's output, and lists it in the `rejects` view. */
  drop(reason: string, place: string, detail = ''): void {
    this.count('dropped', reason, detail ? `${place}: ${detail}` : place);
    this.rejects.add({ reason, place, detail });
  }

  /** Counts rows that are left out, and are not worth listing one by one. */
  leave(reason: string, count: number): void {
    countReason(this.tally, { fate: 'dropped', reason, count, examples: [] });
  }

  /** Counts a failed row that stays in the output, with its error. Without `lasting`, no retry here could mend it. */
  fail(reason: string, place: string, lasting?: boolean): void {
    this.count('failed', reason, place);
    if (lasting !== undefined) this.failures = lasting ? (this.failures ?? 'lasting') : 'passing';
  }

  /** Has the next run build this unit again, though no row of it failed. */
  retryLater(): void {
    this.failures = 'passing';
  }

  /** Counts a row that task code failed to make, and lists it in the `rejects` view. */
  lose({ message, lasting }: JobFailure, place: string): void {
    this.fail(message, place, lasting);
    this.rejects.add({ reason: 'failed', place, detail: message });
  }

  async close(): Promise<Pick<Built, 'tally' | 'failures' | 'rejects'>> {
    const rejects = await this.shards.writeSpool(this.rejects, columnsOf(rejectSchema.shape));
    return { tally: this.tally, failures: this.failures, rejects };
  }

  private count(fate: Reason['fate'], reason: string, example: string): void {
    countReason(this.tally, { fate, reason, count: 1, examples: [preview(example, 240)] });
  }
}
