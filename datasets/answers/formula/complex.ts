// Complex numbers to any number of digits, which no library offers.
import type { Decimal } from 'decimal.js';
import { Refusal } from './tree.ts';

/** Past this, e^x has more digits than any comparison allows. */
const MAX_EXPONENT = 500;

export class Complex {
  readonly re: Decimal;
  readonly im: Decimal;

  constructor(re: Decimal, im: Decimal = re.mul(0)) {
    if (!re.isFinite() || !im.isFinite()) throw new Refusal('undefined');
    this.re = re;
    this.im = im;
  }

  get isReal(): boolean {
    return this.im.isZero();
  }

  get isZero(): boolean {
    return this.isReal && this.re.isZero();
  }

  real(): Decimal {
    if (!this.isReal) throw new Refusal('undefined');
    return this.re;
  }

  neg(): Complex {
    return new Complex(this.re.neg(), this.im.neg());
  }

  add({ re, im }: Complex): Complex {
    return new Complex(this.re.add(re), this.im.add(im));
  }

  mul({ re, im }: Complex): Complex {
    return new Complex(this.re.mul(re).sub(this.im.mul(im)), this.re.mul(im).add(this.im.mul(re)));
  }

  div({ re, im }: Complex): Complex {
    if (im.isZero()) return new Complex(this.re.div(re), this.im.div(re));
    return this.mul(new Complex(re, im.neg())).div(new Complex(re.mul(re).add(im.mul(im))));
  }

  abs(): Decimal {
    return this.isReal ? this.re.abs() : this.re.pow(2).add(this.im.pow(2)).sqrt();
  }

  exp(): Complex {
    if (this.abs().gt(MAX_EXPONENT)) throw new Refusal('too_large');
    const length = this.re.exp();
    return this.isReal
      ? new Complex(length)
      : new Complex(length.mul(this.im.cos()), length.mul(this.im.sin()));
  }

  ln(): Complex {
    if (this.isReal && this.re.isPositive()) return new Complex(this.re.ln());
    const length = this.abs();
    const angle = this.re.div(length).clamp(-1, 1).acos();
    return new Complex(length.ln(), this.im.lt(0) ? angle.neg() : angle);
  }

  sqrt(): Complex {
    if (!this.isReal)
      return this.ln()
        .mul(new Complex(this.re.mul(0).add(0.5)))
        .exp();
    const root = this.re.abs().sqrt();
    return this.re.lt(0) ? new Complex(root.mul(0), root) : new Complex(root);
  }

  /** For a whole `exponent` above 0. */
  times(exponent: bigint): Complex {
    if (exponent === 1n) return this;
    const half = this.times(exponent / 2n);
    return exponent % 2n === 0n ? half.mul(half) : half.mul(half).mul(this);
  }
}
