import type Fraction from 'fraction.js';
import { operate } from '../../gym/calculator.ts';
import { Budget } from '../budget.ts';
import { upTo } from '../words.ts';

export type Operator = '+' | '-' | '*' | '/';

/** A way to combine numbers. A leaf is a place in their list. */
export type Plan = number | { operator: Operator; left: Plan; right: Plan };

/** The values that a search may pass through. */
interface Arithmetic<Value> {
  apply(operator: Operator, left: Value, right: Value): Value | undefined;
  /** Equal values have one key, and zero has the key 0. */
  key(value: Value): number | string;
  /** The work of trying one value in every way. */
  cost: number;
}

/** As people play: no fractions and nothing below zero. */
const WHOLE: Arithmetic<number> = {
  apply(operator, left, right) {
    if (operator === '/') return left % right === 0 ? left / right : undefined;
    const value = operator === '+' ? left + right : operator === '-' ? left - right : left * right;
    return value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
  },
  key: (value) => value,
  cost: 12,
};

const EXACT: Arithmetic<Fraction> = {
  apply: operate,
  key: ({ s, n, d }) => (n === 0n ? 0 : `${n * s}/${d}`),
  cost: 300,
};

/** A way to join a known value to an unknown one, and the operator that finds the unknown from the target. */
interface Join {
  operator: Operator;
  isKnownFirst: boolean;
  inverse: Operator;
}

const JOINS: Join[] = [
  { operator: '*', isKnownFirst: false, inverse: '/' },
  { operator: '+', isKnownFirst: false, inverse: '-' },
  { operator: '-', isKnownFirst: false, inverse: '+' },
  { operator: '-', isKnownFirst: true, inverse: '-' },
  { operator: '/', isKnownFirst: false, inverse: '*' },
  { operator: '/', isKnownFirst: true, inverse: '/' },
];

const joined = ({ operator, isKnownFirst }: Join, known: Plan, other: Plan): Plan =>
  isKnownFirst ? { operator, left: known, right: other } : { operator, left: other, right: known };

/** A set is a mask over the numbers. */
export const sizeOf = (set: number): number => (set === 0 ? 0 : 1 + sizeOf(set & (set - 1)));
const bySize = (a: number, b: number): number => sizeOf(a) - sizeOf(b);
const halves: number[][] = [];

/** The smaller side of each way to split a set, smallest first. */
function smallerSides(set: number): number[] {
  halves[set] ??= upTo(set)
    .filter(
      (part) => part > 0 && (part & set) === part && (bySize(part, set ^ part) || part - (set ^ part)) < 0,
    )
    .sort(bySize);
  return halves[set];
}

type Table<Value> = Map<number | string, { value: Value; plan: Plan }>;

/** Works back from the target: each value of the smaller side of a split says what the larger must make. */
class Search<Value> {
  /** Sets of up to this many numbers have all their values listed. */
  private readonly listed: number;
  private readonly tables: (Table<Value> | undefined)[];

  constructor(
    private readonly numbers: Value[],
    private readonly arithmetic: Arithmetic<Value>,
    private readonly budget: Budget,
  ) {
    this.listed = numbers.length > 6 ? 4 : 3;
    this.tables = new Array(2 ** numbers.length).fill(undefined);
    for (const [plan, value] of numbers.entries())
      this.tables[1 << plan] = new Map().set(arithmetic.key(value), { value, plan });
  }

  private values(set: number): Table<Value> {
    this.tables[set] ??= this.list(set);
    return this.tables[set];
  }

  private list(set: number): Table<Value> {
    const { apply, key, cost } = this.arithmetic;
    const table: Table<Value> = new Map();
    for (const side of smallerSides(set)) {
      for (const small of this.values(side).values()) {
        for (const large of this.values(set ^ side).values()) {
          this.budget.spend(cost);
          for (const join of JOINS) {
            const value = join.isKnownFirst
              ? apply(join.operator, small.value, large.value)
              : apply(join.operator, large.value, small.value);
            if (value !== undefined && !table.has(key(value)))
              table.set(key(value), { value, plan: joined(join, small.plan, large.plan) });
          }
        }
      }
    }
    return table;
  }

  private find(set: number, size: number, target: Value): Plan | undefined {
    const { apply, key, cost } = this.arithmetic;
    if (size <= this.listed) return this.values(set).get(key(target))?.plan;
    for (const side of smallerSides(set)) {
      const rest = set ^ side;
      const restSize = size - sizeOf(side);
      for (const { value, plan } of this.values(side).values()) {
        this.budget.spend(cost);
        const isZero = key(value) === 0;
        if (isZero && key(target) === 0) return { operator: '*', left: this.sum(rest), right: plan };
        for (const join of JOINS) {
          if (isZero && join.operator === '/') continue;
          const wanted = join.isKnownFirst
            ? apply(join.inverse, value, target)
            : apply(join.inverse, target, value);
          const other = wanted === undefined ? undefined : this.find(rest, restSize, wanted);
          if (other !== undefined) return joined(join, plan, other);
        }
      }
    }
    return undefined;
  }

  private sum(set: number): Plan {
    const terms: Plan[] = upTo(this.numbers.length).filter((index) => set & (1 << index));
    return terms.reduce((left, right) => ({ operator: '+', left, right }));
  }

  /** A plan with the fewest numbers that include the set `needed`. */
  shortest(target: Value, needed: number): Plan | undefined {
    const all = this.tables.length - 1;
    const sets =
      (needed & all) === all ? [all] : upTo(all + 1).filter((set) => set > 0 && (set & needed) === needed);
    for (const set of sets.sort(bySize)) {
      const plan = this.find(set, sizeOf(set), target);
      if (plan !== undefined) return plan;
    }
    return undefined;
  }
}

/** The set of all the numbers, however many. */
export const EVERY = -1;

/** Finds plans whose every step is a whole number, 0 or more. What it lists for one target serves the next. */
export function wholeSolver(
  numbers: number[],
  budget = Budget.ENDLESS,
): (target: number, needed: number) => Plan | undefined {
  const search = new Search(numbers, WHOLE, budget);
  return (target, needed) => search.shortest(target, needed);
}

/** A plan through any fractions. Undefined proves that there is none. */
export const solveExactly = (
  numbers: Fraction[],
  target: Fraction,
  needed: number,
  budget: Budget,
): Plan | undefined => new Search(numbers, EXACT, budget).shortest(target, needed);

export const lengthOf = (plan: Plan): number =>
  typeof plan === 'number' ? 0 : 1 + lengthOf(plan.left) + lengthOf(plan.right);

/** A plan as an expression, with brackets around every part but the start of a run of sums or of products. */
export function written(plan: Plan, numbers: (number | string)[], within?: Operator): string {
  if (typeof plan === 'number') return String(numbers[plan]);
  const { operator, left, right } = plan;
  const text = `${written(left, numbers, operator)} ${operator} ${typeof right === 'number' ? numbers[right] : `(${written(right, numbers)})`}`;
  return within && '+-'.includes(within) !== '+-'.includes(operator) ? `(${text})` : text;
}
