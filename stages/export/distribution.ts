export const PERCENTILES = [0, 10, 50, 90, 99, 100];

export interface Distribution {
  count: number;
  mean: number;
  /** For each of `PERCENTILES`, the least value that so many percent of all do not exceed. */
  percentiles: number[];
}

/** Counts of rounded values. They give percentiles that are exact to those digits, in memory that does not grow with the rows. */
export class Histogram {
  static readonly DIGITS = 3;
  count = 0;
  private sum = 0;
  private readonly counts = new Map<number, number>();

  /** `sum` is that of the values before rounding. */
  add(counts: Record<string, number>, sum: number): void {
    this.sum += sum;
    for (const [value, count] of Object.entries(counts)) {
      this.counts.set(Number(value), (this.counts.get(Number(value)) ?? 0) + count);
      this.count += count;
    }
  }

  describe(): Distribution {
    const percentiles: number[] = [];
    let seen = 0;
    for (const [value, count] of [...this.counts].sort(([a], [b]) => a - b)) {
      seen += count;
      while (100 * seen >= (PERCENTILES[percentiles.length] ?? Infinity) * this.count)
        percentiles.push(value);
    }
    return { count: this.count, mean: this.sum / this.count, percentiles };
  }
}
