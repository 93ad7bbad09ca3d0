// Works with fractions as they are taught: a common denominator, turning a divisor over, and reducing.
import Fraction from 'fraction.js';
import type { Formula, Numeral, Operation } from '../gym/formula.ts';
import { byOperations, isFinished, type Method, REDUCE, type Rewrite, STEP_NAMES } from './evaluation.ts';

type Parts = [top: bigint, bottom: bigint];

/** A number's numerator and denominator as they are written, which need not be in lowest terms. */
export function writtenParts({ text, value }: Numeral): Parts {
  const bottom = text.includes('/') ? BigInt(text.slice(text.indexOf('/') + 1)) : value.d;
  return [(value.s * value.n * bottom) / value.d, bottom];
}

function numeral(top: bigint, bottom: bigint): Numeral {
  return {
    type: 'number',
    text: bottom === 1n ? String(top) : `${top}/${bottom}`,
    value: new Fraction(top, bottom),
  };
}

export const commonMultiple = (a: bigint, b: bigint): bigint => (b === 1n ? a : new Fraction(a, b).d * a);

function combine(part: Operation, [a, b]: Parts, [c, d]: Parts): Rewrite {
  const { operator } = part;
  if (operator === '*') return { ...STEP_NAMES['*'], result: numeral(a * c, b * d) };
  if (operator === '/') {
    const right = c < 0n ? numeral(-d, -c) : numeral(d, c);
    return {
      operation: 'invert_fraction',
      verb: 'Multiply by the reciprocal',
      result: { ...part, operator: '*', right },
    };
  }
  if (b === d) return { ...STEP_NAMES[operator], result: numeral(operator === '+' ? a + c : a - c, b) };
  const common = commonMultiple(b, d);
  const result = {
    ...part,
    left: numeral((a * common) / b, common),
    right: numeral((c * common) / d, common),
  };
  return { operation: 'common_denominator', verb: `Use the common denominator ${common}`, result };
}

/** Terms over one denominator are added as they stand. */
function isAlike(parent: Formula | undefined): boolean {
  if (parent?.type !== 'operation' || !'+-'.includes(parent.operator)) return false;
  const { left, right } = parent;
  return (
    left.type === 'number' && right.type === 'number' && writtenParts(left)[1] === writtenParts(right)[1]
  );
}

export const byFractions: Method = (part, parent, whole) => {
  if (part.type === 'number') {
    const { s, n, d } = part.value;
    return isFinished(part) || isAlike(parent) ? undefined : { ...REDUCE, result: numeral(s * n, d) };
  }
  if (part.type !== 'operation' || part.operator === '^') return byOperations(part, parent, whole);
  return combine(part, writtenParts(part.left as Numeral), writtenParts(part.right as Numeral));
};
