class TooHard extends Error {}

/** About a second of searching. */
const USUAL_WORK = 60_000_000;

/** Bounds a search by its work and not by the clock, so that every machine gives up on the same puzzles. */
export class Budget {
  static readonly ENDLESS = new Budget(Number.POSITIVE_INFINITY);

  constructor(private left = USUAL_WORK) {}

  spend(work: number): void {
    this.left -= work;
    if (this.left < 0) throw new TooHard();
  }
}

/** What a search gives, or null if it ran through its budget. */
export function unlessTooHard<Result>(search: () => Result): Result | null {
  try {
    return search();
  } catch (error) {
    if (error instanceof TooHard) return null;
    throw error;
  }
}
