import { randomBytes } from 'node:crypto';
import { Halt } from '../../schemas/errors.ts';
import type { ChatRequest, Price } from '../../schemas/model.ts';
import { formatCount, formatDuration, plural } from '../../schemas/text.ts';
import { now } from '../limits/limiter.ts';
import { BYTES_PER_TOKEN } from '../limits/quota.ts';
import type { CallContext } from '../model.ts';
import { CallError, type Limits } from '../provider.ts';
import { backoff, wait } from '../retry.ts';
import { inputBytes } from '../spend/cost.ts';
import type { Batching } from './api.ts';
import type { BatchedCall, BatchRecord, Failures } from './open-batches.ts';
import { Tracker } from './tracker.ts';

/** OpenAI's limit on an input file. */
const MAX_FILE_BYTES = 200_000_000;

/** A batch that is not full goes once no call has come for so many seconds. A large job gets longer to fill it. */
const QUIET = { least: 0.75, perCall: 1 / 2000, most: 10 };

/** Seconds for which others' batches may keep the server's queue full. By then they have all expired. */
const LONGEST_QUEUE = 86_400;

interface Waiting extends BatchedCall {
  request: ChatRequest;
  seed: number;
  bytes: number;
  /** About as many as the server's queue counts for it. */
  tokens: number;
  resolve(failure: CallError | undefined): void;
  reject(reason: unknown): void;
}

const tokensOf = (calls: Waiting[]): number => calls.reduce((sum, { tokens }) => sum + tokens, 0);

/** Gathers one model's calls into batches, and takes over those that earlier runs left. */
export class Batcher {
  private readonly tracker: Tracker;
  private waiting: Waiting[] = [];
  private lastAdded = 0;
  private isSending = false;
  private readonly out = new Map<Promise<void>, number>();
  /** The tokens that may be out at once, and until when others are taken to fill the queue. */
  private queue = { room: Infinity, limit: Infinity, refusals: 0, fullSince: 0, fullUntil: 0 };

  constructor(
    private readonly model: string,
    private readonly price: Price | undefined,
    private readonly batching: Batching,
    { patience }: Limits,
    private readonly context: CallContext,
  ) {
    this.tracker = new Tracker(batching, patience, context);
  }

  /** One try at a call. It gives why it failed, or nothing once the reply is in the journal. */
  send(call: BatchedCall, request: ChatRequest, seed: number): Promise<CallError | undefined> {
    this.context.stopped.throwIfAborted();
    const bytes = Buffer.byteLength(this.batching.line(call.key, request, seed));
    if (bytes > MAX_FILE_BYTES)
      return Promise.resolve(new CallError('lasting', 'It is too large for a batch.'));
    const tokens = inputBytes(request) / BYTES_PER_TOKEN;
    return new Promise((resolve, reject) => {
      this.waiting.push({ ...call, request, seed, bytes, tokens, resolve, reject });
      this.lastAdded = now();
      void this.sendAll();
    });
  }

  /** Waits for a batch that an earlier run left. */
  follow(record: BatchRecord): Promise<Failures> {
    const { batches, budget } = this.context;
    const follow = async (): Promise<Failures> => {
      budget?.expectBatch(record.name);
      const status = await this.tracker.recover(record);
      if (!status) return new Map();
      const ended = status.hasEnded ? status : await this.tracker.ended(record);
      const failures = await this.tracker.collect(record, ended);
      // What stopped it then may have been mended since.
      return new Map([...failures].filter(([, { kind }]) => kind === 'lasting'));
    };
    if (!batches.followed.has(record.name)) batches.followed.set(record.name, follow());
    return batches.followed.get(record.name) as Promise<Failures>;
  }

  /** Journals the batches that nobody asked for, if they have ended. */
  async sweep(): Promise<void> {
    const { batches, stopped, note } = this.context;
    for (const record of batches.left) {
      if (stopped.aborted || record.account !== this.batching.account || batches.followed.has(record.name))
        continue;
      batches.followed.set(record.name, Promise.resolve(new Map()));
      try {
        const status = await this.tracker.recover(record);
        if (!status) continue;
        if (status.hasEnded) await this.tracker.collect(record, status);
        const fate = status.hasEnded
          ? 'has ended, and its replies are kept'
          : 'is still running. A later run keeps its replies';
        note(
          `Batch ${record.id}, of ${plural(record.calls.length, 'call')} that this run does not need, ${fate}.`,
        );
      } catch (error) {
        if (!(error instanceof Halt)) throw error;
        note(error.message);
      } finally {
        batches.followed.delete(record.name);
      }
    }
  }

  private async sendAll(): Promise<void> {
    if (this.isSending) return;
    this.isSending = true;
    try {
      while (this.waiting.length > 0) {
        this.context.stopped.throwIfAborted();
        const { count, isFull, isQueueFull } = this.measure();
        const quiet = Math.min(QUIET.most, QUIET.least + this.waiting.length * QUIET.perCall);
        const delay = Math.max(isFull ? 0 : this.lastAdded + quiet, this.queue.fullUntil) - now();
        if (delay > 0) await wait(Math.min(delay, QUIET.least), this.context.stopped);
        else if (isQueueFull) await Promise.race(this.out.keys());
        else await this.submit(count);
      }
    } catch (error) {
      this.context.stop(error);
      for (const call of this.waiting.splice(0)) call.reject(error);
    } finally {
      this.isSending = false;
    }
  }

