import Fraction from 'fraction.js';

/** Caps that keep a hostile reply from costing more than a moment. */
const MAX_DIGITS = 400;
const MAX_EXPONENT = 400;

/** A number as it stands in plain text. */
export interface Quantity {
  /** Null where it is undefined, too large, or only a part of a formula. */
  value: Fraction | null;
  percent: boolean;
  /** It is written as a fraction that could be reduced. */
  reducible: boolean;
  start: number;
  end: number;
}

const SCALES: Record<string, number> = { hundred: 2, thousand: 3, million: 6, billion: 9, trillion: 12 };

const DECIMAL = String.raw`(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+`;
const QUANTITY = new RegExp(
  [
    String.raw`(?:(?<whole>\d+) (?:and )?(?=\d+/\d))?`,
    `(?<top>${DECIMAL})`,
    `(?: ?/ ?(?<bottom>-?(?:${DECIMAL})))?`,
    String.raw`(?:(?:e|(?: ?[×x] ?10\^))\(?(?<tens>[-+]?\d+)\)?|\^(?<power>-?\d+))?`,
    String.raw`(?: (?<scale>${Object.keys(SCALES).join('|')})\b)?`,
    String.raw`(?<percent> ?%| per ?cent\b)?`,
  ].join(''),
  'gi',
);

/** What, standing just before or after a number, makes it a part of something larger. */
const FORMULA_BEFORE =
  /(?:[\p{L}_]|\d[.,:]|[{}^_/]|\\[a-z]+ ?[([]?|(?:sqrt|log|ln|sin|cos|tan|exp|\d) ?\( ?|[×÷√±^<>≤≥≠] ?\(?|(?:[\d)}%]|\b[a-z]) ?[-+/] ?\(?|\d (?:x|plus|minus|times|divided by) )$/iu;
const FORMULA_AFTER =
  /^(?:[.,:]\d|\.\.\.\d|[{}^_]|!(?:!| ?[=×/+-])| ?\\[a-z]|\)? ?[×÷√π^]|\)? ?[-+/] ?[-\d(\\.]|\)? ?[-+] ?[a-z]\b|\/[a-z]\b(?<![hs])|\(\d|[a-df-jnp-rt-z]\b| ?pi\b| (?:x|plus|minus|times|divided by) \d| (?:squared|cubed|factorial)\b)/u;
/** The 2 of `m^2` belongs to a unit, and the 3 of `step 3` or `3rd` counts no things. */
const NOT_A_VALUE = /(?:\b(?:[ckmd]?m|ft|in|yd|mi|s|units?|meters?|feet|inches) ?\^-?|\bstep )$/i;
const MINUS = /(?:- ?|\b(?:negative|minus) )$/i;

function decimal(digits: string): Fraction {
  const [whole = '', places = ''] = digits.replaceAll(',', '').split('.');
  return new Fraction(BigInt(`${whole}${places}`), 10n ** BigInt(places.length));
}

function numberFrom(parts: Record<string, string | undefined>): Fraction | null {
  const { whole, top = '', bottom, tens, power, scale } = parts;
  const exponent = Number(tens ?? 0) + (SCALES[scale?.toLowerCase() ?? ''] ?? 0);
  if (Math.abs(exponent) > MAX_EXPONENT || Math.abs(Number(power ?? 1)) * top.length > MAX_DIGITS)
    return null;
  let value = decimal(top);
  if (bottom !== undefined) {
    const divisor = decimal(bottom);
    if (divisor.n === 0n || power !== undefined || tens !== undefined) return null;
    value = value.div(divisor).add(BigInt(whole ?? 0));
  }
  if (power !== undefined) {
    if (value.n === 0n && Number(power) <= 0) return null;
    value = value.pow(Number(power));
  }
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
      percent: parts.percent !== undefined,
      reducible: value !== null && isReducible(parts),
      start: match.index - minus.length,
      end,
    });
  }
  return found;
}

const SMALL_WORDS =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS_WORDS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const NUMBER_WORD = new RegExp(
  `^(?:(${TENS_WORDS.join('|')})(?:[- ](${SMALL_WORDS.slice(1, 10).join('|')}))?|(${SMALL_WORDS.join('|')}))(?=$|[.,!]| (?!of|or|and|point|hundred|thousand|half|third|quarter|[a-z]+ths?\\b))`,
  'i',
);

/** Turns a leading number word, up to ninety-nine, into digits. */
export function spellOutLeadingNumber(text: string): string {
  return text.replace(NUMBER_WORD, (_, tens?: string, units?: string, small?: string) => {
    const tensValue = tens ? 20 + 10 * TENS_WORDS.indexOf(tens.toLowerCase()) : 0;
    return String(tensValue + SMALL_WORDS.indexOf((units ?? small ?? 'zero').toLowerCase()));
  });
}
