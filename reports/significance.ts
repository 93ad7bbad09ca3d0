import jStat from 'jstat';

/** Fewer groups that all moved alike have no spread, and prove no more than as many tosses of a coin. */
export const LEAST_GROUPS = 6;

/** The chance that any of a run's comparisons looks real by luck, in either direction. */
const FALSE_ALARMS = 0.05;

/** A t-test with Bonferroni's correction for `tests` comparisons. `margin` is that of the plain 95% interval. */
export function isBeyondChance(difference: number, margin: number, groups: number, tests: number): boolean {
  if (groups < LEAST_GROUPS) return false;
  const quantile = (chance: number): number => jStat.studentt.inv(1 - chance / 2, groups - 1);
  return Math.abs(difference) > (margin * quantile(FALSE_ALARMS / tests)) / quantile(FALSE_ALARMS);
}
