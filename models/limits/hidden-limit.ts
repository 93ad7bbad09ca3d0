import { Crowding } from './crowding.ts';
import type { Ending } from './limiter.ts';
import { type Mark, Pace } from './pace.ts';

/** Seconds between tries at a server that refuses everything: a share of how long it has, within bounds. */
const GAP = { share: 0.2, least: 0.02, most: 15 };

/** Seconds without work that end a spell of it. */
const REST = 10;

/** The calls whose share of random refusals can be saved up. */
const NOISE_CALLS = 20;

export interface Ticket {
  number: number;
  time: number;
  /** The other calls that were open, and the refusals so far, when it was sent. */
  others: number;
  refusals: number;
}

/**
 * Learns a server's limit from its refusals, and holds nothing back before the first.
 * A limit is taken to be on calls at once. If refusals go on well below that level, it is on a rate,
 * and calls are paced instead. If they go on at a slower pace too, they are random, and are let pass.
 */
export class HiddenLimit {
  /** Where the present spell of work began. */
  private origin: Mark = { time: 0, accepted: 0 };
  private endedAt = -Infinity;
  private open = 0;
  private sent = 0;
  private refusals = 0;
  private readonly crowding = new Crowding();
  private pace: Pace | undefined;
  private pausedUntil = 0;
  /** Calls up to this one were on their way at the latest refusal, so theirs are no news. */
  private heardAt = 0;
  /** The latest unbroken series of refusals. `hearing` is how long to listen for one more before sending on. */
  private series = { since: 0, last: -1, hearing: 0 };
  /** Random refusals to let pass for each call sent, and how many may pass now. */
  private noise = { share: 0, credit: 0 };

  constructor(
    private readonly ceiling: number,
    private readonly patience: number,
  ) {}

  get readyAt(): number {
    if (this.open >= this.ceiling) return Infinity;
    return Math.max(this.pausedUntil, this.pace?.readyAt ?? this.crowding.readyAt(this.open));
  }

  send(time: number): Ticket {
    // What was learnt before a rest may no longer hold.
    if (this.open === 0 && time - Math.max(this.endedAt, this.pausedUntil, this.pace?.readyAt ?? 0) > REST)
      this.startOver(time);
    this.pace?.send(time);
    this.crowding.send(time);
    if (this.pace) this.pausedUntil = time + this.series.hearing;
    this.series.hearing = 0;
    this.noise.credit = Math.min(this.noise.credit + this.noise.share, this.mostCredit);
    return { number: ++this.sent, time, others: this.open++, refusals: this.refusals };
  }

  end(ticket: Ticket, { isRefused, retryAfter = 0, resetsIn = Infinity }: Ending, time: number): void {
    this.open--;
    this.endedAt = time;
    if (!isRefused) {
      this.crowding.end(time - ticket.time);
      return;
    }
    // Calls that were refused in the meantime took no room at the server.
    const held = Math.max(this.open, ticket.others - (this.refusals++ - ticket.refusals));
    if (this.isNoise()) {
      this.pace?.overlook();
      return;
    }
    const isNews = ticket.number > this.heardAt;
    const isFirst = isNews && ticket.number > this.series.last + 1;
    const wasHoldingBack = this.pace !== undefined || this.crowding.isKnown;
    if (isNews) this.heardAt = this.sent;
    if (isFirst) this.series.since = time;
    this.series.last = Math.max(this.series.last, ticket.number);
    this.series.hearing = isFirst ? 0 : Math.min(2 * (time - ticket.time), 1);

    const isNew = !this.pace;
    if (this.crowding.explains(held, isNews, isFirst)) this.pace = undefined;
    else this.pace ??= new Pace(this.origin, this.sent - this.refusals + 1);
    if (isFirst || isNew) this.allowFor(this.pace?.refuse(time));
    else if (isNews) this.pace?.refuseAgain();
    else this.pace?.refuseLate(ticket.time);

    // Trying for a little more is meant to meet a refusal now and then, and only that call waits for it.
    if (wasHoldingBack && (!this.pace || (isFirst && retryAfter <= 1))) return;
    const refusedFor = time - this.series.since;
    // By now calls give up, and must not queue to do so.
    if (Math.max(refusedFor, retryAfter) > this.patience) {
      this.startOver(time);
      return;
    }
    const gap = Math.min(Math.max(GAP.least, refusedFor * GAP.share), GAP.most, this.patience / 4, resetsIn);
    this.pausedUntil = Math.max(
      this.pausedUntil,
      time + Math.max(retryAfter, this.pace && isNews && !isFirst ? gap : 0),
    );
  }

  private startOver(time: number): void {
    this.origin = { time, accepted: this.sent - this.refusals };
    this.pace = undefined;
    this.crowding.forget();
  }

  private allowFor(randomShare: number | undefined): void {
    if (randomShare === undefined) return;
    this.noise.share = Math.min(2 * randomShare, randomShare + 0.15);
    this.noise.credit = this.mostCredit;
  }

  private get mostCredit(): number {
    return this.noise.share && 5 + this.noise.share * (NOISE_CALLS + this.open);
  }

  private isNoise(): boolean {
    // A real limit refuses far more than that share, and soon uses the credit up.
    if (--this.noise.credit < 0) this.noise = { share: 0, credit: 0 };
    return this.noise.share > 0;
  }
}
