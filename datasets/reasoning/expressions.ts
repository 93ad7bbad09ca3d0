import Fraction from 'fraction.js';
import type { Random } from '../../schemas/random.ts';
import { exactText, operate } from '../gym/calculator.ts';
import type { Formula } from '../gym/formula.ts';
import type { Asked } from './evaluation.ts';

export const OPERATORS = ['+', '-', '*', '/'] as const;
export type Operator = (typeof OPERATORS)[number];

export interface ExpressionLimits {
  operators: readonly Operator[];
  operands: number;
  /** The largest term of a sum. */
  largest: number;
  /** The largest number to multiply or divide by. */
  largestFactor: number;
  negatives: boolean;
  /** The most decimal places in a term. */
  places: number;
}

export function numberOf(value: Fraction, wantsDecimal: boolean): Asked {
  return { formula: { type: 'number', text: exactText(value, wantsDecimal), value }, value };
}

const isSum = (operator: string): boolean => operator === '+' || operator === '-';
const bindingOf = (formula: Formula): number =>
  formula.type !== 'operation' ? 3 : isSum(formula.operator) ? 1 : 2;

/** With the brackets that it needs. A divisor must not be 0. */
export function joined(first: Asked, operator: Operator, second: Asked): Asked {
  const [left, right] = [first.formula, second.formula];
  const formula: Formula = { type: 'operation', operator, left, right, bracketed: false };
  if (bindingOf(left) < bindingOf(formula)) left.bracketed = true;
  if (bindingOf(right) <= bindingOf(formula)) right.bracketed = true;
  return { formula, value: operate(operator, first.value, second.value) as Fraction };
}

function number(random: Random, limits: ExpressionLimits, isFactor: boolean): Asked {
  const scale = isFactor || limits.places === 0 ? 1 : 10 ** random.int(0, limits.places);
  const size = isFactor ? random.int(2, limits.largestFactor) : random.int(1, limits.largest * scale);
  const negative = limits.negatives && random.chance(0.2);
  return numberOf(new Fraction(BigInt(negative ? -size : size), BigInt(scale)), true);
}

function grow(random: Random, limits: ExpressionLimits, operands: number, isFactor: boolean): Asked {
  if (operands === 1) return number(random, limits, isFactor);
  const operator = random.pick(limits.operators);
  const onLeft = random.int(1, operands - 1);
  let left = grow(random, limits, onLeft, isFactor);
  let right: Asked;
  do right = grow(random, limits, operands - onLeft, isFactor || !isSum(operator));
  while (operator === '/' && right.value.n === 0n);
  if (operator === '-' && !limits.negatives && left.value.lt(right.value)) [left, right] = [right, left];
  // Left as it is, "7 / 3" would be its own answer.
  if (operator === '/' && limits.operands === 2) left = numberOf(left.value.mul(right.value), true);
  return joined(left, operator, right);
}

export function randomExpression(random: Random, limits: ExpressionLimits): Asked {
  return grow(random, limits, limits.operands, false);
}
