// A game's chance, worked out in steps. The same formulas give the truth, the trace and the expert's reply.
import type Fraction from 'fraction.js';
import { z } from 'zod';
import type { Trace } from '../../schemas/trace.ts';
import { Budget } from '../answers/formula/exact.ts';
import { Refusal } from '../answers/formula/tree.ts';
import type { StepJudge } from '../gym/credit.ts';
import { workOut } from './formula.ts';

/** In a formula, `#0` stands for the value of step 0. */
export const workingSchema = z.array(z.object({ says: z.string(), formula: z.string() }));
export type Working = z.infer<typeof workingSchema>;

/** Adds a step, and gives what stands for its value in later ones. */
export type AddStep = (says: string, formula: string) => string;

/** Draws one game's settings, adds the steps to its chance of winning, and gives its rules. */
export type Game = (int: (min: number, max: number) => number, step: AddStep) => string;

const REFERENCE = /#(\d+)/g;
/** An expert's formula spells out its earlier steps while it stays this short. */
const MAX_SPELT_OUT = 300;

export const range = (first: number, last: number): number[] =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);

/** The terms with + and - in turn. */
export const alternating = (terms: string[]): string =>
  terms.map((term, index) => (index === 0 ? term : `${index % 2 === 1 ? '-' : '+'} ${term}`)).join(' ');

const asOperand = (formula: string): string =>
  /^(?:\d+|[CP]\([\d, ]+\))$/.test(formula) ? formula : `(${formula})`;

const filledIn = (formula: string, earlier: string[]): string =>
  formula.replace(REFERENCE, (_, step) => asOperand(earlier[Number(step)] as string));

export function traceOf(working: Working): Trace {
  const values: string[] = [];
  return working.map(({ says, formula }) => {
    const before = filledIn(formula, values);
    const result = workOut(before);
    if (result instanceof Refusal) throw new RangeError(`Cannot work out "${before}".`);
    const value = result.toFraction();
    values.push(value);
    const refs = [...new Set([...formula.matchAll(REFERENCE)].map(([, step]) => Number(step)))];
    return {
      operation: 'eval',
      before,
      after: value,
      refs,
      value,
      explanation: `${says}: ${before} = ${value}`,
    };
  });
}

export function finalFormula(working: Working, trace: Trace): string {
  const spelt: string[] = [];
  for (const { formula } of working) spelt.push(filledIn(formula, spelt));
  const whole = spelt.at(-1) as string;
  return whole.length <= MAX_SPELT_OUT ? whole : (trace.at(-1)?.before as string);
}

/** Checks lines that end in `formula = value`. A decimal may be rounded, so it claims nothing. */
export function formulaJudge(truth: Fraction): StepJudge {
  const budget = new Budget();
  return (line) => {
    const sides = line
      .slice(line.lastIndexOf(':') + 1)
      .replace(/(?:≈|\\approx).*/, '')
      .replace(/\.$/, '')
      .replace(/^\*\*|\*\*$/g, '')
      .split('=')
      .slice(-2);
    if (sides.length < 2 || sides.some((side) => side.includes('.'))) return undefined;
    const [left, right] = sides.map((side) => workOut(side, budget)) as [
      Fraction | Refusal,
      Fraction | Refusal,
    ];
    if (left instanceof Refusal || right instanceof Refusal) return undefined;
    return left.equals(right) && Number(right.equals(truth));
  };
}
