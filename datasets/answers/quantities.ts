import Fraction from 'fraction.js';
import { leadingUnit } from './units.ts';

/** Caps that keep a hostile reply from costing more than a moment. */
const MAX_DIGITS = 400;
const MAX_EXPONENT = 400;

/** A number as it stands in plain text. */
export interface Quantity {
  /** Null where it is undefined, too large, or only a part of a formula. */
  value: Fraction | null;
  written: string;
  percent: boolean;
  unit: string | undefined;
  /** It is written as a fraction that could be reduced. */
  reducible: boolean;
  start: number;
  end: number;
}

const SCALES: Record<string, number> = {
  hundred: 2,
  k: 3,
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
};

/** Commas or spaces may group the digits in threes. */
const DECIMAL = String.raw`(?:\d{1,3}(?:(?:,\d{3}){1,200}|(?: \d{3}){1,200})(?!\d)|\d+)(?:\.\d+)?|\.\d+`;
const QUANTITY = new RegExp(
  [
    String.raw`(?:(?<whole>\d{1,400})(?: | and )(?=\d{1,400}/\d))?`,
    `(?<top>${DECIMAL})`,
    `(?: ?/ ?(?<bottom>-?(?:${DECIMAL})))?`,
    '(?<half> and a half)?',
    String.raw`(?:(?:e| ?[×x] ?10\^)\(?(?<tens>[-+]?\d+)\)?)?`,
    String.raw`(?:(?: (?!k)|(?=k))(?<scale>${Object.keys(SCALES).join('|')})\b)?`,
    String.raw`(?<percent> ?%| per ?cent\b)?`,
  ].join(''),
  'gi',
);

const anyOf = (flags: string, before: string, patterns: RegExp[], after: string): RegExp =>
  new RegExp(`${before}(?:${patterns.map(({ source }) => source).join('|')})${after}`, flags);

/** What, standing just before a number, makes it a part of something larger. */
const FORMULA_BEFORE = anyOf(
  'i',
  '',
  [
    /[a-zα-ω_{}^/]|\d[.,:]/, // x2, 3:45
    /\\[a-z]+ ?[([]?|(?:sqrt|log|ln|sin|cos|tan|exp|\d) ?\( ?/, // a command or a function
    /[×÷√±∓^<>≤≥≠] ?\(?|-\(|--|\|-?/,
    /(?:[\d)}%]|\b[a-z]) ?[-+/] ?\(?/, // the second term of a sum
    /\d (?:x|plus|minus|times|divided by) |(?:root|half|third|quarter|square|cube|\/\d+|%) of |twice /,
  ],
  '$',
);
/** The same, just after a number. */
const FORMULA_AFTER = anyOf(
  '',
  '^',
  [
    /[.,:]\d|\.\.\.|[{}^_]|\u0305|!(?:!| ?[=×/+-])/, // 3:45, 0.333..., 2^5, 5!!
    / ?\\[a-z]|\(\d| ?pi\b/, // a command or a product
    / ?\)? ?(?:[×÷√π^+±]|[-/] ?[-\d(\\.]|- ?[a-z]\b)|\/[a-z]\b(?<![hs])/, // an operator, but not "per hour"
    /[a-df-jnp-rt-zMB]\b/, // 3x; the other letters are units
    / (?:x|plus|minus|times|divided by) \d| (?:squared|cubed|factorial|and an? (?:third|quarter))\b/,
  ],
  '',
);
/** The 2 of `m^2` belongs to a unit, and the 3 of `step 3` counts no things. */
const NOT_A_VALUE = /(?:\b(?:[ckmd]?m|ft|in|yd|mi|s|units?|meters?|feet|inches) ?\^-?|\bstep )$/i;
/** The dash of "Total - 45" is no sign. */
const MINUS = /(?:-|(?<!\b(?!get|[a-z]+s )[a-z]{3,} )- |\b(?:negative|minus) )$/i;

function decimal(digits: string): Fraction {
  const [whole = '', places = ''] = digits.replace(/[, ]/g, '').split('.');
  return new Fraction(BigInt(`${whole}${places}`), 10n ** BigInt(places.length));
}

function numberFrom(parts: Record<string, string | undefined>): Fraction | null {
  const { whole, top = '', bottom, half, tens, scale } = parts;
  const exponent = Number(tens ?? 0) + (SCALES[scale?.toLowerCase() ?? ''] ?? 0);
  if (Math.abs(exponent) > MAX_EXPONENT) return null;
  let value = decimal(top);
  if (bottom !== undefined) {
    const divisor = decimal(bottom);
    if (divisor.n === 0n || tens !== undefined) return null;
    value = value.div(divisor).add(BigInt(whole ?? 0));
  }
  if (half) value = value.add(1, 2);
  return exponent === 0 ? value : value.mul(new Fraction(10).pow(exponent));
}

function isReducible({ top = '', bottom }: Record<string, string | undefined>): boolean {
  if (bottom === undefined) return false;
  const divisor = decimal(bottom);
  return `${top}${bottom}`.includes('.') || divisor.n === 1n || decimal(top).div(divisor).d !== divisor.n;
}

/** Finds every number in plain text. Formulas are never worked out: restating a sum does not answer it. */
export function findQuantities(text: string): Quantity[] {
  const found: Quantity[] = [];
  for (const match of text.matchAll(QUANTITY)) {
    const parts = match.groups ?? {};
    const end = match.index + match[0].length;
    const before = text.slice(Math.max(0, match.index - 16), match.index);
    if (NOT_A_VALUE.test(before)) continue;
    const minus = MINUS.exec(before)?.[0] ?? '';
    const inFormula =
      FORMULA_BEFORE.test(before) ||
      (minus !== '' && FORMULA_BEFORE.test(before.slice(0, -minus.length))) ||
      FORMULA_AFTER.test(text.slice(end, end + 16));
    const value = inFormula || match[0].length > MAX_DIGITS ? null : numberFrom(parts);
    found.push({
      value: minus && value ? value.neg() : value,
      written: text.slice(match.index - minus.length, end),
      unit: leadingUnit(text.slice(end, end + 16)),
      percent: parts.percent !== undefined,
      reducible: value !== null && isReducible(parts),
      start: match.index - minus.length,
      end,
    });
  }
  return found;
}

function faces({ value, percent }: Quantity): Fraction[] {
  if (!value) return [];
  return percent ? [value, value.div(100)] : [value];
}

/** 25% is the same as both 25 and 0.25. */
export const sameValue = (a: Quantity, b: Quantity): boolean =>
  faces(a).some((first) => faces(b).some((second) => first.equals(second)));
