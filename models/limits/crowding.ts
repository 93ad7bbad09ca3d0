/** About this many calls go through between two tries for more, which keeps refusals near 2%. */
const CALM_CALLS = 50;

/** Calls in which the room that we try beyond the known level doubles. */
const DOUBLING_CALLS = 20;

/** Our count of the calls that a server holds can be this far off, as some are on the wire. */
const isNear = (held: number, level: number): boolean => held > 0 && held >= 0.85 * level - 1;

/** A limit on calls at once, read off the calls that the server kept when it refused one. */
export class Crowding {
  private level = Infinity;
  /** Calls that have ended since the latest refusal, and the seconds that a call takes. */
  private calm = 0;
  private latency = 0;
  private sentAt = 0;
  /** The highest level that has stood, and whether refusals have come far below it. */
  private peak = 0;
  private isRuledOut = false;
  /** Series of refusals in a row at about one level, and how many bring this limit back. */
  private matches = { count: 0, needed: 4 };

  get isKnown(): boolean {
    return this.level < Infinity;
  }

  /** When a call may go beside those that are open. */
  readyAt(open: number): number {
    if (open < this.level) return 0;
    const extra = this.calm < CALM_CALLS ? 0 : Math.floor(2 ** ((this.calm - CALM_CALLS) / DOUBLING_CALLS));
    // A try for more goes between the other calls, so that a limit on bursts is not taken for this one.
    return open < this.level + extra ? this.sentAt + this.latency / (2 * open + 2) : Infinity;
  }

  send(time: number): void {
    this.sentAt = time;
  }

  end(seconds: number): void {
    this.calm++;
    this.latency += (seconds - this.latency) / 10;
  }

  /** Takes a refusal while the server held so many calls, and gives whether their number is the cause. */
  explains(held: number, isNews: boolean, isFirst: boolean): boolean {
    this.calm = 0;
    if (this.isRuledOut) return isFirst && this.reconsider(held);
    if (isNews && this.isKnown) this.peak = Math.max(this.peak, this.level);
    // A refusal that is slow to come was counted as a call that the server held.
    if (!isNews) this.peak--;
    this.level = isNews ? held : Math.min(this.level, held);
    this.isRuledOut = !isNear(held, this.peak);
    return !this.isRuledOut;
  }

  forget(): void {
    [this.level, this.peak, this.isRuledOut] = [Infinity, 0, false];
  }

  private reconsider(held: number): boolean {
    const { matches, level } = this;
    const isAlike = held > 0 && Math.abs(held - level) <= level / 20;
    matches.count = isAlike ? matches.count + 1 : 0;
    if (!isAlike) this.level = held;
    if (matches.count < matches.needed) return false;
    // A steady pace with replies of one length looks the same, so each return asks for more proof.
    this.matches = { count: 0, needed: 4 * matches.needed };
    [this.peak, this.isRuledOut] = [held, false];
    return true;
  }
}
