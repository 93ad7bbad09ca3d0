import pLimit, { type LimitFunction } from 'p-limit';
import { Halt, UNSENT_REASON, UsageError } from '../schemas/errors.ts';
import { contentHash } from '../schemas/hash.ts';
import {
  type ChatRequest,
  type ModelRequest,
  type Sampling,
  samplingKey,
  type TextRequest,
} from '../schemas/model.ts';
import { splitReasoning } from '../schemas/reasoning.ts';
import { type Call, type Logprobs, NO_OUTCOME, type Outcome } from '../schemas/rows.ts';
import type { ToolCall } from '../schemas/tools.ts';
import { Batcher } from './batch/batcher.ts';
import type { OpenBatches } from './batch/open-batches.ts';
import type { Journal } from './journal/journal.ts';
import { type Limiter, LocalLimiter } from './limits/limiter.ts';
import { Quota } from './limits/quota.ts';
import { CallError, type Provider, type Served } from './provider.ts';
import { failedAfter, newCall, type Place, type Tried } from './record.ts';
import { Retrier } from './retry.ts';
import type { Budget } from './spend/budget.ts';
import { costOf, costOfFailure, discounted, inputBytes, maxTokensOf, worstCost } from './spend/cost.ts';

/** So many new failures in a row mean that the model is at fault, not the rows. */
const FAILURE_STREAK = 50;

const PROBE: TextRequest = { context: 'The sky is', target: ' blue today.' };

const UNSENT: Outcome = { ...NO_OUTCOME, error: UNSENT_REASON };

/** What all the models of a run share. */
export interface CallContext {
  run: string;
  /** The store's folder. */
  store: string;
  journal(): Journal;
  batches: OpenBatches;
  /** The models opened so far, by identity, with the identities of their addresses. */
  identities: Map<string, { name: string; own: string[] }>;
  budget: Budget | undefined;
  retryFailed: boolean;
  /** For a server, which has no next run to try passing failures again. */
  outlastsFailures: boolean;
  /** For a dry run. A call that is not in the journal is shown to this, and fails unsent. */
  rehearse?(model: Model, request: ModelRequest, site: CallSite, key: string): void;
  stopped: AbortSignal;
  /** Ends all calling: with a `Halt`, or with whatever error a call met. */
  stop(reason: unknown): void;
  notify(message: string): void;
  /** Something that the user should read when the run ends. */
  note(message: string): void;
}

export interface CallSite {
  stage: string;
  rolloutId: string | null;
  /** Tells apart calls whose requests are equal. It is part of the journal's key. */
  draw: { sample: number; attempt: number; turn?: { problem: string; step: number } };
}

export interface Answer {
  /** With reasoning taken out of the reply, and the cost at today's price, less the discount that it was bought at. */
  outcome: Outcome;
  /** For a text that was scored, or a reply that was asked for with `logprobs`. */
  logprobs?: Logprobs;
  tool_calls?: ToolCall[];
  key: string;
  lasting: boolean;
  time: number;
  /** `shared` is a call that another row of this run made. */
  source: 'new' | 'shared' | 'earlier';
}

/** Calls of one kind. A slot is held until the record is written, so a crash loses no more than one call a slot. */
interface Lane {
  slots: LimitFunction;
  limiter: Limiter;
}

/** Servers take seeds of 31 bits at least. */
const seedOf = (key: string): number => Number.parseInt(key.slice(-8), 16) >>> 1;

/** A model that is paid for once: each call is looked up in the journal, and written there before it is used. */
export class Model {
  private readonly chat: Lane;
  private readonly scoring: Lane;
  private readonly batcher: Batcher | undefined;
  private readonly retrier: Retrier;
  private readonly pending = new Map<string, Promise<Call>>();
  private streak = 0;

  constructor(
    readonly name: string,
    readonly sampling: Sampling,
    readonly provider: Provider,
    private readonly context: CallContext,
  ) {
    const { limits, batching, price } = provider;
    const quota = new Quota(limits);
    const lane = (concurrency: number): Lane => ({
      slots: pLimit(concurrency),
      limiter: new LocalLimiter({ ...limits, concurrency }, quota, context.stopped),
    });
    [this.chat, this.scoring] = [lane(limits.concurrency), lane(limits.scoringConcurrency)];
    this.retrier = new Retrier(limits, context.stopped, (text) => context.notify(`${name}: ${text}`));
    if (batching && price !== 'free') this.batcher = new Batcher(name, price, batching, limits, context);
  }

  /** The most calls that go in one batch, if its calls do. */
  get batchSize(): number | undefined {
    return this.provider.batching?.terms?.size;
  }

