import type { ChatRequest, Price, Sampling, TextRequest } from '../schemas/model.ts';
import type { Logprobs, Outcome } from '../schemas/rows.ts';
import type { ToolCall } from '../schemas/tools.ts';
import type { Batching } from './batch/api.ts';

/**
 * - `busy`: the server asks us to wait, or is restarting. Tried until the model's patience ends.
 * - `passing`: may work next time. Tried a few times, and again by the next run.
 * - `lasting`: this request will never work. Sent once.
 * - `fatal`: no request will work, as with a wrong key. Stops the run.
 * - `unable`: the server lacks an ability. Stops the run, and is the user's mistake if a probe meets it.
 */
export type FailureKind = 'busy' | 'passing' | 'lasting' | 'fatal' | 'unable';

export interface Served extends Outcome {
  logprobs?: Logprobs;
  tool_calls?: ToolCall[];
}

interface FailureDetails {
  /** The HTTP status, if the server gave one. */
  status?: number;
  /** The server could not be reached, or sent no whole answer. */
  isSilent?: boolean;
  /** It is busy because of a rate limit. */
  isLimit?: boolean;
  /** Seconds that it asked us to wait, and until the allowance that has run out is whole again. */
  retryAfter?: number;
  resetsIn?: number;
  maybeBilled?: boolean;
  /** A reply that was paid for and cannot be used. It is journaled with the failure. */
  received?: Outcome;
}

export class CallError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly details: FailureDetails = {},
  ) {
    super(message);
  }

  get mayPass(): boolean {
    return this.kind === 'busy' || this.kind === 'passing';
  }
}

export interface Limits {
  concurrency: number;
  /** Calls at once that score a given text. They do not count towards `concurrency`. */
  scoringConcurrency: number;
  requestsPerMinute?: number;
  tokensPerMinute?: number;
  retries: number;
  /** Seconds to wait for a busy server that answers nothing else. */
  patience: number;
}

/** One try at one call. Retries, limits, money and the journal are the caller's. */
export interface Provider {
  /** A hash of what decides its replies, besides the request. Only `refresh` changes it. */
  identity: string;
  /** The weights that its server named. They are part of `identity`. */
  revision?: string;
  limits: Limits;
  /** `free` needs no budget; nothing means that the price is unknown. */
  price: Price | 'free' | undefined;
  batching?: Batching;
  /** Takes up new weights, if its server has them. */
  refresh?(): Promise<void>;
  /** Throws a `UsageError` for settings that it could not keep to. */
  check?(sampling: Sampling): void;
  /** Throws a `CallError`. */
  send(request: ChatRequest, seed: number): Promise<Served>;
  /** Gives the log-probabilities of the target's tokens, or throws a `CallError`. */
  score(request: TextRequest): Promise<Served>;
  /** Gives up calls in flight. */
  close(): Promise<void>;
}
