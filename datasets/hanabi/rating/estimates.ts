/** Over the first `count` values. */
export function meanOf(values: readonly number[], count: number = values.length): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += values[index] as number;
  return sum / count;
}

/** Over the length of `a`, which may be the shorter. */
export function covariance(a: readonly number[], b: readonly number[]): number {
  const [meanA, meanB] = [meanOf(a), meanOf(b, a.length)];
  let sum = 0;
  for (let index = 0; index < a.length; index++)
    sum += ((a[index] as number) - meanA) * ((b[index] as number) - meanB);
  return sum / (a.length - 1);
}

export const variance = (values: readonly number[]): number => covariance(values, values);

export interface Estimate {
  /** The points that the move leads to. */
  mean: number;
  standardError: number;
  rollouts: number;
}

/**
 * Each list holds a move's outcomes in the first so many of the same worlds. The longest lists show how kind those
 * first worlds were, and a shorter list is corrected for that by regression. Without this, a move that stopped
 * early could come out ahead on good decks alone.
 */
export function estimate(outcomes: readonly number[][]): Estimate[] {
  const worlds = Math.max(...outcomes.map((list) => list.length));
  const longest = outcomes.filter((list) => list.length === worlds);
  const kindness = Array.from({ length: worlds }, (_, world) =>
    meanOf(longest.map((list) => list[world] as number)),
  );
  const usual = meanOf(kindness);
  return outcomes.map((list) => {
    const rollouts = list.length;
    const seen = kindness.slice(0, rollouts);
    const shared = covariance(list, seen);
    const slope = shared === 0 ? 0 : shared / variance(seen);
    const error = variance(list) / rollouts - slope * shared * (1 / rollouts - 1 / worlds);
    return {
      mean: meanOf(list) - slope * (meanOf(seen) - usual),
      standardError: Math.sqrt(Math.max(0, error)),
      rollouts,
    };
  });
}
