import type Fraction from 'fraction.js';
import { type Formula, type Operator, readFormula } from './formula.ts';

/** The most hex digits in the two parts of a power together. */
const MAX_POWER_SIZE = 500;
const TOO_LARGE = 16n ** BigInt(MAX_POWER_SIZE);

function power(base: Fraction, exponent: Fraction): Fraction | undefined {
  if (exponent.d !== 1n || (base.n === 0n && (exponent.s < 0n || exponent.n === 0n))) return undefined;
  const size = (base.n * base.d).toString(16).length;
  return BigInt(size) * exponent.n > MAX_POWER_SIZE ? undefined : (base.pow(exponent) ?? undefined);
}

/** Gives nothing for a division by 0, a root, or a power too large to work out at once. */
export function operate(operator: Operator, left: Fraction, right: Fraction): Fraction | undefined {
  switch (operator) {
    case '+':
      return left.add(right);
    case '-':
      return left.sub(right);
    case '*':
      return left.mul(right);
    case '/':
      return right.n === 0n ? undefined : left.div(right);
    case '^':
      return power(left, right);
  }
}

/** A formula's exact value, if it has one of a sane size. */
export function evaluate(formula: Formula): Fraction | undefined {
  if (formula.type === 'number') return formula.value;
  if (formula.type === 'negative') return evaluate(formula.operand)?.neg();
  if (formula.type === 'unknown') return undefined;
  const left = evaluate(formula.left);
  const right = left && evaluate(formula.right);
  const value = left && right && operate(formula.operator, left, right);
  return value && value.n < TOO_LARGE && value.d < TOO_LARGE ? value : undefined;
}

/** A decimal if those are wanted and the value ends within 12 places; otherwise a whole number or a fraction. */
export function exactText(value: Fraction, wantsDecimal: boolean): string {
  const top = `${value.s < 0n ? '-' : ''}${value.n}`;
  if (value.d === 1n) return top;
  return wantsDecimal && 10n ** 12n % value.d === 0n ? value.toString(12) : `${top}/${value.d}`;
}

/** The calculator's answer. A bare whole number is no calculation. */
export function calculate(text: string): string | undefined {
  const formula = /^[\d.\s()]*$/.test(text) ? undefined : readFormula(text.replace(/=\s*\??$/, ''));
  const value = formula && evaluate(formula);
  return value && exactText(value, text.includes('.'));
}
