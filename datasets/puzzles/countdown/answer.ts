import type Fraction from 'fraction.js';
import type { Score } from '../../../schemas/score.ts';
import { evaluate, operate } from '../../gym/calculator.ts';
import { type Formula, numeralsOf, type Operator, writeFormula } from '../../gym/formula.ts';
import { MAX_READ, marksAnswer, settle } from '../offers.ts';
import { type Mistake, verdict } from '../verdict.ts';
import { type Expression, findExpressions, plainLine } from './expressions.ts';
import { exact, type Problem } from './problem.ts';

const hasPower = (formula: Formula): boolean =>
  formula.type === 'operation'
    ? formula.operator === '^' || hasPower(formula.left) || hasPower(formula.right)
    : formula.type === 'negative' && hasPower(formula.operand);

function misusedNumber({ numbers, use_all }: Problem, formula: Formula): Mistake | undefined {
  const used = numeralsOf(formula).map(({ value }) => value.abs().toFraction());
  const left = numbers.map(String);
  const foreign = used.find((number) => !left.includes(number));
  if (foreign !== undefined) return ['number_not_given', `${foreign.slice(0, 30)} is not among the numbers`];
  for (const number of used) {
    if (!left.includes(number)) return ['number_reused', `${number} is used too often`];
    left.splice(left.indexOf(number), 1);
  }
  return use_all && left.length > 0 ? ['number_unused', `${left[0]} is not used`] : undefined;
}

/** The values that a formula takes if its operators are applied in any order that its own brackets allow. */
function valuesInAnyOrder(formula: Formula): Fraction[] {
  if (formula.type === 'negative') return valuesInAnyOrder(formula.operand).map((value) => value.neg());
  if (formula.type !== 'operation') return formula.type === 'number' ? [formula.value] : [];
  const terms: Fraction[][] = [];
  const operators: Operator[] = [];
  function flatten(part: Formula): void {
    if (part.type !== 'operation' || (part.bracketed && part !== formula))
      return void terms.push(valuesInAnyOrder(part));
    flatten(part.left);
    operators.push(part.operator);
    flatten(part.right);
  }
  flatten(formula);
  const between = (first: number, last: number): Fraction[] =>
    first === last
      ? (terms[first] as Fraction[])
      : operators.slice(first, last).flatMap((operator, at) => {
          const rights = between(first + at + 1, last);
          return between(first, first + at).flatMap((left) =>
            rights.flatMap((right) => operate(operator, left, right) ?? []),
          );
        });
  return between(0, operators.length);
}

function withRounding(formula: Formula, how: 'floor' | 'round'): Fraction | undefined {
  if (formula.type !== 'operation') return evaluate(formula);
  const [left, right] = [withRounding(formula.left, how), withRounding(formula.right, how)];
  return left && right && operate(formula.operator, left, right)?.[how]();
}

function mistakeIn(problem: Problem, { formula }: Expression): Mistake | undefined {
  if (!formula || hasPower(formula))
    return ['invalid_format', 'only numbers, brackets and + - * / are allowed'];
  const misuse = misusedNumber(problem, formula);
  if (misuse) return misuse;
  const [value, target] = [evaluate(formula), exact(problem.target)];
  if (value?.equals(target)) return undefined;
  const detail = value ? `it makes ${value.toFraction()}` : 'it divides by zero';
  const rounded = [
    value?.floor(),
    value?.round(),
    withRounding(formula, 'floor'),
    withRounding(formula, 'round'),
  ];
  if (value?.neg().equals(target)) return ['sign_error', detail];
  if (valuesInAnyOrder(formula).some((other) => other.equals(target))) return ['order_of_operations', detail];
  if (rounded.some((other) => other?.equals(target))) return ['rounding_error', detail];
  return [value ? 'wrong_answer' : 'division_error', detail];
}

const NAMES_ANSWER =
  /(?<!(?:verif|check|confirm)[\w ]{0,20})(?:answer|final (?:expression|equation|solution))(?: is)?\W*$/i;

/** A list of guesses is told from its last few. */
const MAX_OFFERS = 20;

/** Checks the expression that a reply stands by. */
export function checkExpression(problem: Problem, reply: string): Score {
  const lines = reply
    .slice(-MAX_READ)
    .replace(/\\boxed/g, ' answer: ')
    .split('\n');
  const text = lines.map(plainLine).join('\n');
  const found = findExpressions(text);
  const full = problem.numbers.length;
  const candidates = found
    .map((expression, index) => {
      const lead = text.slice(found[index - 1]?.end ?? 0, expression.start);
      const isWorking = expression.stated !== undefined && Number(expression.stated) !== problem.target;
      // "Answer:" may head the whole working, and "Finally" its last step.
      const isStep =
        expression.size < full &&
        expression.stated !== undefined &&
        (!NAMES_ANSWER.test(lead.slice(-100)) || (isWorking && /\n/.test(lead.slice(-3))));
      return { ...expression, isWorking, isMarked: marksAnswer(lead) && !isStep };
    })
    .filter(({ isMarked, isWorking }) => isMarked || !isWorking);
  // Shorter ones are steps, or a check of the answer.
  const longest = Math.min(
    full,
    candidates.reduce((most, { size }) => Math.max(most, size), 0),
  );
  const offers = candidates.filter(({ isMarked, size }) => isMarked || size >= longest).slice(-MAX_OFFERS);
  const judged = (offers.length > 0 ? offers : found.slice(-1)).map((offer) => ({
    ...offer,
    mistake: mistakeIn(problem, offer),
  }));
  const shown = ({ formula, text }: Expression): string => (formula ? writeFormula(formula) : text);
  const settled = settle(text, judged, (a, b) => shown(a) === shown(b) || !(a.mistake ?? b.mistake));
  if (typeof settled !== 'string') return verdict(shown(settled), settled.mistake);
  const isNumberAlone = found.length === 0 && /(?:^|answer\D{0,12})\d+\W*$/i.test(text.trim().slice(-80));
  return verdict(null, isNumberAlone ? ['invalid_format', 'a number alone is no expression'] : [settled]);
}