  /** How many of the waiting calls make the next batch. */
  private measure(): { count: number; isFull: boolean; isQueueFull: boolean } {
    const { room } = this.queue;
    const size = this.batching.terms?.size ?? 0;
    let [count, bytes, tokens] = [0, 0, 0];
    for (const call of this.waiting) {
      const isOver = bytes + call.bytes > MAX_FILE_BYTES || tokens + call.tokens > room;
      if (count === size || (count > 0 && isOver)) break;
      [count, bytes, tokens] = [count + 1, bytes + call.bytes, tokens + call.tokens];
    }
    const isFull = count === size || count < this.waiting.length;
    return { count, isFull, isQueueFull: this.out.size > 0 && this.tokensOut + tokens > room };
  }

  private get tokensOut(): number {
    return [...this.out.values()].reduce((sum, tokens) => sum + tokens, 0);
  }

  private async submit(count: number): Promise<void> {
    const { batches, budget } = this.context;
    const { model, price, batching, tracker } = this;
    const calls = this.waiting.splice(0, count);
    const record: BatchRecord = {
      name: randomBytes(8).toString('hex'),
      account: batching.account,
      model,
      price,
      discount: batching.terms?.discount ?? 0,
      time: Date.now(),
      calls: [],
    };
    try {
      this.context.journal().reserve();
      // Saved first, so that a later run gives back a reservation whose batch was never made.
      batches.save(record);
      const worsts = calls.map(({ worst }) => worst);
      const fitting = await budget?.reserveBatch(model, record.name, worsts).catch((error: unknown) => {
        batches.remove(record);
        throw error;
      });
      this.waiting = calls.splice(fitting ?? count).concat(this.waiting);
      record.calls = calls.map(({ key, stage, rolloutId, tries, worst, logprobs }) => ({
        key,
        stage,
        rolloutId,
        tries,
        worst,
        logprobs,
      }));
      await tracker.submit(
        record,
        (function* () {
          for (const { key, request, seed } of calls) yield batching.line(key, request, seed);
        })(),
      );
    } catch (error) {
      this.waiting = calls.concat(this.waiting);
      throw error;
    }
    const finished: Promise<void> = this.finish(record, calls, this.tokensOut)
      .catch((error: unknown) => {
        this.context.stop(error);
        for (const call of calls) call.reject(error);
      })
      .finally(() => this.out.delete(finished));
    this.out.set(finished, tokensOf(calls));
  }

  /** `ahead` is the tokens of ours that were out when it was sent. */
  private async finish(record: BatchRecord, calls: Waiting[], ahead: number): Promise<void> {
    const status = await this.tracker.ended(record);
    if (status.queueLimit !== undefined) {
      this.tracker.close(record, 0);
      return this.makeRoom(calls, ahead, status.queueLimit, status.faults[0]?.message ?? '');
    }
    const failures = await this.tracker.collect(record, status);
    const { queue } = this;
    Object.assign(queue, { refusals: 0, fullSince: 0, room: Math.min(1.25 * queue.room, queue.limit) });
    if (failures.size > 0)
      this.context.notify(
        `${this.model}: batch ${record.id} is ${status.state}, without ${formatCount(failures.size)} of its replies.`,
      );
    for (const call of calls) call.resolve(failures.get(call.key));
  }

  /** A batch that the queue had no room for cost nothing. Its calls go again, in smaller batches or later. */
  private makeRoom(calls: Waiting[], ahead: number, limit: number, message: string): void {
    const { queue } = this;
    const tokens = ahead + tokensOf(calls);
    if (calls.length === 1 && ahead === 0 && tokens > limit) {
      calls[0]?.resolve(new CallError('lasting', message));
      return;
    }
    queue.limit = limit;
    // A token is at least a byte, so below this our own calls cannot have filled it.
    const areOthers =
      ahead === 0 && (calls.length === 1 || (limit < Infinity && tokens * BYTES_PER_TOKEN < limit));
    if (!areOthers)
      queue.room = Math.min(queue.room, Math.max(ahead, tokens > limit ? 0.9 * limit : tokens / 2));
    queue.fullSince ||= now();
    if (now() - queue.fullSince > LONGEST_QUEUE)
      throw new Halt(`The batch queue of "${this.model}" stays full. ${message}`);
    const delay = areOthers ? Math.max(backoff(++queue.refusals), (now() - queue.fullSince) / 10) : 0;
    queue.fullUntil = now() + delay;
    const plan = areOthers ? `trying again in ${formatDuration(delay)}` : 'sending fewer calls at a time';
    this.context.notify(`${this.model}: ${message} (${plan})`);
    this.waiting = calls.concat(this.waiting);
    void this.sendAll();
  }
}
