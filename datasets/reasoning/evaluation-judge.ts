// Judges a model's working on an expression, in whatever order it goes.
import Fraction from 'fraction.js';
import { evaluate } from '../gym/calculator.ts';
import type { StepJudge } from '../gym/credit.ts';
import { type Formula, type Numeral, numeralsOf } from '../gym/formula.ts';
import { type Chain, chainsOf } from './claims.ts';
import { type Asked, evaluationTrace, isFinished, type Method, withTimes } from './evaluation.ts';

/** Past this many terms in one sum or product, only those that stand side by side are combined. */
const MAX_FREE_TERMS = 8;

/** A value that some of the expression's numbers give, with their places. */
interface Part {
  value: Fraction;
  places: number[];
}

/** Signs move about as terms are regrouped, so only sizes are compared. */
const sizeOf = (value: Fraction): string => `${value.n}/${value.d}`;

/** The terms of a sum or the factors of a product, each with whether it is taken away or divided by. */
function termsOf(formula: Formula, signs: string, isInverse: boolean): [Formula, boolean][] {
  if (formula.type !== 'operation' || !signs.includes(formula.operator)) return [[formula, isInverse]];
  return [
    ...termsOf(formula.left, signs, isInverse),
    ...termsOf(formula.right, signs, isInverse !== (formula.operator === signs[1])),
  ];
}

function combinations(terms: Part[], join: (a: Fraction, b: Fraction) => Fraction): Part[] {
  const joined: Part[] = [];
  let open: Part[] = [];
  for (const term of terms) {
    const longer = open.map(({ value, places }) => ({
      value: join(value, term.value),
      places: [...places, ...term.places],
    }));
    joined.push(...longer);
    open = [...(terms.length > MAX_FREE_TERMS ? [] : open), ...longer, term];
  }
  return joined;
}

/** Every value on a way to the result: terms and factors may be combined in any order. */
function usefulParts(whole: Formula): Map<string, number[][]> {
  const parts = new Map<string, number[][]>();
  const note = (value: Fraction, places: number[]): unknown =>
    parts.set(sizeOf(value), [...(parts.get(sizeOf(value)) ?? []), places]);
  let next = 0;
  function visit(formula: Formula): number[] {
    if (formula.type === 'negative') return visit(formula.operand);
    if (formula.type !== 'operation') return [next++];
    if (formula.operator === '^') {
      const places = [...visit(formula.left), ...visit(formula.right)];
      note(evaluate(formula) as Fraction, places);
      return places;
    }
    const isSum = '+-'.includes(formula.operator);
    const terms = termsOf(formula, isSum ? '+-' : '*/', false).map(([term, isInverse]) => {
      const value = evaluate(term) as Fraction;
      return { places: visit(term), value: !isInverse ? value : isSum ? value.neg() : value.inverse() };
    });
    for (const { value, places } of combinations(terms, (a, b) => (isSum ? a.add(b) : a.mul(b)))) {
      note(value, places);
      if (!isSum && value.n !== 0n) note(new Fraction(1).div(value), places);
    }
    return terms.flatMap(({ places }) => places);
  }
  visit(whole);
  return parts;
}

/** The sizes of a fraction's numerator and denominator as they are written. */
const piecesOf = ({ text }: Numeral): string[] =>
  text.includes('/') ? (text.match(/\d+/g) ?? []).map((digits) => `${digits}/1`) : [];

class Working {
  private readonly useful: Map<string, number[][]>;
  private readonly operations: number;
  /** The question's numbers, and the useful values found so far. */
  private readonly known: Set<string>;
  /** Other results of those, such as the products that multiplying out gives. Counting up from them earns nothing. */
  private readonly aside = new Set<string>();
  private readonly found: number[][] = [];
  private reached = 0;
  private last: Formula;

  constructor(
    private readonly asked: Asked,
    private readonly method: Method,
  ) {
    const numerals = numeralsOf(asked.formula);
    this.useful = usefulParts(asked.formula);
    this.operations = Math.max(1, numerals.length - 1);
    this.known = new Set(numerals.flatMap((numeral) => [sizeOf(numeral.value), ...piecesOf(numeral)]));
    this.last = asked.formula;
  }

  judge(chain: Chain): number | false | undefined {
    const sides = chain.map((side) => side ?? this.last);
    // A line that starts with "=" may go on from the whole expression, past a sum on the side.
    if (!chain[0] && evaluate(sides[1] as Formula)?.equals(this.asked.value)) sides[0] = this.asked.formula;
    const [value, ...others] = sides.map(evaluate);
    if (!value || others.includes(undefined)) return undefined;
    this.last = sides.at(-1) as Formula;
    if (!others.every((other) => other?.equals(value))) return false;
    this.credit(sides[0] as Formula, value);
    return this.reached;
  }

  private isMadeOf(formula: Formula, has: (size: string) => boolean): boolean {
    return numeralsOf(formula).every(
      (numeral) => has(sizeOf(numeral.value)) || (numeral.text.includes('/') && piecesOf(numeral).every(has)),
    );
  }

  private credit(first: Formula, value: Fraction): void {
    const { known, aside, useful, operations, last } = this;
    const isResult = value.equals(this.asked.value);
    if (!isResult && !useful.has(sizeOf(value))) {
      if (this.isMadeOf(first, (size) => known.has(size))) aside.add(sizeOf(value));
      return;
    }
    if (!this.isMadeOf(first, (size) => known.has(size) || aside.has(size))) return;
    const numerals = numeralsOf(last);
    const before = numeralsOf(first).length;
    const isShorter = numerals.length < before;
    for (const numeral of numerals) {
      const size = sizeOf(numeral.value);
      const parts = useful.get(size) ?? [];
      // Of several parts with one size, the smallest is credited first.
      const [fresh] = parts.filter((part) => !this.found.includes(part)).sort((a, b) => a.length - b.length);
      if (fresh && isShorter && (numerals.length === 1 || !known.has(size))) this.found.push(fresh);
      (parts.length > 0 ? known : aside).add(size);
    }
    const isAsLong = numerals.length === before;
    const stepsFor = (formula: Formula): number => evaluationTrace(formula, this.method).length;
    // A common denominator leaves as many numbers as before, and is still half a step.
    const isNearer =
      isShorter || (numerals.length <= operations + 1 && isAsLong && stepsFor(last) < stepsFor(first));
    if (!isNearer) return;
    const done = Math.max(
      this.covered() + (isShorter ? 0 : 0.5),
      isResult ? operations + 1 - numerals.length : 0,
    );
    const isDone = isResult && isFinished(last);
    this.reached = Math.max(this.reached, isDone ? 1 : Math.min(done, operations - 0.25) / operations);
  }

  /** The operations in those parts found that share no number. */
  private covered(): number {
    const taken = new Set<number>();
    let operations = 0;
    for (const places of this.found.toSorted((a, b) => b.length - a.length)) {
      if (places.some((place) => taken.has(place))) continue;
      for (const place of places) taken.add(place);
      operations += places.length - 1;
    }
    return operations;
  }
}

/** A step is true if both sides have one value, and gets somewhere if it makes a useful value of known ones. */
export function evaluationJudge(asked: Asked, method: Method): StepJudge {
  let working: Working | undefined;
  return (line) => {
    let verdict: ReturnType<StepJudge>;
    for (const chain of line.includes('=') ? chainsOf(withTimes(line)) : []) {
      working ??= new Working(asked, method);
      verdict = working.judge(chain) ?? verdict;
      if (verdict === false) break;
    }
    return verdict;
  };
}
