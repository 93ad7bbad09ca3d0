import { Decimal } from 'decimal.js';
import Fraction from 'fraction.js';
import { Complex } from './complex.ts';
import { type Budget, checkArity, exactly, sizeInBits } from './exact.ts';
import { type Arithmetic, type Formula, isScalar, Refusal } from './tree.ts';

export type Value = Fraction | Complex;
export type Point = ReadonlyMap<string, Fraction>;

/** The most digits that a number beside a root, π or the like may have. */
const MAX_SIZE = 200;
const MAX_WHOLE_POWER = 1_000_000n;
const TAKES_WHOLES = new Set<Arithmetic>([
  'floor',
  'ceil',
  'factorial',
  'factorial2',
  'binom',
  'permutations',
]);
const TAKES_ANGLE = /^(?:sin|cos|tan|cot|sec|csc)$/;

const precisions = new Map<number, Decimal.Constructor>();

function withPrecision(precision: number): Decimal.Constructor {
  if (!precisions.has(precision)) precisions.set(precision, Decimal.clone({ precision }));
  return precisions.get(precision) as Decimal.Constructor;
}

/**
 * Works formulas out at one point: exactly while they stay rational, and otherwise to enough digits that
 * rounding cannot be taken for a difference between numbers of up to `size` digits.
 */
export class Evaluation {
  /** The digits of the largest, smallest or longest number that was rounded. Past `size`, start again. */
  sizeSeen = 0;
  /** How often a root or a logarithm left the real numbers. */
  branches = 0;
  private readonly Real: Decimal.Constructor;
  private readonly noise: Decimal;
  private readonly point: Point;
  private readonly budget: Budget;

  constructor(point: Point, size: number, budget: Budget) {
    this.Real = withPrecision(30 + 2 * size);
    this.noise = new this.Real(`1e-${20 + size}`);
    this.point = point;
    this.budget = budget;
  }

  /** `30^\circ` is 30 as an answer, and π/6 inside a sine. */
  value(formula: Formula, inAngle = false): Value {
    this.budget.spend(2);
    if (formula.op === 'number') return formula.value;
    if (formula.op === 'symbol') return this.point.get(formula.name) ?? this.named(formula.name);
    if (!isScalar(formula)) throw new Refusal('unreadable');
    const op = formula.op as Arithmetic;
    checkArity(op, formula.args.length);
    const args = formula.args.map((arg) => this.value(arg, inAngle || TAKES_ANGLE.test(op)));
    if (op !== 'degrees') return this.apply(op, args);
    return inAngle ? this.apply('*', [...args, this.named('π'), new Fraction(1, 180)]) : (args[0] as Value);
  }

  apply(op: Arithmetic, given: Value[]): Value {
    const args = TAKES_WHOLES.has(op) ? given.map((arg) => this.rational(arg)) : given;
    const exact = args.every((arg) => arg instanceof Fraction) ? exactly(op, args, this.budget) : undefined;
    if (exact) return exact;
    const result = this.approximately(op, args);
    for (const part of [result.re, result.im]) if (!part.isZero()) this.see(Math.abs(part.e));
    return result;
  }

  isZero(value: Value): boolean {
    return value instanceof Fraction ? value.n === 0n : value.abs().lt(this.noise);
  }

  complex(value: Value): Complex {
    if (value instanceof Complex) return value;
    this.see(Math.ceil(sizeInBits(value) * 0.3));
    return new Complex(new this.Real(String(value.s * value.n)).div(String(value.d)));
  }

  private see(digits: number): void {
    if (digits > MAX_SIZE) throw new Refusal('too_large');
    this.sizeSeen = Math.max(this.sizeSeen, digits);
  }

  private named(name: string): Complex {
    const { Real } = this;
    if (name === 'π') return new Complex(Real.acos(-1));
    if (name === 'i') return new Complex(new Real(0), new Real(1));
    if (name === 'e') return this.approximately('exp', [new Fraction(1)]);
    throw new Refusal('undefined');
  }

