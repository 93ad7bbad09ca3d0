import { setTimeout as sleep } from 'node:timers/promises';
import { NO_OUTCOME } from '../schemas/rows.ts';
import { formatDuration } from '../schemas/text.ts';
import { CallError, type Limits, type Served } from './provider.ts';

const FIRST_DELAY = 0.5;
const LONGEST_DELAY = 15;
/** Seconds between two warnings about one model. */
const WARNING_GAP = 10;

export interface Tried {
  outcome: Served;
  tries: number;
  failure?: CallError;
}

const now = (): number => performance.now() / 1000;

/** The one retry loop. It holds what a model's calls share: when the server last worked, and how long to pause. */
export class Retrier {
  /** Whether the server has answered a call in this run. */
  hasWorked = false;
  private lastWorked = 0;
  private pausedUntil = 0;
  private lastWarned = -Infinity;
  private inFlight = new Set<{ started: number }>();

  constructor(
    private readonly limits: Limits,
    private readonly stopped: AbortSignal,
    private readonly warn: (message: string) => void,
  ) {}

  async run(attempt: () => Promise<Served>): Promise<Tried> {
    let passing = 0;
    let busySince: number | undefined;
    for (let tries = 1; ; tries++) {
      while (this.pausedUntil > 0 && this.pausedUntil > now()) await this.wait(this.pausedUntil - now());
      this.stopped.throwIfAborted();
      const flight = { started: now() };
      let failure: CallError;
      try {
        this.inFlight.add(flight);
        const outcome = await attempt();
        this.hasWorked = true;
        this.lastWorked = now();
        return { outcome, tries };
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        failure = error;
      } finally {
        this.inFlight.delete(flight);
      }

      const asked = failure.details.retryAfter;
      const delay = Math.max(asked ?? 0, backoff(asked === undefined ? tries : 0));
      if (failure.kind === 'busy') busySince ??= flight.started;
      const goesOn =
        failure.kind === 'busy'
          ? this.isWorthWaiting(busySince ?? 0, asked ?? 0)
          : failure.kind === 'passing' &&
            passing++ < this.limits.retries &&
            (asked ?? 0) <= this.limits.patience;
      if (!goesOn) {
        const { received = NO_OUTCOME } = failure.details;
        return { outcome: { ...received, status: 'failed', error: failure.message }, tries, failure };
      }
      if (failure.kind === 'busy' && asked !== undefined)
        this.pausedUntil = Math.max(this.pausedUntil, now() + asked);
      this.report(failure, delay);
      await this.wait(delay);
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
    this.warn(`${failure.message} (trying again in ${formatDuration(delay)})`);
  }

  private async wait(seconds: number): Promise<void> {
    await sleep(seconds * 1000, undefined, { signal: this.stopped }).catch(() =>
      this.stopped.throwIfAborted(),
    );
  }
}

/** Jitter keeps calls that failed together from returning together. */
function backoff(tries: number): number {
  return Math.min(LONGEST_DELAY, FIRST_DELAY * 2 ** (tries - 1)) * (0.5 + Math.random() / 2);
}
