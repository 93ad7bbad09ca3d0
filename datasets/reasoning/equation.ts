// A linear equation as the terms of its two sides.
import Fraction from 'fraction.js';
import { evaluate } from '../gym/calculator.ts';
import type { Formula } from '../gym/formula.ts';
import { chainsOf } from './claims.ts';
import { isFinished } from './evaluation.ts';
import { goldOf, type QuestionAnswer } from './question-answer.ts';

export const [ZERO, ONE] = [new Fraction(0), new Fraction(1)];

/** Products of larger ones are slow to reduce. */
const MAX_POWER = 2n ** 64n;

/** `factor` times (`slope` times the unknown, plus `constant`). Unless it is a bracket, the other two are 0 and 1. */
export interface Term {
  factor: Fraction;
  slope: Fraction;
  constant: Fraction;
}
export type Side = Term[];

export interface Equation {
  unknown: string;
  left: Side;
  right: Side;
  /** It reads "x = 5" or "5 = x", with the number in its simplest form. */
  isSolved: boolean;
}

export const numberTerm = (factor: Fraction): Term => ({ factor, slope: ZERO, constant: ONE });
export const unknownTerm = (factor: Fraction): Term => ({ factor, slope: ONE, constant: ZERO });
export const isBracket = ({ slope, constant }: Term): boolean => slope.n !== 0n && constant.n !== 0n;
export const scaled = (side: Side, by: Fraction): Side =>
  side.map((term) => ({ ...term, factor: term.factor.mul(by) }));
export const negated = (side: Side): Side => scaled(side, ONE.neg());

export function total(side: Side, part: 'slope' | 'constant'): Fraction {
  let sum = ZERO;
  for (const term of side) {
    if (term[part] === ZERO) continue;
    const value = term[part] === ONE ? term.factor : term.factor.mul(term[part]);
    sum = sum === ZERO ? value : sum.add(value);
  }
  return sum;
}

export const multipliedOut = (side: Side): Side =>
  side.flatMap((term) =>
    isBracket(term)
      ? [unknownTerm(term.factor.mul(term.slope)), numberTerm(term.factor.mul(term.constant))]
      : term,
  );

/** A side as one term. */
function gathered(side: Side): Term {
  if (side.length === 1) return side[0] as Term;
  const [slope, constant] = [total(side, 'slope'), total(side, 'constant')];
  if (slope.n === 0n) return numberTerm(constant);
  return constant.n === 0n ? unknownTerm(slope) : { factor: ONE, slope, constant };
}

/** Nothing, unless the formula is linear. */
function termsOf(formula: Formula): Side | undefined {
  if (formula.type === 'number') return [numberTerm(formula.value)];
  if (formula.type === 'unknown') return [unknownTerm(ONE)];
  if (formula.type === 'negative') {
    const inner = termsOf(formula.operand);
    return inner && negated([gathered(inner)]);
  }
  const { operator } = formula;
  if (operator === '^') {
    const value = evaluate(formula);
    return value && value.n * value.d < MAX_POWER ? [numberTerm(value)] : undefined;
  }
  const [left, right] = [termsOf(formula.left), termsOf(formula.right)];
  if (!left || !right) return undefined;
  if (operator === '+') return [...left, ...right];
  const [first, second] = [gathered(left), gathered(right)];
  if (operator === '-') return [...left, ...negated([second])];
  if (second.slope.n !== 0n)
    return operator === '*' && first.slope.n === 0n ? scaled([second], first.factor) : undefined;
  if (operator === '*') return scaled([first], second.factor);
  return second.factor.n === 0n ? undefined : scaled([first], second.factor.inverse());
}

export function equationOf(first: Formula, second: Formula, unknown: string): Equation | undefined {
  const [left, right] = [termsOf(first), termsOf(second)];
  const isSolved =
    (first.type === 'unknown' && isFinished(second)) || (second.type === 'unknown' && isFinished(first));
  return left && right && { unknown, left, right, isSolved };
}

/** The one value at which the sides are equal, if there is just one. */
export function rootOf({ left, right }: Pick<Equation, 'left' | 'right'>): Fraction | undefined {
  const slope = total(left, 'slope').sub(total(right, 'slope'));
  return slope.n === 0n ? undefined : total(right, 'constant').sub(total(left, 'constant')).div(slope);
}

/** A term without its sign. */
export function writeTerm(term: Term, unknown: string): string {
  const { n, d } = term.factor;
  const over = d === 1n ? '' : `/${d}`;
  if (term.slope.n === 0n) return `${n}${over}`;
  const inner = isBracket(term)
    ? `(${writeSide([unknownTerm(term.slope), numberTerm(term.constant)], unknown)})`
    : unknown;
  return `${n === 1n ? '' : n}${inner}${over}`;
}

function writeSide(side: Side, unknown: string): string {
  let text = '';
  for (const term of side) {
    const sign = term.factor.s < 0n ? '-' : '+';
    text += (text ? ` ${sign} ` : sign === '-' ? sign : '') + writeTerm(term, unknown);
  }
  return text || '0';
}

export const writeEquation = ({ left, right, unknown }: Omit<Equation, 'isSolved'>): string =>
  `${writeSide(left, unknown)} = ${writeSide(right, unknown)}`;

export interface AskedEquation {
  equation: Equation;
  value: Fraction;
}

const MAX_QUESTION = 1000;

/** The equation in a question, if its root is the gold. Any other reading would give a false trace. */
export function askedEquation(data: QuestionAnswer): AskedEquation | undefined {
  const gold = goldOf(data);
  if (gold.kind !== 'number' || data.question.length > MAX_QUESTION) return undefined;
  for (const unknown of new Set(data.question.match(/(?<![a-z\\])[a-z](?![a-z])/gi))) {
    for (const [first, second] of chainsOf(data.question, unknown)) {
      const equation = first && second && equationOf(first, second, unknown);
      if (equation && rootOf(equation)?.equals(gold.value)) return { equation, value: gold.value };
    }
  }
  return undefined;
}
