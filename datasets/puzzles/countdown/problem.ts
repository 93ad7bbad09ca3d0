import Fraction from 'fraction.js';
import { z } from 'zod';
import { type Dropped, drop } from '../../../schemas/set-aside.ts';
import { preview } from '../../../schemas/text.ts';
import { Budget, unlessTooHard } from '../budget.ts';
import { NO_SOLUTION, puzzleText, TOO_HARD } from '../source.ts';
import { EVERY, type Plan, solveExactly, wholeSolver, written } from './solver.ts';

const MAX_NUMBERS = 10;
const LARGEST = 1e9;

export const problemSchema = z.object({
  numbers: z.array(z.int().min(0).max(LARGEST)).min(2).max(MAX_NUMBERS),
  target: z.int(),
  use_all: z.boolean().describe('Whether every number must be used'),
  solution: z.string().describe('One expression that makes the target'),
});
export type Problem = z.infer<typeof problemSchema>;

const item = z.union([z.number(), z.string()]);

export const COLUMNS = {
  numbers: z
    .union([z.string(), z.array(item)], 'Expected a list of numbers.')
    .describe('A list, or text such as "3, 7, 25"'),
  target: item.describe('The whole number to make'),
};

export const exact = (number: number): Fraction => new Fraction(BigInt(number));

function readNumbers(cell: z.infer<typeof COLUMNS.numbers>): number[] {
  const text = puzzleText('numbers', typeof cell === 'string' ? cell : cell.map(String));
  // With spaces after the other commas, the one in "25, 1,000" parts thousands.
  const items = (/,\s|[;\n]/.test(text) ? text.replace(/(?<=\d),(?=\d{3}\b)/g, '') : text)
    .split(/\band\b|[\s,;|[\](){}'"]+/)
    .filter(Boolean);
  const odd = items.find((item) => !/^\d+(?:\.0+)?$/.test(item) || Number(item) > LARGEST);
  if (odd !== undefined)
    throw new Error(`"${preview(odd, 30)}" in "numbers" is not a whole number from 0 to 1,000,000,000.`);
  if (items.length < 2 || items.length > MAX_NUMBERS)
    throw new Error(`"numbers" must hold 2 to ${MAX_NUMBERS} numbers, not ${items.length}.`);
  return items.map(Number);
}

function readTarget(cell: string | number): number {
  const text = String(cell)
    .trim()
    .normalize('NFKC')
    .replace('−', '-')
    .replace(/(?<=\d)[,\s](?=\d{3}\b)/g, '');
  if (/^[-+]?\d{1,15}(?:\.0{1,2})?$/.test(text)) return Number(text) + 0;
  throw new Error(`The target "${preview(String(cell), 30)}" is not a whole number of up to 15 digits.`);
}

/** A loaded puzzle with a solution in whole numbers if it has one, or else through fractions. */
export function readProblem(row: z.infer<z.ZodObject<typeof COLUMNS>>, useAll: boolean): Problem | Dropped {
  const [numbers, target] = [readNumbers(row.numbers), readTarget(row.target)];
  if (!useAll && numbers.includes(target)) return drop('the target is one of the numbers');
  const [needed, budget] = [useAll ? EVERY : 0, new Budget()];
  const plan = unlessTooHard((): Plan | undefined => {
    const whole = target < 0 ? undefined : wholeSolver(numbers, budget)(target, needed);
    return whole ?? solveExactly(numbers.map(exact), exact(target), needed, budget);
  });
  if (plan === null) return TOO_HARD;
  return plan === undefined
    ? NO_SOLUTION
    : { numbers, target, use_all: useAll, solution: written(plan, numbers) };
}
