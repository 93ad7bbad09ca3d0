import type { ChatRequest, Price } from '../schemas/model.ts';
import type { Outcome } from '../schemas/rows.ts';

/**
 * - `busy`: the server asks us to wait, or is restarting. Tried until the model's patience ends.
 * - `passing`: may work next time. Tried a few times, and again by the next run.
 * - `lasting`: this request will never work. Sent once.
 * - `fatal`: no request will work, as with a wrong key. Stops the run.
 */
export type FailureKind = 'busy' | 'passing' | 'lasting' | 'fatal';

export class CallError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly details: { retryAfter?: number; maybeBilled?: boolean } = {},
  ) {
    super(message);
  }
}

export interface Limits {
  concurrency: number;
  retries: number;
  /** Seconds to wait for a busy server that answers nothing else. */
  patience: number;
}

/** One try at one call. Retries, limits, money and the journal are the caller's. */
export interface Provider {
  /** What decides its replies, besides the request. */
  identity: unknown;
  limits: Limits;
  /** `free` needs no budget; nothing means that the price is unknown. */
  price: Price | 'free' | undefined;
  /** Throws a `CallError`. */
  send(request: ChatRequest, seed: number): Promise<Outcome>;
  /** Gives up calls in flight. */
  close(): Promise<void>;
}