  /** `\log_2 8` is 3, though its digits may end in 999. Any other value only has to round the right way. */
  private rational(value: Value): Fraction {
    if (value instanceof Fraction) return value;
    const real = value.real();
    const isWhole = real.sub(real.round()).abs().lt(this.noise);
    const whole = new Fraction(BigInt((isWhole ? real.round() : real.floor()).toFixed()));
    return isWhole ? whole : whole.add(1, 2);
  }

  /** Terms that cancel leave 0, and not their rounding errors. */
  private sum(terms: Complex[]): Complex {
    const largest = Math.max(
      ...terms.flatMap(({ re, im }) => [re, im].map((part) => (part.isZero() ? -Infinity : part.e))),
    );
    const cleaned = (part: Decimal): Decimal =>
      part.e < largest - this.Real.precision + 6 ? part.mul(0) : part;
    const { re, im } = terms.reduce((a, b) => a.add(b));
    return new Complex(cleaned(re), cleaned(im));
  }

  private ln(value: Complex): Complex {
    if (value.isReal && value.re.lt(0)) this.branches++;
    return value.ln();
  }

  private power(base: Complex, exponent: Value): Complex {
    if (base.isZero) return this.complex(exponent).real().gt(0) ? base : base.div(base);
    if (exponent instanceof Fraction) {
      const { s, n, d } = exponent;
      if (n === 0n) return base.div(base);
      if (s < 0n) return base.div(base).div(this.power(base, exponent.neg()));
      if (n > MAX_WHOLE_POWER) throw new Refusal('too_large');
      if (d === 1n) return base.times(n);
      const isNegative = base.isReal && base.re.lt(0);
      // An odd root of a negative number is the real one.
      if (isNegative && d % 2n === 1n) return this.power(base.neg(), new Fraction(1n, d)).neg().times(n);
      if (isNegative) this.branches++;
      if (d === 2n) return base.sqrt().times(n);
    }
    return this.ln(base).mul(this.complex(exponent)).exp();
  }

  private approximately(op: Arithmetic, args: Value[]): Complex {
    const all = args.map((arg) => this.complex(arg));
    const [first, second] = all as [Complex, Complex];
    const isCheap = op === '+' || op === '*' || op === '/' || op === 'neg';
    const { precision } = this.Real;
    const series = (op.startsWith('arc') ? 4 : 1) * Math.max(1, precision / 150);
    this.budget.spend(isCheap ? all.length * precision : (series * precision ** 2) / 4);
    switch (op) {
      case '+':
        return this.sum(all);
      case '*':
        return all.reduce((a, b) => a.mul(b));
      case '/':
        return first.div(second);
      case 'neg':
        return first.neg();
      case '^':
        return this.power(first, args[1] as Value);
      case 'root':
        return this.power(first, this.apply('/', [new Fraction(1), args[1] as Value]));
      case 'exp':
        return first.exp();
      case 'ln':
        return this.ln(first);
      case 'log':
        return this.ln(first).div(this.ln(second));
      case 'abs':
        return new Complex(first.abs());
      case 'min':
      case 'max':
        return new Complex(this.Real[op](...all.map((arg) => arg.real())));
      default:
        return new Complex(this.trigonometric(op, first));
    }
  }

  private trigonometric(op: Arithmetic, argument: Complex): Decimal {
    const x = argument.real();
    const unrounded = (value: Decimal): Decimal => (value.abs().lt(this.noise) ? value.mul(0) : value);
    const sin = (): Decimal => unrounded(x.sin());
    const cos = (): Decimal => unrounded(x.cos());
    const hyperbolic = (sign: number): Decimal =>
      argument.exp().re.add(argument.neg().exp().re.mul(sign)).div(2);
    const functions: Partial<Record<Arithmetic, () => Decimal>> = {
      sin,
      cos,
      tan: () => sin().div(cos()),
      cot: () => cos().div(sin()),
      sec: () => cos().pow(-1),
      csc: () => sin().pow(-1),
      arcsin: () => x.asin(),
      arccos: () => x.acos(),
      arctan: () => x.atan(),
      sinh: () => hyperbolic(-1),
      cosh: () => hyperbolic(1),
      tanh: () => hyperbolic(-1).div(hyperbolic(1)),
    };
    const result = functions[op]?.();
    if (!result) throw new Refusal('unreadable');
    return result;
  }
}
