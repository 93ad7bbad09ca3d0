import pLimit, { type LimitFunction } from 'p-limit';
import { Halt, UNSENT_REASON, UsageError } from '../schemas/errors.ts';
import { contentHash } from '../schemas/hash.ts';
import { type ModelRequest, type Sampling, samplingKey, type TextRequest } from '../schemas/model.ts';
import { splitReasoning } from '../schemas/reasoning.ts';
import { type Call, type Logprobs, NO_OUTCOME, type Outcome } from '../schemas/rows.ts';
import type { ToolCall } from '../schemas/tools.ts';
import type { Journal } from './journal/journal.ts';
import { CallError, type Provider, type Served } from './provider.ts';
import { Retrier, type Tried } from './retry.ts';
import { type Budget, costOf, worstCost } from './spend.ts';

/** So many new failures in a row mean that the model is at fault, not the rows. */
const FAILURE_STREAK = 50;

const PROBE: TextRequest = { context: 'The sky is', target: ' blue today.' };

const UNSENT: Outcome = { ...NO_OUTCOME, error: UNSENT_REASON };

/** What all the models of a run share. */
export interface CallContext {
  run: string;
  journal(): Journal;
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
}

export interface CallSite {
  stage: string;
  rolloutId: string | null;
  /** Tells apart calls whose requests are equal. It is part of the journal's key. */
  draw: { sample: number; attempt: number; turn?: { problem: string; step: number } };
}

export interface Answer {
  /** With reasoning taken out of the reply, and the cost at today's price. */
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

/** A model that is paid for once: each call is looked up in the journal, and written there before it is used. */
export class Model {
  private readonly identityHash: string;
  private readonly chatSlots: LimitFunction;
  private readonly scoringSlots: LimitFunction;
  private readonly retrier: Retrier;
  private readonly pending = new Map<string, Promise<Call>>();
  private streak = 0;

  constructor(
    readonly name: string,
    readonly sampling: Sampling,
    readonly provider: Provider,
    private readonly context: CallContext,
  ) {
    this.identityHash = contentHash(provider.identity);
    this.chatSlots = pLimit(provider.limits.concurrency);
    this.scoringSlots = pLimit(provider.limits.scoringConcurrency);
    this.retrier = new Retrier(provider.limits, context.stopped, (text) =>
      context.notify(`${name}: ${text}`),
    );
  }

  /** All that shapes this model's replies, besides the request. */
  get replyKey(): unknown {
    return [this.identityHash, samplingKey(this.sampling)];
  }

  /** All that shapes this model's rows. */
  get cacheKey(): unknown {
    return [this.replyKey, this.provider.price];
  }

  /** A failed call resolves, with the status `failed`. It throws only when the run has stopped. */
  async ask(given: ModelRequest, site: CallSite): Promise<Answer> {
    const request = this.withSampling(given);
    const key = contentHash([
      this.identityHash,
      'messages' in request ? samplingKey(request) : request,
      site.draw,
    ]);
    const underWay = this.pending.get(key);
    if (underWay) return this.answer(await underWay, 'shared');

    const known = this.context.journal().find(key);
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

  /** Resolves once no call is under way, even one whose caller has gone. */
  async settled(): Promise<void> {
    while (this.pending.size > 0) await Promise.allSettled(this.pending.values());
  }

  /** Sampling settings shape only chat. Turning `logprobs` off is the same as never setting it. */
  private withSampling(given: ModelRequest): ModelRequest {
    if (!('messages' in given)) return given;
    const request = { ...this.sampling, ...given };
    return request.logprobs === false ? { ...request, logprobs: undefined } : request;
  }

  private slotsFor(request: ModelRequest): LimitFunction {
    return 'messages' in request ? this.chatSlots : this.scoringSlots;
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
      logprobs,
      tool_calls,
      ...outcome
    } = call;
    outcome.cost = reported_cost;
    if (outcome.reply !== null) Object.assign(outcome, splitReasoning(outcome.reply, outcome.reasoning));
    outcome.cost = costOf(outcome, this.provider.price);
    return { outcome, logprobs, tool_calls, key, lasting, time, source };
  }

  private async call(
    key: string,
    request: ModelRequest,
    site: CallSite,
    failedBefore: boolean,
  ): Promise<Call> {
    // The slot is held until the record is written, so a crash loses no more than one call a slot.
    const { call, flushed } = await this.slotsFor(request)(async () => {
      const started = Date.now();
      // Servers take seeds of 31 bits at least.
      const seed = Number.parseInt(key.slice(-8), 16) >>> 1;
      const tried = await this.retrier.run(() => this.attempt(request, seed));
      const time = Date.now();
      const kind = tried.failure?.kind;
      const call: Call = {
        key,
        run: this.context.run,
        stage: site.stage,
        model: this.name,
        rollout_id: site.rolloutId,
        time,
        seconds: (time - started) / 1000,
        tries: tried.tries,
        lasting: kind === 'lasting' || (kind === 'unable' && request === PROBE),
        reported_cost: tried.outcome.cost,
        ...tried.outcome,
        cost: costOf(tried.outcome, this.provider.price),
      };
      const flushed = this.context.journal().append(call);
      if (request !== PROBE) this.watch(request, tried, failedBefore);
      return { call, flushed };
    });
    await flushed;
    return call;
  }

  private async attempt(request: ModelRequest, seed: number): Promise<Served> {
    const { budget, stopped } = this.context;
    const { price } = this.provider;
    const send = (): Promise<Served> =>
      'messages' in request ? this.provider.send(request, seed) : this.provider.score(request);
    this.context.journal().reserve();
    if (!budget || !price || price === 'free') return send();

    const worst = worstCost(request, price);
    const settle = await budget.reserve(worst);
    let cost = 0;
    try {
      stopped.throwIfAborted();
      const outcome = await send();
      cost = costOf(outcome, price) ?? worst;
      return outcome;
    } catch (error) {
      if (error instanceof CallError && error.details.maybeBilled) cost = worst;
      throw error;
    } finally {
      settle(cost);
    }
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
    const slots = this.slotsFor(request);
    const isDown = failure.kind === 'busy' || this.streak >= Math.max(FAILURE_STREAK, slots.concurrency);
    if (failure.kind === 'fatal' || failure.kind === 'unable' || (isDown && slots.pendingCount > 0)) {
      this.context.stop(new Halt(`Model "${this.name}" is not working. ${failure.message}`));
    }
  }
}
