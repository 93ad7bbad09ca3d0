import type Fraction from 'fraction.js';
import { type Profile, type Trace, traceDepth } from '../../../schemas/trace.ts';
import { evaluate, operate } from '../../gym/calculator.ts';
import { type Formula, readFormula } from '../../gym/formula.ts';
import type { Problem } from './problem.ts';
import type { Operator } from './solver.ts';

/** Two values, as exact text, and what to do with them. */
export interface Sum {
  left: string;
  operator: Operator;
  right: string;
}

export const asOperand = (value: string): string => (/\D/.test(value) ? `(${value})` : value);

export const sumText = ({ left, operator, right }: Sum): string =>
  `${asOperand(left)} ${operator} ${asOperand(right)}`;

/** The operations of a formula in the order in which they can be done. `from` has the ones that give their operands. */
export function sumsOf(expression: string): (Sum & { value: string; from: number[] })[] {
  const sums: ReturnType<typeof sumsOf> = [];
  function visit(formula: Formula): [value: Fraction, from: number[]] {
    if (formula.type !== 'operation') return [evaluate(formula) as Fraction, []];
    const [[left, first], [right, second]] = [visit(formula.left), visit(formula.right)];
    const operator = formula.operator as Operator;
    const value = operate(operator, left, right) as Fraction;
    sums.push({
      left: left.toFraction(),
      operator,
      right: right.toFraction(),
      value: value.toFraction(),
      from: [...first, ...second],
    });
    return [value, [sums.length - 1]];
  }
  visit(readFormula(expression) as Formula);
  return sums;
}

/** The values that are left after a sum, if both of its own are among them. */
export function after(pool: string[], { left, right }: Sum, value: string): string[] | undefined {
  const first = pool.indexOf(left);
  const second = pool.findIndex((other, at) => other === right && at !== first);
  return first < 0 || second < 0
    ? undefined
    : [...pool.filter((_, at) => at !== first && at !== second), value];
}

const OPERATIONS = { '+': 'add', '-': 'subtract', '*': 'multiply', '/': 'divide' };

export function countdownTrace({ numbers, solution }: Problem): Trace {
  let pool = numbers.map(String);
  return sumsOf(solution).map((sum, index, { length }) => {
    const before = pool.join(', ');
    pool = after(pool, sum, sum.value) as string[];
    const rest = index < length - 1 ? `which leaves ${pool.join(', ')}` : 'which is the target';
    const explanation = `${sumText(sum)} = ${sum.value}, ${rest}.`;
    return {
      operation: OPERATIONS[sum.operator],
      before,
      after: pool.join(', '),
      refs: sum.from,
      value: sum.value,
      explanation,
    };
  });
}

export function countdownProfile({ numbers: { length } }: Problem, trace: Trace | null): Profile {
  const steps = trace ?? [];
  // Each pair of the values left can be joined in six ways.
  const choices = steps.reduce((sum, _, done) => sum + 3 * (length - done) * (length - done - 1), 0);
  return {
    logic_depth: traceDepth(steps),
    branching_factor: choices / steps.length,
    operation_count: steps.length,
    variable_count: length,
  };
}
