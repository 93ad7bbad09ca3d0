import type { Limits } from '../provider.ts';

/** The size of a call, as far as it is known before its reply. */
export interface Demand {
  inputBytes: number;
  maxTokens: number | undefined;
}

export const BYTES_PER_TOKEN = 4;

/** The length to expect of an uncapped reply, until one has come. */
const FIRST_GUESS = 1024;

/** Seconds of allowance that can be saved up. The pace is lower by as much, so no minute holds too many. */
const SAVINGS = 0.6;

/** Spreads an allowance evenly over the minute, as servers also enforce theirs over single seconds. */
class Meter {
  paidUntil = 0;

  constructor(private readonly perMinute = Infinity) {}

  pay(amount: number, time: number): void {
    if (amount > 0) this.paidUntil = Math.max(this.paidUntil || time, time - SAVINGS);
    this.paidUntil += (amount * (60 + SAVINGS)) / this.perMinute;
  }
}

/** The requests and tokens a minute that the user set. */
export class Quota {
  private readonly requests: Meter;
  private readonly tokens: Meter;
  /** The mean of what calls have used beyond the estimate of their input. */
  private excess = { mean: 0, count: 0 };

  constructor({ requestsPerMinute, tokensPerMinute }: Limits) {
    this.requests = new Meter(requestsPerMinute);
    this.tokens = new Meter(tokensPerMinute);
  }

  get readyAt(): number {
    return Math.max(this.requests.paidUntil, this.tokens.paidUntil);
  }

  /** Charges an estimate. The function that it gives takes the true count, or null for a refusal. */
  charge({ inputBytes, maxTokens }: Demand, time: number): (used: number | null | undefined) => void {
    const { excess } = this;
    const input = inputBytes / BYTES_PER_TOKEN;
    const estimate = Math.max(1, input + (excess.count > 0 ? excess.mean : (maxTokens ?? FIRST_GUESS)));
    this.requests.pay(1, time);
    this.tokens.pay(estimate, time);
    return (used) => {
      if (used === undefined) return;
      this.tokens.pay((used ?? 0) - estimate, time);
      if (used !== null) excess.mean += (used - input - excess.mean) / Math.min(++excess.count, 100);
    };
  }
}
