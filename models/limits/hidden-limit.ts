import { Crowding } from './crowding.ts';
import type { Ending } from './limiter.ts';
import { Noise } from './noise.ts';
import { type Mark, Pace } from './pace.ts';

/** Seconds without work that end a spell of it. */
const REST = 10;

/** The longest pause for one refusal, as a share of `patience`, so that a server which is back is soon seen. */
const LONGEST_PAUSE = 0.25;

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
  private readonly noise = new Noise();
  private pace: Pace | undefined;
  /** Calls up to this one went before there was a pace. */
  private pacedFrom = 0;
  private pausedUntil = 0;
  /** Calls up to this one were on their way at the latest refusal, so theirs are no news. */
  private heardAt = 0;
  /** The latest unbroken series of refusals. `hearing` is how long to listen for one more before sending on. */
  private series = { since: 0, last: -1, hearing: 0 };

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
    this.noise.send(this.open);
    if (this.pace) this.pausedUntil = time + this.series.hearing;
    this.series.hearing = 0;
    return { number: ++this.sent, time, others: this.open++, refusals: this.refusals };
  }

  end(ticket: Ticket, ending: Ending, time: number): void {
    this.open--;
    this.endedAt = time;
    if (ending.isRefused) this.refuse(ticket, ending, time);
    else this.crowding.end(time - ticket.time);
  }

  private refuse(ticket: Ticket, { retryAfter = 0, resetsIn = Infinity }: Ending, time: number): void {
    // Calls that were refused in the meantime took no room at the server.
    const held = Math.max(this.open, ticket.others - (this.refusals++ - ticket.refusals));
    if (this.noise.excuses()) return;
    const wasHoldingBack = this.pace !== undefined || this.crowding.isKnown;
    const isRandom = this.learn(ticket, held, time);
    if (wasHoldingBack && !this.pace) return;
    // Past `patience` calls give up, and must not queue to do so.
    if (isRandom || Math.max(time - this.series.since, retryAfter) > this.patience) {
      this.startOver(time);
      return;
    }
    if (this.pace)
      this.pace.readyAt = Math.min(
        this.pace.readyAt,
        time + Math.min(resetsIn, LONGEST_PAUSE * this.patience),
      );
    // Trying for a little more is meant to meet a refusal now and then. A wait of one second may be any less, rounded up.
    if (!wasHoldingBack || retryAfter > 1) this.pausedUntil = Math.max(this.pausedUntil, time + retryAfter);
  }

  /** Gives whether refusals have proved to be random. */
  private learn(ticket: Ticket, held: number, time: number): boolean {
    const isNews = ticket.number > this.heardAt;
    const isFirst = isNews && ticket.number > this.series.last + 1;
    if (isNews) this.heardAt = this.sent;
    if (isFirst) this.series.since = time;
    this.series.last = Math.max(this.series.last, ticket.number);
    this.series.hearing = isFirst ? 0 : Math.min(2 * (time - ticket.time), 1);

    if (this.crowding.explains(held, isNews, isFirst)) {
      this.pace = undefined;
      return false;
    }
    const isNew = !this.pace;
    if (isNew) this.pacedFrom = this.sent;
    this.pace ??= new Pace(this.origin, this.sent - this.refusals + 1);
    if (isNews || isNew) this.pace.refuse(time, isFirst || isNew);
    else this.pace.refuseLate(time, ticket.number <= this.pacedFrom);
    return (isFirst || isNew) && this.noise.proves(this.pace, time, this.open);
  }

  private startOver(time: number): void {
    this.origin = { time, accepted: this.sent - this.refusals };
    this.pace = undefined;
    this.crowding.forget();
  }
}
