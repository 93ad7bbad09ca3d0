// The grammar of one value: sums, products, powers and functions.
import Fraction from 'fraction.js';
import type { Cursor } from './cursor.ts';
import {
  type Arithmetic,
  constant,
  type Formula,
  FUNCTIONS,
  node,
  Refusal,
  spelling,
  symbol,
} from './tree.ts';

const MAX_DIGITS = 400;
const NAMED = [...FUNCTIONS, 'lg'];
const OPENERS = ['(', '[', '{', '⌊', '⌈', '√', '∛', 'frac', 'begin', ...NAMED];
/** After a whole number, these make a mixed number. */
const FRACTION_OF_WHOLES =
  /^(?:frac (?:\{ \d+ \} (?:\{ \d+ \}|\d)|\d (?:\{ \d+ \}|\d)|\d\d)|\d+ \/ \d+)(?![\d.])/;
/** `f(x)` and `a(2)` name a value, where `a(b + 1)` is a product. */
const ARGUMENTS = /^\( [^ ]+(?: , [^ ]+)* \)/;

function numberFrom(written: string): Fraction {
  const [, whole = '', places = '', repeating, exponent = '0'] =
    /^(\d*)\.?(\d*)(?:\\\D+(\d+)\}?)?(?:e(.+))?$/i.exec(written) ?? [];
  if (written.length > MAX_DIGITS || Math.abs(Number(exponent)) > MAX_DIGITS) throw new Refusal('too_large');
  const scale = 10n ** BigInt(places.length);
  const value = new Fraction(BigInt(whole + places), scale);
  if (repeating)
    return value.add(new Fraction(BigInt(repeating), scale * (10n ** BigInt(repeating.length) - 1n)));
  return exponent === '0' ? value : value.mul(new Fraction(10).pow(Number(exponent)));
}

export interface Surroundings {
  /** Reads what an opening bracket starts, which may hold more than one value. */
  bracketed(): Formula;
  /** Letters that are functions, such as `C` in `C(5, 2)`. */
  functions: Record<string, Arithmetic>;
}

export class Terms {
  private readonly at: Cursor;
  private readonly around: Surroundings;
  /** Between bars, the next bar closes them. */
  private inBars = false;

  constructor(at: Cursor, around: Surroundings) {
    this.at = at;
    this.around = around;
  }

  sum(): Formula {
    const terms = [this.signed(() => this.product())];
    while (this.at.sees('+', '-', '±', '∓')) terms.push(this.signed(() => this.product()));
    return terms.length > 1 ? node('+', ...terms) : (terms[0] as Formula);
  }

  private signed(read: () => Formula): Formula {
    const sign = this.at.take('+', '-', '±', '∓');
    if (!sign) return read();
    const value = this.at.nested(() => this.signed(read));
    return sign === '+' ? value : node(sign === '-' ? 'neg' : (sign as '±' | '∓'), value);
  }

  private startsFactor(): boolean {
    const { at } = this;
    const kind = at.peek()?.kind;
    return kind === 'letter' || at.sees(...OPENERS) || (at.sees('|') && !this.inBars);
  }

  private product(): Formula {
    const { at } = this;
    let factors = [this.power()];
    const joined = (): Formula => (factors.length > 1 ? node('*', ...factors) : (factors[0] as Formula));
    for (;;) {
      const last = factors.at(-1)?.op;
      // `x2` and `2 3` are names or lists, and no products.
      const takesNumber = at.peek()?.kind === 'number' && last !== 'number' && last !== 'symbol';
      if (at.take('*')) factors.push(this.signed(() => this.power()));
      else if (at.take('/'))
        factors = [
          node(
            '/',
            joined(),
            this.signed(() => this.power()),
          ),
        ];
      else if (takesNumber || this.startsFactor()) factors.push(this.power());
      else return joined();
    }
  }

  private power(): Formula {
    const { at } = this;
    let value = at.nested(() => this.atom());
    for (;;) {
      if (at.take('!')) value = node(at.take('!') ? 'factorial2' : 'factorial', value);
      else if (at.take('°')) value = node('degrees', value);
      else if (at.take('%')) value = node('/', value, constant(100));
      else if (at.take('^')) value = node('^', value, this.exponent());
      else return value;
    }
  }

