import type Fraction from 'fraction.js';
import { type Budget, unlessTooHard } from '../budget.ts';
import { exact } from './problem.ts';
import { type Plan, solveExactly, wholeSolver } from './solver.ts';

/** The numbers as the quick search takes them, if it can. */
const wholeNumbers = (values: Fraction[]): number[] | undefined =>
  values.every(({ s, n, d }) => d === 1n && (s > 0n || n === 0n) && n <= Number.MAX_SAFE_INTEGER)
    ? values.map(({ n }) => Number(n))
    : undefined;

/** A way from these values to the target, if a short search finds one. */
export function wayOn(values: Fraction[], target: number, needed: number, budget: Budget): Plan | undefined {
  const whole = target < 0 ? undefined : wholeNumbers(values);
  const search = () =>
    whole ? wholeSolver(whole, budget)(target, needed) : solveExactly(values, exact(target), needed, budget);
  return unlessTooHard(search) ?? undefined;
}

/** The searches of one reply or one move share this much work. */
export const SHORT_SEARCH = 6_000_000;
