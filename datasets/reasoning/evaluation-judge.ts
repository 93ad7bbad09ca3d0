// Judges a model's working on an expression, in whatever order it goes.
import Fraction from 'fraction.js';
import { evaluate } from '../gym/calculator.ts';
import type { StepJudge } from '../gym/credit.ts';
import { type Formula, numeralsOf } from '../gym/formula.ts';
import { type Chain, chainsOf } from './claims.ts';
import { isFinished, withTimes } from './evaluation.ts';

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

class Working {
  private readonly useful: Map<string, number[][]>;
  private readonly operations: number;
  /** The question's numbers, and the useful values found so far. */
  private readonly known: Set<string>;
  /** Other results of those, such as the products that multiplying out gives. */
  private readonly aside = new Set<string>();
  private readonly found: number[][] = [];
  private reached = 0;
  private last: Formula;

  constructor(
    whole: Formula,
    private readonly result: Fraction,
  ) {
    const numerals = numeralsOf(whole);
    this.useful = usefulParts(whole);
    this.operations = numerals.length - 1;
    this.known = new Set(numerals.map(({ value }) => sizeOf(value)));
    this.last = whole;
  }

  judge(chain: Chain): number | false | undefined {
    const sides = chain.map((side) => side ?? this.last);
    const [value, ...others] = sides.map(evaluate);
    if (!value || others.includes(undefined)) return undefined;
    // A line that starts with "=" may go on from the whole expression, past a sum on the side.
    const resumes = !chain[0] && others.every((other) => other?.equals(this.result));
    this.last = sides.at(-1) as Formula;
    if (!resumes && !others.every((other) => other?.equals(value))) return false;
    const used = numeralsOf(sides[0] as Formula).map((numeral) => sizeOf(numeral.value));
    if (resumes || used.every((size) => this.known.has(size) || this.aside.has(size)))
      this.credit(resumes ? this.result : value, resumes ? Infinity : used.length, used);
    return this.reached;
  }

  private credit(value: Fraction, before: number, used: string[]): void {
    const left = numeralsOf(this.last);
    const isResult = value.equals(this.result);
    if (this.operations === 0 && isResult && isFinished(this.last)) this.reached = 1;
    if (left.length >= before && !(isResult && this.reached > 0)) return;
    if (!this.useful.has(sizeOf(value))) {
      if (used.every((size) => this.known.has(size))) this.aside.add(sizeOf(value));
      return;
    }
    for (const numeral of left) {
      const size = sizeOf(numeral.value);
      const places = this.useful.get(size) ?? [];
      // The smallest part of that size is credited, so that a chance match with a larger one earns nothing.
      const fresh =
        this.known.has(size) && left.length > 1 ? [] : places.filter((part) => !this.found.includes(part));
      this.found.push(...fresh.toSorted((a, b) => a.length - b.length).slice(0, 1));
      (places.length > 0 ? this.known : this.aside).add(size);
    }
    const restated =
      isResult &&
      (this.covered() + before - 1 >= this.operations || this.useful.get(sizeOf(value))?.length === 1)
        ? this.operations - (left.length - 1)
        : 0;
    const done = Math.max(this.covered(), restated) / this.operations;
    this.reached = Math.max(
      this.reached,
      done < 1 || isFinished(this.last) ? done : 1 - 0.25 / this.operations,
    );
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
export function evaluationJudge(whole: Formula, result: Fraction): StepJudge {
  let working: Working | undefined;
  return (line) => {
    let verdict: ReturnType<StepJudge>;
    for (const chain of line.includes('=') ? chainsOf(withTimes(line)) : []) {
      working ??= new Working(whole, result);
      verdict = working.judge(chain) ?? verdict;
      if (verdict === false) break;
    }
    return verdict;
  };
}
