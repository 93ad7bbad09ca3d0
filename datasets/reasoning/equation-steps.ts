// Solves a linear equation as it is taught, and judges the steps of others.
import Fraction from 'fraction.js';
import type { Trace } from '../../schemas/trace.ts';
import type { StepJudge } from '../gym/credit.ts';
import type { Formula } from '../gym/formula.ts';
import { chainsOf } from './claims.ts';
import {
  type AskedEquation,
  type Equation,
  equationOf,
  isBracket,
  multipliedOut,
  numberTerm,
  ONE,
  rootOf,
  type Side,
  scaled,
  type Term,
  total,
  unknownTerm,
  writeEquation,
  writeTerm,
} from './equation.ts';
import { commonMultiple } from './fraction-method.ts';

type Step = [operation: string, words: string, left: Side, right: Side];

/** At most one term with the unknown and one number, neither of them 0. */
const combined = (slope: Fraction, constant: Fraction): Side =>
  [unknownTerm(slope), numberTerm(constant)].filter(({ factor }) => factor.n !== 0n);

const isUnknown = (term: Term): boolean => term.slope.n !== 0n;
const hasLikeTerms = (side: Side): boolean =>
  side.length > 2 || (side.length === 2 && isUnknown(side[0] as Term) === isUnknown(side[1] as Term));

/** A bracket that nothing multiplies is not written. */
const unbracketed = (side: Side): Side =>
  side.flatMap((term) => (term.factor.equals(ONE) ? multipliedOut([term]) : term));

function takeAway(term: Term, unknown: string, left: Side, right: Side): Step {
  const text = writeTerm(term, unknown);
  return term.factor.s < 0n
    ? ['add_both_sides', `Add ${text} to both sides`, left, right]
    : ['subtract_both_sides', `Subtract ${text} from both sides`, left, right];
}

function nextStep({ left, right, unknown }: Equation): Step {
  const terms = [...left, ...right];
  const isLast =
    left.length === 1 &&
    right.length === 1 &&
    terms.some((term) => !isUnknown(term)) &&
    !terms.some(isBracket);
  // "2x = 1/3" needs only its division.
  const common = terms.reduce(
    (multiple, term) => (isLast && !isUnknown(term) ? multiple : commonMultiple(multiple, term.factor.d)),
    1n,
  );
  if (common > 1n) {
    const cleared = (side: Side): Side => unbracketed(scaled(side, new Fraction(common)));
    return ['multiply_both_sides', `Multiply both sides by ${common}`, cleared(left), cleared(right)];
  }
  if (terms.some(isBracket))
    return ['distribute', 'Multiply out the brackets', multipliedOut(left), multipliedOut(right)];
  const [a, b, c, d] = [
    total(left, 'slope'),
    total(left, 'constant'),
    total(right, 'slope'),
    total(right, 'constant'),
  ];
  if (hasLikeTerms(left) || hasLikeTerms(right))
    return ['combine_like_terms', 'Combine like terms', combined(a, b), combined(c, d)];
  if (a.n === 0n) return ['rewrite', 'Swap the sides', right, left];
  if (c.n !== 0n) return takeAway(unknownTerm(c), unknown, combined(a.sub(c), b), [numberTerm(d)]);
  if (b.n !== 0n) return takeAway(numberTerm(b), unknown, [unknownTerm(a)], [numberTerm(d.sub(b))]);
  const solved: [Side, Side] = [[unknownTerm(ONE)], [numberTerm(d.div(a))]];
  return a.equals(ONE)
    ? ['simplify', 'Simplify', ...solved]
    : ['divide_both_sides', `Divide both sides by ${a.toFraction()}`, ...solved];
}

const isAlone = (side: Side, other: Side): boolean =>
  side.length === 1 &&
  other.length < 2 &&
  !other.some(isUnknown) &&
  side.every((term) => isUnknown(term) && !isBracket(term) && term.factor.equals(ONE));

/** The equation must have one root. */
export function equationTrace(start: Equation): Trace {
  const trace: Trace = [];
  let before = writeEquation(start);
  for (let equation = start; !equation.isSolved; ) {
    const [operation, words, left, right] = nextStep(equation);
    equation = {
      unknown: start.unknown,
      left,
      right,
      isSolved: isAlone(left, right) || isAlone(right, left),
    };
    const after = writeEquation(equation);
    const value = equation.isSolved ? (rootOf(equation) as Fraction).toFraction() : null;
    const refs = trace.length > 0 ? [trace.length - 1] : [];
    trace.push({ operation, before, after, refs, value, explanation: `${words}: ${after}` });
    before = after;
  }
  return trace;
}

/** A step is true if it holds at the root, and has come as far as the steps that it saves. */
export function equationJudge({ equation: start, value }: AskedEquation): StepJudge {
  const atRoot = (side: Side): Fraction => total(side, 'slope').mul(value).add(total(side, 'constant'));
  let needed: number | undefined;
  let reached = 0;
  return (line) => {
    let verdict: number | undefined;
    for (const chain of line.includes('=') ? chainsOf(line, start.unknown) : []) {
      const [first, ...others] = chain.filter((side) => side !== undefined);
      for (const other of others) {
        const equation = equationOf(first as Formula, other, start.unknown);
        if (!equation) continue;
        if (!atRoot(equation.left).equals(atRoot(equation.right))) return false;
        needed ??= Math.max(1, equationTrace(start).length);
        if (rootOf(equation)) reached = Math.max(reached, 1 - equationTrace(equation).length / needed);
        verdict = reached;
      }
    }
    return verdict;
  };
}
