/** About this many calls go through between two tries for more, which keeps refusals near 2%. */
export const CALM_CALLS = 50;

/** What the pace gains over one climb: steadily at first, and ever faster if no refusal comes. */
const GAIN = { steady: 0.04, cubic: 0.02 };

/** What a refusal takes off the pace: more for each one that follows the last within a few calls. */
const CUT = { least: 0.04, step: 0.04, most: 0.24, within: 10 };

/** A server that took nothing for the time of so many calls had shut for the rest of a window. */
const SHUT_CALLS = 4;

/** After that, a climb lasts so many times the calls that led to it, so as to overshoot a window by little. */
const SHUT_CLIMB = 3;

/** One series of refusals may be an outage, and a few calls may be bad luck. Until there is more, no rate is set. */
const PROOF = { series: 2, calls: 10, seriesAlone: 5 };

/** Till then, the calls a second after a refusal start at this, and each call adds so many. */
const RAMP = { rate: 20, step: 1.5 };

/** The rate is measured over at least so many calls, where there are as many. */
const BASELINE_CALLS = 300;

/** A rate has stood once the server has kept it up for so many calls and seconds. */
const STOOD = { calls: 4, seconds: 0.5 };

/** Refusals are random if, at under half of a rate that stood, so many series still come in such a share of the calls. */
const RANDOM = { series: 4, share: 0.03, mostShare: 0.65 };

/** Seconds of lateness that the next calls make up for, as timers are coarse. */
const CATCH_UP = 0.02;

interface Counts {
  time: number;
  accepted: number;
  refused: number;
  series: number;
}
export type Mark = Pick<Counts, 'time' | 'accepted'>;

/**
 * Paces calls at about the rate that a server allows, be it by a bucket or a window, of requests or of tokens.
 * It comes down from above, as too fast a pace costs a few refusals and too slow a one costs time.
 */
export class Pace {
  readyAt = 0;
  /** Calls a second at the foot of the climb, and the same without the deeper cuts, which a shut window undoes. */
  private rate = Infinity;
  private gentleRate = Infinity;
  private climb = { length: CALM_CALLS, calls: 0, previous: 0 };
  private haste = 0;
  private readonly counts: Omit<Counts, 'time'>;
  /** The first and the latest series of refusals, and the one that took the pace below half of the best rate. */
  private first: Counts | undefined;
  private latest: Counts | undefined;
  private slowed: Counts | undefined;
  private best = 0;
  /** The moments at which the server opened again, to measure whole windows from. */
  private readonly openings: Mark[];
  private opening: Mark | undefined;

  constructor(origin: Mark, accepted: number) {
    this.openings = [origin];
    this.counts = { accepted, refused: 0, series: 0 };
    this.climb.previous = (accepted - origin.accepted) / SHUT_CLIMB;
  }

  private get current(): number {
    const progress = this.climb.calls / this.climb.length;
    return this.rate * (1 + GAIN.steady * progress + GAIN.cubic * progress ** 3);
  }

  send(time: number): void {
    const { climb, latest } = this;
    if (latest && climb.calls === 0 && (time - latest.time) * this.rate > SHUT_CALLS) this.reopen(time);
    const rate = this.rate === Infinity ? RAMP.rate + RAMP.step * climb.calls : this.current;
    this.readyAt = (climb.calls === 0 ? time : Math.max(this.readyAt, time - CATCH_UP)) + 1 / rate;
    climb.calls++;
    this.counts.accepted++;
  }

  /** Takes a random refusal, which only shows that the pace can rise. */
  overlook(): void {
    this.counts.accepted--;
    this.rate *= 1 + CUT.most;
  }

  /** Takes a refusal that goes on a series. */
  refuseAgain(): void {
    this.counts.accepted--;
    this.counts.refused++;
    this.climb.calls = 0;
  }

  /** Takes the refusal of a call that was sent before the latest was heard, and has been counted as accepted since. */
  refuseLate(sent: number): void {
    this.counts.refused++;
    this.climb.previous = Math.max(0, this.climb.previous - 1);
    const marks = new Set([this.first, this.latest, this.slowed, this.opening, ...this.openings]);
    for (const mark of marks) if (mark && mark.time > sent) mark.accepted--;
    this.counts.accepted--;
  }

  /** Takes the first refusal of a series. It gives their share of the calls if they have proved to be random. */
  refuse(time: number): number | undefined {
    const { counts, openings } = this;
    const { calls, length, previous } = this.climb;
    this.haste = calls < CUT.within ? this.haste + 1 : 0;
    this.gentleRate =
      (this.haste > 0 && this.gentleRate < Infinity ? this.gentleRate : this.current) * (1 - CUT.least);
    this.rate = this.current * (1 - Math.min(CUT.most, CUT.least + this.haste * CUT.step));
    this.climb = {
      length: Math.max(CALM_CALLS, calls / 2, 0.8 * length),
      calls: 0,
      previous: Math.max(calls, this.haste > 0 ? previous : 0),
    };
    this.refuseAgain();
    counts.series++;
    if (this.opening) openings.push(this.opening);
    this.opening = undefined;
    while (openings.length > 2 && counts.accepted - (openings[1] as Mark).accepted > BASELINE_CALLS)
      openings.shift();
    this.latest = { ...counts, time };
    this.first ??= this.latest;
    return this.randomShare(this.first, this.latest);
  }

  /** What a window held, over the time that it took to open again, is the rate. */
  private reopen(time: number): void {
    const { accepted, series } = this.counts;
    this.opening = { time, accepted };
    const calls = accepted - (this.openings[0] as Mark).accepted;
    if (series < (calls < PROOF.calls ? PROOF.seriesAlone : PROOF.series)) return;
    const measured = Math.max(
      ...this.openings.map((from) => Math.max(1, accepted - from.accepted) / (time - from.time)),
    );
    // It is too low if work was short, or the server was down.
    const floor = this.rate === Infinity ? 0 : this.gentleRate / 2;
    this.rate = Math.min(this.gentleRate, Math.max(measured, Math.min(floor, this.rate)));
    this.climb.length = Math.max(this.climb.length, SHUT_CLIMB * this.climb.previous);
  }

  private randomShare(first: Counts, latest: Counts): number | undefined {
    const [calls, seconds] = [latest.accepted - first.accepted, latest.time - first.time];
    if (calls >= STOOD.calls && seconds >= STOOD.seconds) this.best = Math.max(this.best, calls / seconds);
    this.slowed = this.rate < this.best / 2 ? (this.slowed ?? latest) : undefined;
    const { slowed = latest } = this;
    const [series, refused] = [latest.series - slowed.series, latest.refused - slowed.refused];
    const sent = latest.accepted - slowed.accepted + refused;
    const isRandom =
      series >= RANDOM.series && series > RANDOM.share * sent && refused < RANDOM.mostShare * sent;
    if (!isRandom) return undefined;
    [this.rate, this.gentleRate, this.climb.length] = [2 * this.best, 2 * this.best, CALM_CALLS];
    return refused / sent;
  }
}
