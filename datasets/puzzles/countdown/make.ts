import type { Random } from '../../../schemas/random.ts';
import { upTo } from '../words.ts';
import type { Problem } from './problem.ts';
import { EVERY, lengthOf, wholeSolver, written } from './solver.ts';

interface Level {
  count: number;
  largest: number;
  targets: [least: number, most: number];
}

/** Larger targets are rarer among the values that the numbers make, so they take longer to find. */
const LEVELS: Level[] = [
  { count: 3, largest: 50, targets: [1, 100] },
  { count: 3, largest: 50, targets: [20, 300] },
  { count: 4, largest: 100, targets: [100, 999] },
  { count: 5, largest: 100, targets: [100, 999] },
  { count: 6, largest: 100, targets: [100, 999] },
  { count: 6, largest: 100, targets: [2000, 9999] },
  { count: 7, largest: 100, targets: [20_000, 99_999] },
];

/** A set of numbers is given up after this many targets that it cannot make. */
const TARGETS_A_SET = 20;

/** Whether adding and subtracting alone make the target. */
function isSum(numbers: number[], target: number, from = 0): boolean {
  const number = numbers[from];
  return number === undefined
    ? target === 0
    : isSum(numbers, target - number, from + 1) || isSum(numbers, target + number, from + 1);
}

/** Targets are drawn evenly: those of random expressions would mostly be the ones with many solutions. */
export function makeCountdown(random: Random, difficulty: number, useAll: boolean): Problem {
  const { count, largest, targets } = LEVELS[difficulty - 1] as Level;
  for (;;) {
    const numbers = upTo(count)
      .map(() => random.int(1, largest))
      .sort((a, b) => a - b);
    const solve = wholeSolver(numbers);
    for (let tries = 0; tries < TARGETS_A_SET; tries++) {
      const target = random.int(...targets);
      const plan =
        isSum(numbers, target) === (difficulty === 1) ? solve(target, useAll ? EVERY : 0) : undefined;
      // Where numbers may be left out, a short cut would make the level easier than it says.
      if (plan !== undefined && lengthOf(plan) >= Math.max(2, count - 2))
        return { numbers, target, use_all: useAll, solution: written(plan, numbers) };
    }
  }
}
