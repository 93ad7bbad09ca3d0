import Fraction from 'fraction.js';
import type { Random } from '../../schemas/random.ts';
import { operate } from '../gym/calculator.ts';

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

export interface Expression {
  text: string;
  value: Fraction;
  /** How tightly it binds: 1 for a sum, 2 for a product, 3 for a number. */
  binding: number;
}

function number(random: Random, limits: ExpressionLimits, isFactor: boolean): Expression {
  const scale = isFactor || limits.places === 0 ? 1 : 10 ** random.int(0, limits.places);
  const size = isFactor ? random.int(2, limits.largestFactor) : random.int(1, limits.largest * scale);
  const negative = limits.negatives && random.chance(0.2);
  const value = new Fraction(BigInt(negative ? -size : size), BigInt(scale));
  return { text: negative ? `(${value})` : String(value), value, binding: 3 };
}

const bindingOf = (operator: Operator): number => (operator === '+' || operator === '-' ? 1 : 2);

/** With the brackets that it needs. A divisor must not be 0. */
export function joined(left: Expression, operator: Operator, right: Expression): Expression {
  const binding = bindingOf(operator);
  const leftText = left.binding < binding ? `(${left.text})` : left.text;
  const rightText = right.binding <= binding ? `(${right.text})` : right.text;
  return {
    text: `${leftText} ${operator} ${rightText}`,
    value: operate(operator, left.value, right.value) as Fraction,
    binding,
  };
}

function grow(random: Random, limits: ExpressionLimits, operands: number, isFactor: boolean): Expression {
  if (operands === 1) return number(random, limits, isFactor);
  const operator = random.pick(limits.operators);
  const onLeft = random.int(1, operands - 1);
  let left = grow(random, limits, onLeft, isFactor);
  let right: Expression;
  do right = grow(random, limits, operands - onLeft, isFactor || bindingOf(operator) === 2);
  while (operator === '/' && right.value.n === 0n);
  if (operator === '-' && !limits.negatives && left.value.lt(right.value)) [left, right] = [right, left];
  // Left as it is, "7 / 3" would be its own answer.
  if (operator === '/' && limits.operands === 2) {
    const value = left.value.mul(right.value);
    left = { ...left, text: String(value), value };
  }
  return joined(left, operator, right);
}

export function randomExpression(random: Random, limits: ExpressionLimits): Expression {
  return grow(random, limits, limits.operands, false);
}
