import type Fraction from 'fraction.js';
import { evaluate } from '../../gym/calculator.ts';
import type { StepJudge } from '../../gym/credit.ts';
import { type Formula, numeralsOf } from '../../gym/formula.ts';
import { chainsOf } from '../../reasoning/claims.ts';
import { Budget } from '../budget.ts';
import { plainLine } from './expressions.ts';
import { exact, type Problem } from './problem.ts';
import { EVERY, lengthOf, sizeOf } from './solver.ts';
import { SHORT_SEARCH, wayOn } from './way-on.ts';

/** No more sets of numbers than this are kept for one value. */
const MAX_WAYS = 16;

/**
 * A line is true if its arithmetic is. A dead end is no mistake, but earns nothing: a line's share is that of the
 * operations behind its value, if the numbers left can still make the target.
 */
export function countdownJudge(problem: Problem): StepJudge {
  const { numbers, target, use_all } = problem;
  const budget = new Budget(SHORT_SEARCH);
  /** For each value so far, the sets of numbers that make it. */
  const made = new Map<string, number[]>();
  const note = (value: Fraction, set: number): boolean => {
    const sets = made.get(value.abs().toFraction()) ?? [];
    if (sets.includes(set) || sets.length >= MAX_WAYS) return false;
    made.set(value.abs().toFraction(), [...sets, set]);
    return true;
  };
  for (const [index, number] of numbers.entries()) note(exact(number), 1 << index);

  const setsOf = (value: Fraction | undefined): number[] => made.get(value?.abs().toFraction() ?? '') ?? [];

  function setsBehind(formula: Formula, isPart = false): number[] {
    if (formula.type === 'negative') return setsBehind(formula.operand, isPart);
    if (formula.type !== 'operation') return setsOf(evaluate(formula));
    if (formula.operator === '^') return [];
    const [lefts, rights] = [setsBehind(formula.left, true), setsBehind(formula.right, true)];
    const joined = lefts.flatMap((left) =>
      rights.filter((right) => !(left & right)).map((right) => left | right),
    );
    // "(1/3)" may be an earlier result.
    const earlier =
      isPart && formula.operator === '/' && formula.left.type !== 'operation'
        ? setsOf(evaluate(formula))
        : [];
    return [...new Set([...earlier, ...joined])].slice(0, MAX_WAYS);
  }

  function share(value: Fraction, set: number): number {
    const done = sizeOf(set) - 1;
    const rest = numbers.filter((_, index) => !(set & (1 << index))).map(exact);
    if (value.equals(exact(target)) && !(use_all && rest.length > 0)) return 1;
    if (rest.length === 0) return 0;
    const plan = wayOn([target < 0 ? value : value.abs(), ...rest], target, use_all ? EVERY : 1, budget);
    return plan === undefined ? 0 : done / (done + Math.max(1, lengthOf(plan)));
  }

  return (line) => {
    let reached: number | undefined;
    for (const chain of chainsOf(plainLine(line))) {
      const sides = chain.flatMap((side) => side ?? []);
      const values = sides.map(evaluate);
      const [first, value] = [sides.find(({ type }) => type === 'operation'), values[0]];
      // A decimal may be a rounded quotient.
      if (!first || sides.length < 2 || sides.flatMap(numeralsOf).some(({ text }) => text.includes('.')))
        continue;
      if (!value || values.some((other) => !other?.equals(value))) return false;
      const sets = setsBehind(first);
      reached = Math.max(
        reached ?? 0,
        ...sets.map((set) => (note(value, set) || value.equals(exact(target)) ? share(value, set) : 0)),
      );
    }
    return reached;
  };
}
