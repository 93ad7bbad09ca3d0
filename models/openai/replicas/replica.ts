import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../schemas/errors.ts';
import { now } from '../../limits/limiter.ts';
import { CallError } from '../../provider.ts';
import type { Server } from '../server.ts';
import { namedWeights } from './weights.ts';

/** Seconds that a replica is left alone after a failure. They double while it keeps failing. */
const REST = { first: 0.5, longest: 30 };

/** Seconds between two looks, so that replies which come together share one. */
const LOOK_GAP = 0.01;

/** What a server said of its weights when it was asked, or why it did not. */
export interface Sighting {
  weights?: string;
  failure?: CallError;
}

/** One of a model's servers: its load, its health, and the weights that it names. */
export class Replica {
  open = 0;
  /** It has named the expected weights, and no call to it has failed since. */
  isConfirmed = false;
  /** When it last replied, or was given a call while it had none. */
  quietSince = 0;
  repliedAt = -Infinity;
  failures = 0;
  private restsUntil = 0;
  private lookedAt = -Infinity;
  private looking: Promise<unknown> = Promise.resolve();
  private nextLook: Promise<Sighting> | undefined;

  constructor(
    readonly server: Server,
    private readonly model: string,
  ) {}

  /** After its rest, one call at a time finds out whether it is back. */
  get isAvailable(): boolean {
    return this.failures === 0 || (this.open === 0 && now() >= this.restsUntil);
  }

  succeed(): void {
    this.failures = 0;
    this.quietSince = this.repliedAt = now();
  }

  fail(): void {
    this.isConfirmed = false;
    // Calls that fail together are one failure.
    if (this.failures > 0 && now() < this.restsUntil) return;
    this.restsUntil = now() + Math.min(REST.longest, REST.first * 2 ** this.failures++);
  }

  /** Its answer to a question that is put after this call. It never throws. */
  look(): Promise<Sighting> {
    this.nextLook ??= this.looking.then(async () => {
      const early = this.lookedAt + LOOK_GAP - now();
      if (early > 0) await sleep(early * 1000);
      [this.lookedAt, this.nextLook] = [now(), undefined];
      const sighting = this.ask();
      this.looking = sighting;
      return sighting;
    });
    return this.nextLook;
  }

  private async ask(): Promise<Sighting> {
    try {
      return { weights: await namedWeights(this.server, this.model) };
    } catch (error) {
      const { kind = 'passing', details = {} } = error instanceof CallError ? error : {};
      return { failure: new CallError(kind, messageOf(error), { ...details, maybeBilled: false }) };
    }
  }
}