  /** The calls that it can have under way at once. */
  get window(): number {
    return this.batchSize ?? this.provider.limits.concurrency;
  }

  /** What a new reply would be billed at. */
  get price(): Provider['price'] {
    return discounted(this.provider.price, this.provider.batching?.terms?.discount);
  }

  /** All that shapes this model's replies, besides the request. */
  get replyKey(): unknown {
    return [this.provider.identity, samplingKey(this.sampling)];
  }

  /** All that shapes this model's rows. */
  get cacheKey(): unknown {
    return [this.replyKey, this.provider.price];
  }

  /** A failed call resolves, with the status `failed`. It throws only when the run has stopped. */
  async ask(given: ModelRequest, site: CallSite): Promise<Answer> {
    const request = this.withSampling(given);
    // A run stops when the weights change, but a server goes on with the new ones.
    if (this.context.outlastsFailures) await this.provider.refresh?.();
    const key = contentHash([
      this.provider.identity,
      'messages' in request ? samplingKey(request) : request,
      site.draw,
    ]);
    const underWay = this.pending.get(key);
    if (underWay) return this.answer(await underWay, 'shared');

    const known = this.context.journal().find(key);
    if (known && this.context.batches.unclaimed.delete(key)) return this.answer(known, 'new');
    if (known?.run === this.context.run && !this.context.outlastsFailures)
      return this.answer(known, 'shared');
    const keepsFailures = !this.context.retryFailed && request !== PROBE;
    if (known && (known.status !== 'failed' || (known.lasting && keepsFailures))) {
      return this.answer(known, 'earlier');
    }
    if (this.context.rehearse) {
      this.context.rehearse(this, request, site, key);
      return { outcome: UNSENT, key, lasting: false, time: 0, source: 'shared' };
    }
    const call = this.call(key, request, site, known !== undefined);
    this.pending.set(key, call);
    try {
      return this.answer(await call, 'new');
    } catch (error) {
      // If one reply cannot be kept or afforded, no more must be asked for.
      this.context.stop(error);
      throw error;
    } finally {
      this.pending.delete(key);
    }
  }

  /** Finds out whether it can score a given text. It throws a `UsageError` if not, and a `Halt` if it is down. */
  async probe(stage: string): Promise<Answer> {
    const site = { stage, rolloutId: null, draw: { sample: 0, attempt: 0 } };
    const answer = await this.ask(PROBE, site);
    const { status, error } = answer.outcome;
    if (status !== 'failed' || this.context.rehearse) return answer;
    if (!answer.lasting) throw new Halt(`Model "${this.name}" is not working. ${error}`);
    throw new UsageError(
      `Model "${this.name}" cannot score a given text. Use "provider: local", or a vLLM, SGLang or llama-server address. ${error}`,
    );
  }

  /** Resolves once no call is under way, even one whose caller has gone, and batches that have ended are in. */
  async settled(): Promise<void> {
    while (this.pending.size > 0) await Promise.allSettled(this.pending.values());
    if (!this.context.rehearse) await this.batcher?.sweep().catch(this.context.stop);
  }

  /** Sampling settings shape only chat. Turning `logprobs` off is the same as never setting it. */
  private withSampling(given: ModelRequest): ModelRequest {
    if (!('messages' in given)) return given;
    const request = { ...this.sampling, ...given };
    return request.logprobs === false ? { ...request, logprobs: undefined } : request;
  }

  private laneFor(request: ModelRequest): Lane {
    return 'messages' in request ? this.chat : this.scoring;
  }

  private answer(call: Call, source: Answer['source']): Answer {
    const {
      key,
      run,
      stage,
      model,
      rollout_id,
      time,
      seconds,
      tries,
      lasting,
      reported_cost,
      batch,
      discount,
      logprobs,
      tool_calls,
      ...outcome
    } = call;
    outcome.cost = reported_cost;
    if (outcome.reply !== null) Object.assign(outcome, splitReasoning(outcome.reply, outcome.reasoning));
    outcome.cost = costOf(outcome, discounted(this.provider.price, discount));
    return { outcome, logprobs, tool_calls, key, lasting, time, source };
  }

  private async call(
    key: string,
    request: ModelRequest,
    site: CallSite,
    failedBefore: boolean,
  ): Promise<Call> {
    const { run, batches, outlastsFailures } = this.context;
    const place = {
      key,
      run,
      stage: site.stage,
      model: this.name,
      rolloutId: site.rolloutId,
      started: Date.now(),
    };
    // A server cannot keep its client waiting for a batch.
    const left = outlastsFailures ? undefined : batches.holding(key);
    if (left && this.batcher) {
      const failure = (await this.batcher.follow(left)).get(key);
      const call = failure ? await this.keep(place, failedAfter(1, failure)) : this.collected(key);
      if (call) return call;
    }
    if (this.batchSize && this.batcher && 'messages' in request)
      return this.callInBatch(this.batcher, place, request);
    return this.callLive(place, request, failedBefore);
  }

