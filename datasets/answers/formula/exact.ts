// Arithmetic on exact rationals, within limits that no formula can get past.
import Fraction from 'fraction.js';
import { type Arithmetic, Refusal } from './tree.ts';

/** About 9,800 digits, which holds 3000! and 2018^2017. */
const MAX_BITS = 32_768;
const MAX_WORK = 400_000;

const bitsOf = (whole: bigint): number => (whole < 0x10000n ? 16 : whole.toString(16).length * 4);
export const sizeInBits = ({ n, d }: Fraction): number => bitsOf(n) + bitsOf(d);

/** The work left for one answer, in bits of numbers handled. */
export class Budget {
  private left = MAX_WORK;

  spend(work: number): void {
    this.left -= work;
    if (this.left < 0) throw new Refusal('too_large');
  }

  /** Called before a number of this size is made. Reducing a fraction takes the square of its length. */
  allow(bits: number): void {
    if (!(bits <= MAX_BITS)) throw new Refusal('too_large');
    this.spend(bits / 16 + bits ** 2 / 16_384);
  }
}

function wholeFrom({ s, n, d }: Fraction): bigint {
  if (d !== 1n || s < 0n) throw new Refusal('undefined');
  return n;
}

/** top × (top − step) × …, with `count` factors. */
function falling(top: bigint, count: bigint, budget: Budget, step = 1n): bigint {
  budget.allow(Number(count) * Math.max(1, Math.log2(Number(top)) - 1));
  let product = 1n;
  for (let index = 0n; index < count; index++) product *= top - index * step;
  return product;
}

function binomial(from: bigint, chosen: bigint, budget: Budget): bigint {
  if (chosen > from) return 0n;
  const fewer = chosen * 2n > from ? from - chosen : chosen;
  return falling(from, fewer, budget) / falling(fewer, fewer, budget);
}

function power(base: Fraction, exponent: Fraction, budget: Budget): Fraction {
  if (base.n === 0n && exponent.lte(0)) throw new Refusal('undefined');
  if (base.n <= 1n && base.d === 1n) return exponent.n % 2n === 0n ? base.abs() : base;
  const length = base.n * base.d;
  budget.allow(Number(exponent.n) * (length < 2n ** 53n ? Math.log2(Number(length)) : bitsOf(length)));
  return base.pow(exponent);
}

const ARITY: Partial<Record<Arithmetic, number>> = {
  '/': 2,
  '^': 2,
  root: 2,
  log: 2,
  binom: 2,
  permutations: 2,
};

export function checkArity(op: Arithmetic, count: number): void {
  const takesAny = op === '+' || op === '*' || op === 'min' || op === 'max';
  if (takesAny ? count === 0 : count !== (ARITY[op] ?? 1)) throw new Refusal('unreadable');
}

/** Gives nothing where the result need not be rational. */
export function exactly(op: Arithmetic, args: Fraction[], budget: Budget): Fraction | undefined {
  const [first, second] = args as [Fraction, Fraction];
  const fold = (join: (a: Fraction, b: Fraction) => Fraction): Fraction =>
    args.reduce((a, b) => {
      const isSumOfWholes = op === '+' && a.d === 1n && b.d === 1n;
      budget.allow(isSumOfWholes ? Math.max(sizeInBits(a), sizeInBits(b)) : sizeInBits(a) + sizeInBits(b));
      return join(a, b);
    });
  switch (op) {
    case '+':
      return fold((a, b) => a.add(b));
    case '*':
      return fold((a, b) => a.mul(b));
    case '/':
      if (second.n === 0n) throw new Refusal('undefined');
      return fold((a, b) => a.div(b));
    case 'min':
      return fold((a, b) => (a.lte(b) ? a : b));
    case 'max':
      return fold((a, b) => (a.gte(b) ? a : b));
    case '^':
      return second.d === 1n ? power(first, second, budget) : undefined;
    case 'neg':
    case 'abs':
    case 'floor':
    case 'ceil':
      budget.allow(sizeInBits(first));
      return first[op]();
    case 'factorial':
      return new Fraction(falling(wholeFrom(first), first.n, budget));
    case 'factorial2':
      return new Fraction(falling(wholeFrom(first), (first.n + 1n) / 2n, budget, 2n));
    case 'binom':
      return new Fraction(binomial(wholeFrom(first), wholeFrom(second), budget));
    case 'permutations':
      return new Fraction(wholeFrom(second) > wholeFrom(first) ? 0n : falling(first.n, second.n, budget));
    default:
      return undefined;
  }
}
