// The answers that common mistakes give for an expression.
import Fraction from 'fraction.js';
import { evaluate, operate } from '../gym/calculator.ts';
import { type Formula, numeralsOf, type Operator } from '../gym/formula.ts';
import { commonMultiple, writtenParts } from './fraction-method.ts';
import { type Mistake, rounded } from './mistakes.ts';

type Value = Fraction | undefined;
/** What one operation gives when it is done wrongly. Nothing, where this slip cannot happen. */
type Slip = (operator: Operator, left: Fraction, right: Fraction) => Value;

/** Past this many numbers, the ways to bracket them are too many to try. */
const MAX_REBRACKETED = 8;
const MAX_NUMBERS = 30;

const apply = (operator: Operator, left: Value, right: Value): Value =>
  left && right && operate(operator, left, right);

/** The result when the slip is made once, at each place in turn. */
function once(formula: Formula, slip: Slip): Value[] {
  if (formula.type === 'negative') return once(formula.operand, slip).map((value) => value?.neg());
  if (formula.type !== 'operation') return [];
  const { operator } = formula;
  const [left, right] = [evaluate(formula.left) as Fraction, evaluate(formula.right) as Fraction];
  return [
    slip(operator, left, right),
    ...once(formula.left, slip).map((value) => apply(operator, value, right)),
    ...once(formula.right, slip).map((value) => apply(operator, left, value)),
  ];
}

/** The result when the slip is made at all of some operators. */
function always(formula: Formula, slip: Slip, at: string): Value {
  if (formula.type === 'negative') return always(formula.operand, slip, at)?.neg();
  if (formula.type !== 'operation') return evaluate(formula);
  const [left, right] = [always(formula.left, slip, at), always(formula.right, slip, at)];
  const wrong =
    left && right && at.includes(formula.operator) ? slip(formula.operator, left, right) : undefined;
  return wrong ?? apply(formula.operator, left, right);
}

function* slipped(formula: Formula, slips: Slip[]): Generator<Value> {
  for (const slip of slips)
    yield* [...once(formula, slip), ...['+-*/', '+', '-'].map((at) => always(formula, slip, at))];
}

/** The numbers and operators in the order written. With `keepsBrackets`, a bracket is one number, worked out by `inner`. */
function row(formula: Formula, inner?: (part: Formula) => Value, isWhole = true): [Value[], Operator[]] {
  if (formula.type !== 'operation') return [[evaluate(formula)], []];
  if (inner && formula.bracketed && !isWhole) return [[inner(formula)], []];
  const [left, right] = [row(formula.left, inner, false), row(formula.right, inner, false)];
  return [
    [...left[0], ...right[0]],
    [...left[1], formula.operator, ...right[1]],
  ];
}

function leftToRight(formula: Formula): Value {
  const [[first, ...others], operators] = row(formula, leftToRight);
  return operators.reduce((value, operator, index) => apply(operator, value, others[index]), first);
}

/** The value under every way of setting brackets. */
function rebracketed(formula: Formula): Value[] {
  const [numbers, operators] = row(formula);
  if (numbers.length > MAX_REBRACKETED) return [];
  const known = new Map<number, Value[]>();
  function values(first: number, last: number): Value[] {
    const key = first * MAX_REBRACKETED + last;
    const found =
      known.get(key) ??
      operators.slice(first, last).flatMap((operator, offset) => {
        const rights = values(first + offset + 1, last);
        return values(first, first + offset).flatMap((left) =>
          rights.map((right) => apply(operator, left, right)),
        );
      });
    known.set(key, found);
    return first === last ? [numbers[first]] : found;
  }
  return values(0, numbers.length - 1);
}

/** The values on the way to the result. */
function onTheWay(formula: Formula): Value[] {
  if (formula.type === 'negative') return onTheWay(formula.operand);
  return formula.type === 'operation'
    ? [evaluate(formula), ...onTheWay(formula.left), ...onTheWay(formula.right)]
    : [];
}

