// Reads school arithmetic, with at most one unknown, into a tree. Nothing here is ever run as code.
import Fraction from 'fraction.js';

const MAX_LENGTH = 1000;
const MAX_DEPTH = 100;

export type Operator = '+' | '-' | '*' | '/' | '^';

export type Formula = { bracketed?: boolean } & (
  | { type: 'number'; text: string; value: Fraction }
  | { type: 'unknown'; text: string }
  | { type: 'negative'; operand: Formula }
  | { type: 'operation'; operator: Operator; left: Formula; right: Formula }
);
export type Operation = Extract<Formula, { type: 'operation' }>;
export type Numeral = Extract<Formula, { type: 'number' }>;

const SIGNS: Record<string, string> = {
  '×': '*',
  '·': '*',
  '⋅': '*',
  '÷': '/',
  '−': '-',
  '–': '-',
  '‐': '-',
  '‑': '-',
  '[': '(',
  ']': ')',
  '{': '(',
  '}': ')',
};

/** LaTeX, Markdown and typeset signs as the plain ones. */
export function plainSigns(text: string): string {
  if (!/[^\w \t\r\n.+*/^()=:?-]|\*\*/.test(text)) return text;
  return text
    .replace(/(?<=\d)(?:[,\u00a0\u2009\u202f]|\{,\})(?=\d{3}(?!\d))/g, '')
    .replace(/[\p{Zs}\uff01-\uff5e]/gu, (wide) => wide.normalize('NFKC'))
    .replace(/\\(?=[-+])/g, '')
    .replace(/(?<=[\d)])\*\*(?=\d)|(?<=[\d)] )\*\*(?= \d)/g, '^')
    .replace(/\\(?:left|right|boxed|displaystyle|[()[\],;! ])|\*\*|[$`&]/g, '')
    .replace(/(\d?)\\[dt]?frac\{(\d+)\}\{(\d+)\}/g, (_, whole, top, bottom) =>
      whole ? `${whole} ${top}/${bottom}` : `(${top}/${bottom})`,
    )
    .replace(/\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}/g, '(($1) / ($2))')
    .replace(/\\(?:times|cdot|ast)/g, '*')
    .replace(/\\div|÷/g, ' / ')
    .replace(/[×·⋅−–‐‑[\]{}]/g, (sign) => SIGNS[sign] as string);
}

/** A fraction written without spaces is one number, as in "1/2 / 3/4", unless it is part of "8/4/2" or "8/4^2". */
const NUMBER = /(?<![/^])(?:(\d+) +)?(\d+)\/(\d+)(?![\d/^]|\.\d| \^)|(\d*\.\d+|\d+)/y;

function decimal(text: string): Fraction {
  const point = text.indexOf('.');
  if (point < 0) return new Fraction(BigInt(text), 1n);
  return new Fraction(
    BigInt(text.slice(0, point) + text.slice(point + 1)),
    10n ** BigInt(text.length - point - 1),
  );
}

/** Each method gives nothing where the text is no formula. */
class Reader {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly unknown: string | undefined,
  ) {}

  all(): Formula | undefined {
    const formula = this.sum();
    return this.peek() === undefined ? formula : undefined;
  }

  private peek(): string | undefined {
    while (this.text[this.at] === ' ') this.at++;
    return this.text[this.at];
  }

  private sum(): Formula | undefined {
    let left = this.product();
    for (let operator = this.peek(); left && (operator === '+' || operator === '-'); operator = this.peek()) {
      this.at++;
      const right = this.product();
      left = right && { type: 'operation', operator, left, right };
    }
    return left;
  }

  private product(): Formula | undefined {
    let left = this.signed();
    for (let next = this.peek(); left && next !== undefined; next = this.peek()) {
      const isImplied = next === '(' || next === this.unknown;
      if (!isImplied && next !== '*' && next !== '/') break;
      if (!isImplied) this.at++;
      const right = this.signed();
      left = right && { type: 'operation', operator: next === '/' ? '/' : '*', left, right };
    }
    return left;
  }

  private signed(): Formula | undefined {
    if (++this.depth > MAX_DEPTH) return undefined;
    const formula = this.peek() === '-' ? this.negative() : this.power();
    this.depth--;
    return formula;
  }

  private negative(): Formula | undefined {
    this.at++;
    const operand = this.signed();
    if (operand?.type !== 'number' || operand.text.startsWith('-'))
      return operand && { type: 'negative', operand };
    return { type: 'number', text: `-${operand.text}`, value: operand.value.neg() };
  }

  private power(): Formula | undefined {
    const left = this.atom();
    if (!left || this.peek() !== '^') return left;
    this.at++;
    const right = this.signed();
    return right && { type: 'operation', operator: '^', left, right };
  }

  private atom(): Formula | undefined {
    const next = this.peek();
    if (next === undefined) return undefined;
    if (next !== '(' && next !== this.unknown) return this.number();
    this.at++;
    if (next !== '(') return { type: 'unknown', text: next };
    const inner = this.sum();
    if (!inner || this.text[this.at++] !== ')') return undefined;
    inner.bracketed = true;
    return inner;
  }

  private number(): Formula | undefined {
    NUMBER.lastIndex = this.at;
    const [text, whole, top = '', bottom = '', plain] = NUMBER.exec(this.text) ?? [];
    if (text === undefined) return undefined;
    this.at += text.length;
    if (plain !== undefined) return { type: 'number', text, value: decimal(plain) };
    if (BigInt(bottom) === 0n) return undefined;
    const part = new Fraction(BigInt(top), BigInt(bottom));
    return { type: 'number', text, value: whole === undefined ? part : part.add(BigInt(whole)) };
  }
}

/** Reads numbers, brackets, `+ - * / ^` and the letter `unknown`. Gives nothing for any other text, or one too long or deep. */
export function readFormula(text: string, unknown?: string): Formula | undefined {
  return text.length > MAX_LENGTH ? undefined : new Reader(plainSigns(text).trim(), unknown).all();
}

/** The numbers of a formula, from left to right. */
export function numeralsOf(formula: Formula): Numeral[] {
  if (formula.type === 'operation') return [...numeralsOf(formula.left), ...numeralsOf(formula.right)];
  if (formula.type === 'negative') return numeralsOf(formula.operand);
  return formula.type === 'number' ? [formula] : [];
}

/** A part as it stands beside an operator. Only in a sum is a fraction clear without brackets. */
function writePart(part: Formula, isInSum: boolean): string {
  const text = writeFormula(part);
  const needsBrackets =
    part.type === 'number'
      ? text[0] === '-' || (!isInSum && text.includes('/'))
      : part.type !== 'unknown' && part.bracketed;
  return needsBrackets ? `(${text})` : text;
}

/** A formula as text, with the brackets that it was written with. */
export function writeFormula(formula: Formula): string {
  if (formula.type === 'negative') return `-${writePart(formula.operand, false)}`;
  if (formula.type !== 'operation') return formula.text;
  const { left, operator, right } = formula;
  const isSum = operator === '+' || operator === '-';
  return `${writePart(left, isSum)} ${operator} ${writePart(right, isSum)}`;
}
