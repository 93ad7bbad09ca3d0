import { availableParallelism } from 'node:os';
import { Halt } from '../../schemas/errors.ts';
import type { Job, JobItem, JobName, JobResult, JobValue, Workers } from '../../stages/jobs/workers.ts';
import { type Batch, Thread } from './thread.ts';

const MAX_BATCH = 256;
/** A second batch waits in each worker, so that it never idles while the main thread is busy. */
const MAX_LOAD = 2;
/** Seconds between looks at the deadlines. */
const WATCH_INTERVAL = 0.05;

/** Worker threads that start as they are needed. Deadlines here are for one item, which general pools do not offer. */
export class Pool implements Workers {
  private readonly threads = new Set<Thread>();
  private readonly queue: Batch[] = [];
  private watchdog: NodeJS.Timeout | undefined;
  private closed: Error | undefined;

  constructor(readonly size: number = availableParallelism()) {}

  map<Name extends JobName>(job: Job<Name>, items: JobItem<Name>[]): Promise<JobResult<JobValue<Name>>[]> {
    return new Promise((resolve, abandon) => {
      if (this.closed) return abandon(this.closed);
      const results = new Array<JobResult<JobValue<Name>>>(items.length);
      let missing = items.length;
      if (missing === 0) return resolve(results);
      const settle = (index: number, result: JobResult<unknown>): void => {
        results[index] = result as JobResult<JobValue<Name>>;
        if (--missing === 0) resolve(results);
      };
      const entries: Batch['entries'] = [...items.entries()];
      const length = Math.min(MAX_BATCH, Math.ceil(items.length / (this.size * 4)));
      while (entries.length > 0)
        this.queue.push({ job: job as Job, entries: entries.splice(0, length), settle, abandon });
      this.dispatch();
    });
  }

  async close(reason: Error = new Halt('The workers were stopped.')): Promise<void> {
    this.closed ??= reason;
    clearInterval(this.watchdog);
    for (const batch of this.queue.splice(0)) batch.abandon(reason);
    const threads = [...this.threads];
    this.threads.clear();
    await Promise.all(threads.map((thread) => thread.close(reason)));
  }

  private dispatch(): void {
    while (this.queue.length > 0) {
      const ready = [...this.threads].filter((thread) => thread.isReady).sort((a, b) => a.load - b.load);
      const [idlest] = ready;
      // The pool at most doubles at a time, so a small job on a large machine starts few threads.
      const starting = this.threads.size - ready.length;
      if (idlest?.load !== 0 && this.threads.size < this.size && starting < Math.max(1, ready.length))
        this.spawn();
      else if (idlest && idlest.load < MAX_LOAD) idlest.start(this.queue.shift() as Batch);
      else return;
    }
  }

  private spawn(): void {
    // Time is counted in looks, not by the clock, so a suspended process or a busy main thread times nothing out.
    this.watchdog ??= setInterval(() => {
      for (const thread of this.threads) thread.watch(WATCH_INTERVAL);
    }, WATCH_INTERVAL * 1000);
    this.threads.add(
      new Thread({
        onRoom: () => this.dispatch(),
        onLost: (thread, unfinished) => {
          this.threads.delete(thread);
          if (!thread.isReady) return void this.close(new Error('A worker thread could not start.'));
          this.queue.unshift(...unfinished);
          this.dispatch();
        },
      }),
    );
  }
}