  private async callLive(place: Place, request: ModelRequest, failedBefore: boolean): Promise<Call> {
    const { slots, limiter } = this.laneFor(request);
    const { identity } = this.provider;
    const { kept, failure } = await slots(async () => {
      const started = Date.now();
      const demand = { inputBytes: inputBytes(request), maxTokens: maxTokensOf(request) };
      let tried = await this.retrier.run(limiter, demand, () => this.attempt(request, seedOf(place.key)));
      if (this.provider.identity !== identity)
        tried = failedAfter(
          tried.tries,
          new CallError('passing', 'Its server changed weights during the call.'),
        );
      if (request === PROBE && tried.failure?.kind === 'unable')
        tried.failure = new CallError('lasting', tried.failure.message);
      const kept = this.keep({ ...place, started }, tried);
      if (request !== PROBE) this.watch(request, tried, failedBefore);
      return { kept, failure: tried.failure };
    });
    const call = await kept;
    // A limit is no fault of the row, which is left for the next run.
    if (failure?.details.isLimit) this.context.stopped.throwIfAborted();
    return call;
  }

  private async callInBatch(batcher: Batcher, place: Place, request: ChatRequest): Promise<Call> {
    const { price } = this;
    const worst = this.context.budget && typeof price === 'object' ? worstCost(request, price) : 0;
    for (let tries = 1; ; tries++) {
      const failure = await batcher.send(
        { ...place, tries, worst, logprobs: request.logprobs },
        request,
        seedOf(place.key),
      );
      if (!failure) return this.collected(place.key) as Call;
      if (failure.mayPass && tries <= this.provider.limits.retries) continue;
      const stops = failure.kind === 'fatal' || failure.kind === 'unable';
      if (stops) this.context.stop(this.notWorking(failure));
      return this.keep(place, failedAfter(tries, failure), this.provider.batching?.terms);
    }
  }

  /** The reply that a batch has put in the journal. */
  private collected(key: string): Call | undefined {
    this.context.batches.unclaimed.delete(key);
    const call = this.context.journal().find(key);
    return call?.status === 'failed' ? undefined : call;
  }

  /** Writes at once, and resolves when the record is flushed. */
  private keep(place: Place, tried: Tried, batch?: { discount: number }): Promise<Call> {
    const call = newCall(place, tried, this.provider.price, batch);
    return this.context
      .journal()
      .append(call)
      .then(() => call);
  }

  private async attempt(request: ModelRequest, seed: number): Promise<Served> {
    const { budget, stopped } = this.context;
    const { price } = this.provider;
    const send = (): Promise<Served> =>
      'messages' in request ? this.provider.send(request, seed) : this.provider.score(request);
    this.context.journal().reserve();
    if (!budget || !price || price === 'free') return send();

    const worst = worstCost(request, price);
    const settle = await budget.reserve(this.name, worst);
    let cost = 0;
    try {
      stopped.throwIfAborted();
      // So it stays if the call is given up in flight.
      cost = worst;
      const outcome = await send();
      cost = costOf(outcome, price) ?? worst;
      return outcome;
    } catch (error) {
      if (error instanceof CallError) cost = costOfFailure(error, price, worst);
      throw error;
    } finally {
      settle(cost);
    }
  }

  private notWorking({ message }: CallError): Halt {
    return new Halt(`Model "${this.name}" is not working. ${message}`);
  }

  /** Stops the run when going on could only fail the remaining rows too. */
  private watch(request: ModelRequest, { failure }: Tried, failedBefore: boolean): void {
    if (!failure) {
      this.streak = 0;
      return;
    }
    // The probe has shown that scoring works, so a text that is refused is itself at fault.
    const isUntried = 'messages' in request && !this.retrier.hasWorked;
    // Rows that failed before come first in a resumed run, and must not block the rest for ever.
    if (!failedBefore && (failure.kind === 'passing' || isUntried)) this.streak++;
    const { slots } = this.laneFor(request);
    const isDown = failure.kind === 'busy' || this.streak >= Math.max(FAILURE_STREAK, slots.concurrency);
    const isHopeless = failure.kind === 'fatal' || failure.kind === 'unable' || failure.details.isLimit;
    if (isHopeless || (isDown && slots.pendingCount > 0)) this.context.stop(this.notWorking(failure));
  }
}
