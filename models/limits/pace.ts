/**
 * A refusal takes `cut` off the pace, and each call adds `share` of that. So wherever the pace settles, that share of
 * the calls is refused, whatever the shape of the limit. After `calm` calls with no refusal it rises ever faster.
 */
const STEP = { cut: 0.08, share: 0.03, calm: 60 };

/** Bounds on the pace, in times the mean rate of accepted calls. The lower one holds only against a volley of refusals. */
const BOUND = { most: 1.5, least: 0.5 };

/**
 * A refusal also stops all calls for the time of some, so that a shut window costs few tries. That is a small share of
 * what the server took in its first burst, which it can make up for. The first refusal of a series costs less.
 */
const PAUSE = { share: 0.08, most: 40, first: 0.15 };

/** The mean rate looks back over at least so many calls, and so many first bursts. */
const MEMORY = { calls: 500, bursts: 5 };

/** Seconds of lateness that the next calls make up for, as timers are coarse. */
const CATCH_UP = 0.02;

/** The calls that had been accepted at some moment. */
export interface Mark {
  time: number;
  accepted: number;
}

/** Paces calls a little above the rate that a server allows, be it by a bucket or a window, of requests or of tokens. */
export class Pace {
  readyAt = 0;
  /** Calls a second. */
  rate = Infinity;
  refused = 0;
  private calm = 0;
  private burst: number;
  private marks: [older: Mark, newer: Mark];

  /** A call counts as accepted from when it is sent until it is refused. */
  constructor(
    origin: Mark,
    public accepted: number,
  ) {
    this.marks = [origin, origin];
    this.burst = accepted - origin.accepted;
  }

  mean(time: number): number {
    const [from] = this.marks;
    return Math.max(1, this.accepted - from.accepted) / Math.max(0.001, time - from.time);
  }

  send(time: number): void {
    const [, newer] = this.marks;
    if (++this.accepted - newer.accepted > Math.max(MEMORY.calls, MEMORY.bursts * this.burst))
      this.marks = [newer, { time, accepted: this.accepted }];
    const gain = STEP.cut * STEP.share * Math.max(1, ++this.calm / STEP.calm);
    this.rate = Math.min(BOUND.most * this.mean(time), this.rate * Math.exp(gain));
    this.readyAt = Math.max(this.readyAt, time - CATCH_UP) + 1 / this.rate;
  }

  refuse(time: number, isFirst: boolean): void {
    [this.accepted, this.refused, this.calm] = [this.accepted - 1, this.refused + 1, 0];
    const mean = this.mean(time);
    this.rate = Math.min(this.rate, BOUND.most * mean) * Math.exp(-STEP.cut);
    const calls = Math.min(PAUSE.most, Math.max(1, this.burst) * PAUSE.share) * (isFirst ? PAUSE.first : 1);
    this.readyAt = Math.max(this.readyAt, time + calls / mean);
  }

  /** Takes the refusal of a call that was already on its way at the last one. */
  refuseLate(time: number, wasInBurst: boolean): void {
    this.accepted--;
    if (wasInBurst) {
      this.burst--;
      return;
    }
    this.refused++;
    this.rate = Math.max(Math.min(this.rate, BOUND.least * this.mean(time)), this.rate * Math.exp(-STEP.cut));
  }
}
