// Whether two formulas of one value each are equal, and which is the larger.
import Fraction from 'fraction.js';
import { Random } from '../../../schemas/random.ts';
import { Evaluation, type Point, type Value } from './evaluate.ts';
import { Budget } from './exact.ts';
import {
  attempt,
  constant,
  everyPart,
  type Formula,
  node,
  Refusal,
  rewritten,
  spelling,
  variablesOf,
} from './tree.ts';

const USUAL_SIZE = 10;
/** Points lie below 1, near it and far above, since a root may be real in one of those places only. */
const SCALES = [1, 4, 60, 1];
const SMOOTH_POINTS = 4;
/** Steps and corners hide differences from most points. */
const STEPPED_POINTS = 24;
const STEPPED = new Set(['floor', 'ceil', 'abs', 'min', 'max']);
const COUNTS = new Set(['factorial', 'factorial2', 'binom', 'permutations']);

const minus = (a: Formula, b: Formula): Formula => node('+', a, node('neg', b));

/** `n`, `m` and `k` stand for whole numbers, as does whatever is counted with. */
function wholeVariables(parts: Formula[]): Set<string> {
  return new Set(['n', 'm', 'k', ...variablesOf(...parts.filter(({ op }) => COUNTS.has(op)))]);
}

/** Always the same points, so that a verdict never changes. Each real variable is negative at one of them. */
function pointsFor(formulas: Formula[]): Point[] {
  const names = variablesOf(...formulas).sort();
  if (names.length === 0) return [new Map()];
  const parts = formulas.flatMap(everyPart);
  const whole = wholeVariables(parts);
  const random = new Random('points');
  const hasWholes = names.some((name) => whole.has(name));
  const count = parts.some(({ op }) => STEPPED.has(op))
    ? STEPPED_POINTS
    : SMOOTH_POINTS * (hasWholes ? 2 : 1);
  const draw = (index: number, negative?: string): Point =>
    new Map(
      names.map((name, place) => {
        // One variable counts up, through every remainder. It changes, so that each is at times the smallest.
        const isLowest = place === index % names.length && index < 12;
        const counted = 2 + index + (isLowest ? 0 : random.int(1, 3 * index + 3));
        const real = new Fraction(random.int(100, 990) * (SCALES[index % SCALES.length] as number), 997);
        return [name, whole.has(name) ? new Fraction(counted) : name === negative ? real.neg() : real];
      }),
    );
  const reals = names.filter((name) => !whole.has(name)).slice(0, 4);
  return [
    ...Array.from({ length: count }, (_, index) => draw(index)),
    ...reals.flatMap((name) => [draw(0, name), draw(2, name)]),
  ];
}

/** All comparisons for one answer, which share one budget. */
export class Scalars {
  private readonly budget = new Budget();
  private readonly tolerance: number;

  constructor(tolerance = 0) {
    this.tolerance = tolerance;
  }

  /** Runs `work` again with more digits if its numbers turn out to need them. */
  private precisely<T>(point: Point, work: (evaluation: Evaluation) => T): T | Refusal {
    const usual = new Evaluation(point, USUAL_SIZE, this.budget);
    const result = attempt(() => work(usual));
    if (usual.sizeSeen <= USUAL_SIZE) return result;
    return attempt(() => work(new Evaluation(point, Math.ceil(usual.sizeSeen / 10) * 10, this.budget)));
  }

  private isNear(evaluation: Evaluation, gap: Value): boolean {
    return (
      evaluation.isZero(gap) || (this.tolerance > 0 && evaluation.complex(gap).abs().lte(this.tolerance))
    );
  }

  /** Whether `holds` is true wherever it can be worked out, which must be at two points or more. */
  private everywhere(
    points: Point[],
    holds: (evaluation: Evaluation, point: Point) => boolean | 'unreal',
  ): boolean {
    let held = 0;
    for (const point of points) {
      const verdict = this.precisely(point, (evaluation) => holds(evaluation, point));
      if (verdict === false) return false;
      if (verdict === true) held++;
    }
    // Once the budget is gone, the points that are left prove nothing.
    return held >= Math.min(2, points.length) && !(attempt(() => this.budget.spend(0)) instanceof Refusal);
  }

  equal(a: Formula, b: Formula): boolean {
    if (spelling(a) === spelling(b)) return true;
    return this.everywhere(pointsFor([a, b]), (evaluation) => {
      const first = evaluation.value(a);
      const branchesOfFirst = evaluation.branches;
      const gap = evaluation.apply('+', [first, evaluation.apply('neg', [evaluation.value(b)])]);
      if (this.isNear(evaluation, gap)) return true;
      // Where neither is real, √(x/y) and √x/√y may differ in sign.
      return branchesOfFirst > 0 && evaluation.branches > branchesOfFirst ? 'unreal' : false;
    });
  }

  /** Whether two relations say the same: one's sides, less each other, are a fixed multiple of the other's. */
  proportional(first: [Formula, Formula], second: [Formula, Formula], keepsSign: boolean): boolean {
    const [a, b] = [minus(...first), minus(...second)];
    const [origin, ...points] = pointsFor([a, b]);
    if (!origin || points.length === 0) return false;
    const ratio = node('/', a, b);
    const factor = rewritten(ratio, (part) => {
      const value = part.op === 'symbol' ? origin.get(part.name) : undefined;
      return value && constant(value);
    });
    const sign = this.sign(factor);
    if (!sign || (keepsSign && sign < 0)) return false;
    return this.everywhere(points, (evaluation) => evaluation.isZero(evaluation.value(minus(ratio, factor))));
  }

  /** -1, 0 or 1, taking any variable as small and positive. Nothing where the value is not real. */
  sign(formula: Formula): number | undefined {
    const sign = this.precisely(pointsFor([formula])[0] as Point, (evaluation) => {
      const value = evaluation.value(formula);
      if (evaluation.isZero(value)) return 0;
      return value instanceof Fraction ? Number(value.s) : evaluation.complex(value).real().s;
    });
    return sign instanceof Refusal ? undefined : sign;
  }

  order(a: Formula, b: Formula): number | undefined {
    return this.sign(minus(a, b));
  }

  /** Its first digits, which are the same for equal formulas. */
  digits(formula: Formula): string | undefined {
    const digits = this.precisely(pointsFor([formula])[0] as Point, (evaluation) => {
      const value = evaluation.value(formula);
      if (value instanceof Fraction) return value.toFraction();
      return [value.re, value.im].map((part) => part.toSignificantDigits(20)).join(' ');
    });
    return digits instanceof Refusal ? undefined : digits;
  }
}
