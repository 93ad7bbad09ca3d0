import type { Mark, Pace } from './pace.ts';

/** A rate has stood once the server has kept it up for so many calls and seconds. */
const STOOD = { calls: 4, seconds: 0.5 };

/** We have slowed down if the pace is under this share of the best that stood, or calls get through at this share of their mean rate. */
const SLOWED = { pace: 0.7, accepted: 0.3 };

/** Refusals are random if so many series still come after that, in such a share of the calls. */
const RANDOM = { series: 4, share: 0.03, mostShare: 0.65 };

/** The calls whose share of random refusals can be saved up. */
const SAVED_CALLS = 20;

type Counts = Mark & { refused: number; series: number };

/** Tells refusals that no slower pace would prevent, as from a gateway's overloaded upstream, and lets those pass. */
export class Noise {
  /** Refusals to let pass for each call sent, and how many may pass now. */
  private share = 0;
  private credit = 0;
  private watched: { pace: Pace; first: Counts; series: number; best: number; slowed?: Counts } | undefined;

  send(open: number): void {
    this.credit = Math.min(this.credit + this.share, this.mostCredit(open));
  }

  /** A real limit refuses far more than the random share, and soon uses the credit up. */
  excuses(): boolean {
    if (--this.credit < 0) [this.share, this.credit] = [0, 0];
    return this.share > 0;
  }

  /** Takes the first refusal of a series under a pace, and gives whether they have proved to be random. */
  proves(pace: Pace, time: number, open: number): boolean {
    const counts = { time, accepted: pace.accepted, refused: pace.refused };
    if (this.watched?.pace !== pace)
      this.watched = { pace, first: { ...counts, series: 0 }, series: 0, best: 0 };
    const { watched } = this;
    const latest = { ...counts, series: ++watched.series };
    const [calls, seconds] = [latest.accepted - watched.first.accepted, time - watched.first.time];
    if (calls >= STOOD.calls && seconds >= STOOD.seconds)
      watched.best = Math.max(watched.best, calls / seconds);
    const hasSlowed =
      pace.rate < SLOWED.pace * watched.best || calls < SLOWED.accepted * seconds * pace.mean(time);
    watched.slowed = hasSlowed ? (watched.slowed ?? latest) : undefined;

    const { slowed = latest } = watched;
    const [series, refused] = [latest.series - slowed.series, latest.refused - slowed.refused];
    const sent = latest.accepted - slowed.accepted + refused;
    if (series < RANDOM.series || series <= RANDOM.share * sent || refused >= RANDOM.mostShare * sent)
      return false;
    this.share = Math.min((2 * refused) / sent, refused / sent + 0.15);
    this.credit = this.mostCredit(open);
    return true;
  }

  private mostCredit(open: number): number {
    return this.share && 5 + this.share * (SAVED_CALLS + open);
  }
}