const SIGN_SLIPS: Slip[] = [
  (operator, left, right) => operate(operator, left.neg(), right),
  (operator, left, right) => operate(operator, left, right.neg()),
  (operator, left, right) =>
    left.s < 0n || right.s < 0n ? operate(operator, left.abs(), right.abs()) : undefined,
];

const DIVISION_SLIPS: Slip[] = [
  (operator, left, right) => (operator === '/' ? operate('/', right, left) : undefined),
  (operator, left, right) => (operator === '/' ? left.mul(right) : undefined),
  (operator, left, right) => (operator === '/' ? operate('/', new Fraction(1), left.mul(right)) : undefined),
];

const ROUNDING_SLIPS = [0, 1, 2, 3, 4].flatMap((places) =>
  [false, true].map(
    (cuts): Slip =>
      (operator, left, right) => {
        const value = operator === '/' ? operate(operator, left, right) : undefined;
        return value && rounded(value, places, cuts);
      },
  ),
);

/** A slip on a/b and c/d, where c carries the sign of a subtraction. */
const onParts =
  (
    operators: string,
    result: (a: bigint, b: bigint, c: bigint, d: bigint, isLess: boolean) => [bigint, bigint],
  ): Slip =>
  (operator, left, right) => {
    if (!operators.includes(operator)) return undefined;
    const isLess = operator === '-';
    const [top, bottom] = result(
      left.s * left.n,
      left.d,
      (isLess ? -right.s : right.s) * right.n,
      right.d,
      isLess,
    );
    return bottom === 0n ? undefined : new Fraction(top, bottom);
  };

const ACROSS = onParts('+-', (a, b, c, d, isLess) => [a + c, isLess ? b - d : b + d]);
const DENOMINATOR_SLIPS = [
  onParts('+-', (a, b, c) => [a + c, b]),
  onParts('+-', (a, _, c, d) => [a + c, d]),
  onParts('+-', (a, b, c, d) => [
    (a * commonMultiple(b, d)) / b + (c * commonMultiple(b, d)) / d,
    2n * commonMultiple(b, d),
  ]),
  onParts('*', (a, b, c, d) => [a * c, b === d ? b : b + d]),
];
const NUMERATOR_SLIPS = [
  onParts('+-', (a, b, c, d) => [a + c, commonMultiple(b, d)]),
  onParts('+-', (a, b, c, d) => [a + c, b * d]),
  onParts('+-', (a, b, c, d) => [a + (c * commonMultiple(b, d)) / d, commonMultiple(b, d)]),
  onParts('+-', (a, b, c, d) => [(a * commonMultiple(b, d)) / b + c, commonMultiple(b, d)]),
  onParts('*', (a, b, c, d) => [a + c, b * d]),
];

/** Mistakes that only fractions allow. In reducing one, only its top or its bottom is divided. */
export function fractionMistakes(formula: Formula): Mistake[] {
  if (formula.type === 'number') {
    const [top, bottom] = writtenParts(formula);
    const { s, n, d } = formula.value;
    return [
      ['wrong_denominator', () => [new Fraction(s * n, bottom)]],
      ['numerator_error', () => [new Fraction(top, d)]],
    ];
  }
  return expressionMistakes(formula, [
    ['wrong_denominator', () => slipped(formula, [ACROSS])],
    ['numerator_error', () => slipped(formula, NUMERATOR_SLIPS)],
    ['wrong_denominator', () => slipped(formula, DENOMINATOR_SLIPS)],
  ]);
}

/** The plainest mistakes come first, since the wider searches also find some of their answers. */
export function expressionMistakes(formula: Formula, others: Mistake[] = []): Mistake[] {
  if (numeralsOf(formula).length > MAX_NUMBERS) return [];
  return [
    ['order_of_operations', () => [leftToRight(formula)]],
    ['sign_error', () => slipped(formula, SIGN_SLIPS)],
    ['division_error', () => slipped(formula, DIVISION_SLIPS)],
    ...others,
    ['incomplete', () => onTheWay(formula).slice(1)],
    ['order_of_operations', () => rebracketed(formula)],
    ['rounding_error', () => (others.length > 0 ? [] : slipped(formula, ROUNDING_SLIPS))],
  ];
}