  /** `2^3^2` groups from the right. */
  private exponent(): Formula {
    const { at } = this;
    return at.nested(() =>
      this.signed(() => {
        const value = this.argument();
        return at.take('^') ? node('^', value, this.exponent()) : value;
      }),
    );
  }

  /** What follows `^`, `_` or a root sign. A number counts whole, since people type `2^10`. */
  private argument(): Formula {
    const { at } = this;
    if (at.peek()?.kind === 'number') return constant(numberFrom(at.next().text));
    const isLetter = at.peek()?.kind === 'letter' && !this.around.functions[at.ahead(1)];
    return isLetter && at.peek(1)?.text !== '_' ? symbol(at.next().text) : at.nested(() => this.atom());
  }

  private latexArgument(): Formula {
    return this.at.peek()?.kind === 'number' ? constant(Number(this.at.nextDigit())) : this.argument();
  }

  private between(close: string): Formula {
    const outer = this.inBars;
    this.inBars = close === '|';
    const value = this.sum();
    this.inBars = outer;
    this.at.expect(close);
    return value;
  }

  private atom(): Formula {
    const { at } = this;
    if (at.peek()?.kind === 'number') return this.numeral();
    if (at.peek()?.kind === 'letter') return this.letter();
    if (at.take('frac')) return node('/', this.latexArgument(), this.latexArgument());
    if (at.take('|')) return node('abs', this.between('|'));
    if (at.take('⌊')) return node('floor', this.between('⌋'));
    if (at.take('⌈')) return node('ceil', this.between('⌉'));
    if (at.sees('√', '∛')) {
      const degree = at.take('∛') ? constant(3) : at.next() && at.take('[') ? this.between(']') : constant(2);
      return node(
        'root',
        this.signed(() => this.argument()),
        degree,
      );
    }
    if (at.sees(...NAMED)) return this.call(at.next().text);
    const outer = this.inBars;
    this.inBars = false;
    const value = this.around.bracketed();
    this.inBars = outer;
    return value;
  }

  private numeral(): Formula {
    const { at } = this;
    const { text } = at.next();
    const whole = constant(numberFrom(text));
    if (at.take('_')) return node('base', whole, this.argument());
    if (!/^\d+$/.test(text) || !FRACTION_OF_WHOLES.test(at.ahead(7))) return whole;
    const part = at.sees('frac') ? this.atom() : node('/', this.argument(), at.next() && this.argument());
    const [top, bottom] = part.args;
    const isProper = top?.op === 'number' && bottom?.op === 'number' && top.value.lt(bottom.value);
    return node(isProper ? '+' : '*', whole, part);
  }

  private letter(): Formula {
    const { at } = this;
    let name = at.next().text;
    const known = this.around.functions[name];
    if (known && at.sees('(')) return node(known, ...this.argumentList());
    if (at.take('_')) name += `_${spelling(this.argument())}`;
    while (at.take("'")) name += "'";
    const isCall = at.sees('(') && (name === 'f' || (!'πei'.includes(name) && ARGUMENTS.test(at.ahead(9))));
    return symbol(isCall ? `${name}(${this.argumentList().map(spelling)})` : name);
  }

  private argumentList(): Formula[] {
    const inside = this.atom();
    return inside.op === '()' || inside.op === '{}' ? inside.args : [inside];
  }

  /** `\sin 2x \cos x` ends its first argument at the second function. */
  private bareArgument(): Formula {
    const factors = [this.signed(() => this.power())];
    while (this.startsFactor() && !this.at.sees(...NAMED, '(')) factors.push(this.power());
    return factors.length > 1 ? node('*', ...factors) : (factors[0] as Formula);
  }

  private call(name: string): Formula {
    const { at } = this;
    if (name === 'binom' && !at.sees('(')) return node('binom', this.latexArgument(), this.latexArgument());
    const base = name === 'log' && at.take('_') ? this.argument() : constant(10);
    const power = at.take('^') ? this.exponent() : undefined;
    const args = at.sees('(', '\\{') ? this.argumentList() : [this.bareArgument()];
    if (power && spelling(power) === 'neg<1>')
      return /^(?:sin|cos|tan)$/.test(name) ? node(`arc${name}` as Arithmetic, ...args) : at.fail();
    const value =
      name === 'log' || name === 'lg' ? node('log', ...args, base) : node(name as Arithmetic, ...args);
    return power ? node('^', value, power) : value;
  }
}
