import type { Limits } from '../provider.ts';
import { HiddenLimit } from './hidden-limit.ts';
import type { Demand, Quota } from './quota.ts';

/** How a try ended, as far as limits care. */
export interface Ending {
  /** The server turned it away for now. */
  isRefused?: boolean;
  /** Seconds that the server asked us to wait. */
  retryAfter?: number;
  /** Seconds until the allowance that has run out is whole again, by the server's headers. */
  resetsIn?: number;
  /** Input and output together, if the server counted them. */
  tokens?: number;
}

export type Permit = (ending: Ending) => void;

/** Decides when a model's next try may be sent. */
export interface Limiter {
  /** First come, first served. Each permit must be called once. It throws when the run has stopped. */
  admit(demand: Demand): Promise<Permit>;
}

/** Timers overflow a little past 24 days. */
const LONGEST_TIMER = 3600;

export const now = (): number => performance.now() / 1000;

interface Waiter {
  demand: Demand;
  resolve(permit: Permit): void;
  reject(reason: unknown): void;
}

/** The limits of one process: those that the user set, and those that refusals give away. */
export class LocalLimiter implements Limiter {
  private readonly hidden: HiddenLimit;
  private readonly waiting = new Set<Waiter>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    { concurrency, patience }: Pick<Limits, 'concurrency' | 'patience'>,
    private readonly quota: Quota,
    private readonly stopped: AbortSignal,
  ) {
    this.hidden = new HiddenLimit(concurrency, patience);
    stopped.addEventListener('abort', () => this.release());
  }

  admit(demand: Demand): Promise<Permit> {
    return new Promise((resolve, reject) => {
      this.waiting.add({ demand, resolve, reject });
      if (this.waiting.size === 1) this.release();
    });
  }

  private release(): void {
    clearTimeout(this.timer);
    for (const waiter of this.waiting) {
      const time = now();
      const wait = Math.max(this.hidden.readyAt, this.quota.readyAt) - time;
      if (this.stopped.aborted) waiter.reject(this.stopped.reason);
      else if (wait <= 0) waiter.resolve(this.permit(waiter.demand, time));
      else {
        this.timer = setTimeout(() => this.release(), Math.min(wait, LONGEST_TIMER) * 1000);
        return;
      }
      this.waiting.delete(waiter);
    }
  }

  private permit(demand: Demand, time: number): Permit {
    const ticket = this.hidden.send(time);
    const correct = this.quota.charge(demand, time);
    return (ending) => {
      this.hidden.end(ticket, ending, now());
      correct(ending.isRefused ? null : ending.tokens);
      this.release();
    };
  }
}
