import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import type { Job, JobFailure, JobResult } from '../../stages/jobs/workers.ts';
import { Cell, type FromWorker, type ToWorker } from './protocol.ts';

/** Milliseconds that a task's `close` may take. */
const CLOSE_GRACE = 2000;

/** The load of one item that calls models, where a busy batch is 1. */
const WAITING_LOAD = 1 / 5000;

/** Some of a job's items, sent to a worker together. */
export interface Batch {
  job: Job;
  /** Each item with its place in the job. */
  entries: [index: number, item: unknown][];
  settle(index: number, result: JobResult<unknown>): void;
  abandon(error: unknown): void;
}

interface Owner {
  /** The thread has room for more. */
  onRoom(): void;
  /** The thread is gone, and these batches must run elsewhere. */
  onLost(thread: Thread, unfinished: Batch[]): void;
}

let batchIds = 0;

/** One worker thread, with the batches that it holds. */
export class Thread {
  isReady = false;
  private readonly batches = new Map<number, Batch>();
  /** Kept as a running count, since thousands of items can wait for a Batch API. */
  private readonly held = { busy: 0, waiting: 0 };
  private readonly cells = new Int32Array(new SharedArrayBuffer(4 * Cell.length));
  private readonly worker: Worker;
  private watched = { turn: -1, seconds: 0 };
  private isGone = false;

  constructor(private readonly owner: Owner) {
    this.worker = new Worker(new URL('./worker.js', import.meta.url), {
      workerData: this.cells,
      // The parent's flags, such as --input-type, can keep a worker from starting.
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    });
    this.worker.on('message', (message: FromWorker) => this.receive(message));
    this.worker.on('error', (error) => this.crash(messageOf(error)));
    this.worker.on('exit', (code) => this.crash(`it exited with code ${code}`));
  }

  /** Batches that keep it busy. Those that call models mostly wait. */
  get load(): number {
    return this.held.busy + this.held.waiting * WAITING_LOAD;
  }

  start(batch: Batch): void {
    const id = ++batchIds;
    const { name, code, setup } = batch.job;
    try {
      this.send({
        type: 'batch',
        id,
        name,
        url: code.url,
        setup,
        items: batch.entries.map(([, item]) => item),
      });
      this.batches.set(id, batch);
      this.count(batch, 1);
    } catch (error) {
      batch.abandon(new UsageError(`Options must be plain data. ${messageOf(error)}`));
    }
  }

  /** Stops the thread if one item has held its turn for too long. `seconds` have passed since the last look. */
  watch(seconds: number): void {
    const turn = Atomics.load(this.cells, Cell.turn);
    this.watched = { turn, seconds: turn === this.watched.turn ? this.watched.seconds + seconds : 0 };
    const culprit = this.culprit();
    if (
      !culprit ||
      this.watched.seconds < culprit.batch.job.timeout ||
      Atomics.load(this.cells, Cell.turn) !== turn
    )
      return;
    const message = `Stopped after ${culprit.batch.job.timeout} s. If it is just slow, raise the stage's "timeout".`;
    this.lose({ type: 'timeout', message, lasting: false }, culprit);
  }

  async close(reason: Error): Promise<void> {
    this.isGone = true;
    const isIdle = this.isReady && this.batches.size === 0;
    for (const batch of this.batches.values()) batch.abandon(reason);
    if (isIdle) {
      this.send({ type: 'close' });
      await once(this.worker, 'exit', { signal: AbortSignal.timeout(CLOSE_GRACE) }).catch(() => undefined);
    }
    await this.worker.terminate();
  }

  private count({ job, entries }: Batch, sign: 1 | -1): void {
    if (job.answer) this.held.waiting += sign * entries.length;
    else this.held.busy += sign;
  }

  private send(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    if (this.isGone) return;
    const batch = message.type === 'ready' ? undefined : this.batches.get(message.id);
    if (message.type === 'ready') this.isReady = true;
    else if (message.type === 'ask') {
      const { call, request, item } = message;
      batch?.job.answer?.(request, batch.entries[item]?.[0] ?? 0).then(
        (result) => this.send({ type: 'answer', call, result }),
        (error: unknown) => {
          batch.abandon(error);
          this.send({
            type: 'answer',
            call,
            result: { failure: { type: 'model', message: messageOf(error), lasting: false } },
          });
        },
      );
      return;
    } else if (batch) {
      this.batches.delete(message.id);
      this.count(batch, -1);
      if (message.type === 'broken')
        batch.abandon(new UsageError(`The code could not start in a worker. ${message.message}`));
      else
        for (const [at, [index]] of batch.entries.entries())
          batch.settle(index, message.results[at] as JobResult<unknown>);
    }
    this.owner.onRoom();
  }

  private culprit(): { batch: Batch; at: number } | undefined {
    const batch = this.batches.get(Atomics.load(this.cells, Cell.batch));
    return batch && { batch, at: Atomics.load(this.cells, Cell.item) };
  }

  private crash(cause: string): void {
    if (this.isGone) return;
    // A stray timer or promise can kill a worker between items. One item must still give way, or this could repeat for ever.
    const [oldest] = this.batches.values();
    const culprit = this.culprit() ?? (oldest && { batch: oldest, at: 0 });
    this.lose({ type: 'crash', message: `Its worker died: ${cause}`, lasting: false }, culprit);
  }

  private lose(failure: JobFailure, culprit: { batch: Batch; at: number } | undefined): void {
    this.isGone = true;
    void this.worker.terminate();
    const [entry] = culprit?.batch.entries.splice(culprit.at, 1) ?? [];
    if (entry) culprit?.batch.settle(entry[0], { failure });
    this.owner.onLost(
      this,
      [...this.batches.values()].filter((batch) => batch.entries.length > 0),
    );
  }
}
