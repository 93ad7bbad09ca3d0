import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../schemas/text.ts';
import { type Ending, type Limiter, now } from './limits/limiter.ts';
import type { Demand } from './limits/quota.ts';
import { CallError, type Limits, type Served } from './provider.ts';
import { failedAfter, type Tried } from './record.ts';

const FIRST_DELAY = 0.5;
const LONGEST_DELAY = 15;
const FREE_TRIES = 3;
/** Seconds between two warnings about one model. */
const WARNING_GAP = 10;

/** The one retry loop of live calls. It holds what a model's calls share: when the server last worked. */
export class Retrier {
  /** Whether the server has answered a call in this run. */
  hasWorked = false;
  private lastWorked = 0;
  private lastWarned = -Infinity;
  private inFlight = new Set<{ started: number }>();

  constructor(
    private readonly limits: Limits,
    private readonly stopped: AbortSignal,
    private readonly warn: (message: string) => void,
  ) {}

  async run(limiter: Limiter, demand: Demand, attempt: () => Promise<Served>): Promise<Tried> {
    let passing = 0;
    let busySince: number | undefined;
    for (let tries = 1; ; tries++) {
      const permit = await limiter.admit(demand);
      const flight = { started: now() };
      let ending: Ending = {};
      let failure: CallError;
      try {
        this.stopped.throwIfAborted();
        this.inFlight.add(flight);
        const outcome = await attempt();
        this.hasWorked = true;
        this.lastWorked = now();
        ending = { tokens: (outcome.input_tokens ?? 0) + (outcome.output_tokens ?? 0) || undefined };
        return { outcome, tries };
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        failure = error;
        ending = { ...error.details, isRefused: error.kind === 'busy' };
      } finally {
        this.inFlight.delete(flight);
        permit(ending);
      }

      const isBusy = failure.kind === 'busy';
      const { retryAfter: asked = 0, isLimit } = failure.details;
      if (isBusy) busySince ??= flight.started;
      const goesOn = isBusy
        ? this.isWorthWaiting(busySince ?? 0, asked)
        : failure.kind === 'passing' && passing++ < this.limits.retries && asked <= this.limits.patience;
      if (!goesOn) return failedAfter(tries, failure);
      // The limiter spaces out the tries at a rate limit, unless it is this call that keeps being refused.
      const step = isLimit ? tries - FREE_TRIES : tries;
      const delay = Math.max(asked, step > 0 ? backoff(step) : 0);
      this.report(failure, delay);
      if (delay > 0) await wait(delay, this.stopped);
    }
  }

  /** A server that still answers other calls, or is still working on one, is busy and not dead. */
  private isWorthWaiting(busySince: number, asked: number): boolean {
    const [oldest] = this.inFlight;
    if (oldest && oldest.started < now() - this.limits.patience / 2) return true;
    return now() + asked - Math.max(busySince, this.lastWorked) < this.limits.patience;
  }

  private report(failure: CallError, delay: number): void {
    if (now() - this.lastWarned < WARNING_GAP || this.stopped.aborted) return;
    this.lastWarned = now();
    this.warn(`${failure.message} (trying again${delay > 0 ? ` in ${formatDuration(delay)}` : ''})`);
  }
}

/** Throws the reason for a stop. */
export async function wait(seconds: number, stopped: AbortSignal): Promise<void> {
  await sleep(seconds * 1000, undefined, { signal: stopped }).catch(() => stopped.throwIfAborted());
}

/** Jitter keeps calls that failed together from returning together. */
export function backoff(tries: number): number {
  return Math.min(LONGEST_DELAY, FIRST_DELAY * 2 ** (tries - 1)) * (0.5 + Math.random() / 2);
}
