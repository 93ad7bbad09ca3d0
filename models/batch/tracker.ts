import { createWriteStream, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Halt } from '../../schemas/errors.ts';
import { formatCount, formatDuration, plural } from '../../schemas/text.ts';
import { now } from '../limits/limiter.ts';
import type { CallContext } from '../model.ts';
import { CallError, type Served } from '../provider.ts';
import { newCall } from '../record.ts';
import { backoff, wait } from '../retry.ts';
import { costOf, costOfFailure, discounted } from '../spend/cost.ts';
import type { BatchApi, Batching, BatchLine, BatchStatus } from './api.ts';
import type { BatchRecord, Failures } from './open-batches.ts';

/** Seconds between polls: a share of the wait so far, within bounds. */
const POLL = { share: 0.1, least: 0.2, most: 60 };

/** Seconds between two messages about one batch, and for a request that a killed run sent to take effect. */
const MESSAGE_GAP = 300;
const LANDING = 1;

/** Takes one batch from its upload to the journal. Every step is saved, so a later run can take over at any of them. */
export class Tracker {
  constructor(
    private readonly batching: Batching,
    private readonly patience: number,
    private readonly context: CallContext,
  ) {}

  /** The record is saved, and its money reserved, before this is called. */
  async submit(record: BatchRecord, lines: Iterable<string>): Promise<void> {
    const { batches, stopped } = this.context;
    const path = batches.pathOf(record, 'jsonl');
    let mayExist = false;
    try {
      await pipeline(lines, createWriteStream(path));
      const file = await this.persist((api) => api.upload(path));
      rmSync(path);
      record.file = file;
      batches.save(record);
      stopped.throwIfAborted();
      record.id = await this.persist(async (api) => {
        // A request that broke off may have been carried out.
        const found = mayExist && (await this.find(api, record));
        if (found) return found;
        mayExist = true;
        return api.create(file, record.name).catch((error: unknown) => {
          if (error instanceof CallError && !error.details.maybeBilled) mayExist = false;
          throw error;
        });
      });
    } catch (error) {
      if (!mayExist) this.close(record, 0);
      throw error;
    }
    batches.save(record);
  }

  /** The state of a batch that an earlier run left. Nothing, if that run never got to create it. */
  async recover(record: BatchRecord): Promise<BatchStatus | undefined> {
    if (!record.id) {
      record.id = await this.persist((api) => this.find(api, record));
      if (!record.id) return void this.close(record, 0);
      this.context.batches.save(record);
    }
    return this.status(record);
  }

  async ended(record: BatchRecord): Promise<BatchStatus> {
    const started = now();
    let told = { time: -Infinity, state: '' };
    for (;;) {
      const status = await this.status(record);
      const { state, done } = status;
      if (status.hasEnded) return status;
      if (state !== told.state || now() - told.time > MESSAGE_GAP) {
        told = { time: now(), state };
        const age = formatDuration((Date.now() - record.time) / 1000);
        this.context.notify(
          `${record.model}: waiting for batch ${record.id}, ${state} after ${age}, with ${formatCount(done)} of ${plural(record.calls.length, 'call')} done. It goes on if this run is stopped.`,
        );
      }
      await wait(
        Math.min(POLL.most, Math.max(POLL.least, (now() - started) * POLL.share)),
        this.context.stopped,
      );
    }
  }

  /** Journals the replies of a batch that has ended, and settles its cost. */
  async collect(record: BatchRecord, { state, files, faults }: BatchStatus): Promise<Failures> {
    const { batches, run } = this.context;
    const journal = this.context.journal();
    const price = discounted(record.price, record.discount);
    const missing = new Map(record.calls.map((call) => [call.key, call]));
    const failures: Failures = new Map();
    const flushes = new Set<Promise<void>>();
    let [cost, isLost] = [0, false];

    const take = ({ key, read }: BatchLine): void => {
      const call = missing.get(key);
      if (!call) return;
      missing.delete(key);
      let outcome: Served;
      try {
        outcome = read(call.logprobs ?? false);
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        cost += costOfFailure(error, price, call.worst);
        return void failures.set(key, error);
      }
      cost += costOf(outcome, price) ?? call.worst;
      // A run that was killed here has journaled some already.
      if ((journal.find(key)?.status ?? 'failed') !== 'failed') return;
      const place = { ...call, run, model: record.model, started: record.time };
      const flushed = journal.append(newCall(place, { outcome, tries: call.tries }, record.price, record));
      flushed.catch(() => undefined);
      flushes.add(flushed);
      batches.unclaimed.add(key);
    };
    journal.reserve();
    for (const file of files) {
      await this.persist((api) =>
        api.read(file, take).catch((error: unknown) => {
          // The server keeps results for only so long.
          if (!(error instanceof CallError && error.details.status === 404)) throw error;
          isLost = true;
        }),
      );
    }
    await Promise.all(flushes);

    const faultOf = new Map(faults.map(({ line, message }) => [line, message]));
    const general = faultOf.get(undefined);
    const unanswered =
      general === undefined
        ? new CallError('passing', `Batch ${record.id} ended as ${state}, without this reply.`)
        : new CallError('fatal', `Batch ${record.id} was refused: ${general}`);
    for (const [at, { key, worst }] of record.calls.entries()) {
      if (!missing.has(key)) continue;
      const fault = faultOf.get(at + 1);
      failures.set(key, fault === undefined ? unanswered : new CallError('lasting', fault));
      // Only a batch that was cut short is known not to bill what it leaves out.
      if (state === 'completed' || isLost) cost += worst;
    }
    this.close(record, cost);
    return failures;
  }

  close(record: BatchRecord, cost: number): void {
    this.context.budget?.settleBatch(record.name, cost);
    this.context.batches.remove(record);
  }

  private async find(api: BatchApi, { file, name, time }: BatchRecord): Promise<string | undefined> {
    if (!file) return undefined;
    const found = await api.find(file, name, time);
    if (found) return found;
    await wait(LANDING, this.context.stopped);
    return api.find(file, name, time);
  }

  private status(record: BatchRecord): Promise<BatchStatus> {
    return this.persist((api) =>
      api.status(record.id as string).catch((error: unknown) => {
        if (!(error instanceof CallError && error.details.status === 404)) throw error;
        throw new Halt(
          `The server does not know batch ${record.id} of "${record.model}". Use the key that made it, or delete batches/${record.name}.json from the store to buy its calls again.`,
        );
      }),
    );
  }

  private async persist<T>(step: (api: BatchApi) => Promise<T>): Promise<T> {
    for (let tries = 1, deadline = now() + this.patience; ; tries++) {
      try {
        return await step(await this.batching.api());
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        const delay = Math.max(error.details.retryAfter ?? 0, backoff(tries));
        if (!error.mayPass || now() + delay > deadline) {
          const hint = error.details.status === 404 ? ' If the server has no Batch API, remove "batch".' : '';
          throw new Halt(`The Batch API is not working. ${error.message}${hint}`);
        }
        if (tries === 2) this.context.notify(`${error.message} (trying again in ${formatDuration(delay)})`);
        await wait(delay, this.context.stopped);
      }
    }
  }
}
