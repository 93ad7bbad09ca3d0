import Fraction from 'fraction.js';
import type { Random } from '../../schemas/random.ts';
import { defineTask } from '../../schemas/task.ts';
import { operate } from '../gym/calculator.ts';
import { writeFormula } from '../gym/formula.ts';
import { byMoves } from '../gym/interactive.ts';
import { type Asked, askedExpression, evaluationTrace } from './evaluation.ts';
import { evaluationJudge } from './evaluation-judge.ts';
import { fractionMistakes } from './evaluation-mistakes.ts';
import { evaluationMoves } from './evaluation-moves.ts';
import { joined, numberOf, OPERATORS, type Operator } from './expressions.ts';
import { byFractions } from './fraction-method.ts';
import { tolerance } from './question-answer.ts';
import { exactInstruction, workedParts } from './worked.ts';

interface Level {
  terms: number;
  denominator: number;
  /** The largest factor that a fraction to simplify hides. */
  factor: number;
  improper: boolean;
  negatives: boolean;
}

const LEVELS: Level[] = [
  { terms: 2, denominator: 10, factor: 5, improper: false, negatives: false },
  { terms: 2, denominator: 12, factor: 10, improper: false, negatives: false },
  { terms: 2, denominator: 15, factor: 25, improper: true, negatives: false },
  { terms: 3, denominator: 20, factor: 50, improper: true, negatives: false },
  { terms: 3, denominator: 50, factor: 100, improper: true, negatives: true },
  { terms: 4, denominator: 100, factor: 200, improper: true, negatives: true },
  { terms: 5, denominator: 100, factor: 1000, improper: true, negatives: true },
];

const KINDS: Record<string, Operator> = { add: '+', subtract: '-', multiply: '*', divide: '/' };

/** In lowest terms, and never whole. */
function fraction(random: Random, level: Level, bottom = random.int(2, level.denominator)): Asked {
  let value: Fraction;
  do value = new Fraction(random.int(1, level.improper ? 2 * bottom : bottom), bottom);
  while (value.d !== BigInt(bottom));
  return numberOf(level.negatives && random.chance(0.3) ? value.neg() : value, false);
}

function grow(random: Random, level: Level, terms: number, operator: Operator): Asked {
  if (terms === 1) return fraction(random, level);
  const onLeft = random.int(1, terms - 1);
  let left = grow(random, level, onLeft, random.pick(OPERATORS));
  const isAlike = level === LEVELS[0] && '+-'.includes(operator);
  let right: Asked;
  do
    right = isAlike
      ? fraction(random, level, Number(left.value.d))
      : grow(random, level, terms - onLeft, random.pick(OPERATORS));
  while (!operate(operator, left.value, right.value));
  if (operator === '-' && !level.negatives && left.value.lt(right.value)) [left, right] = [right, left];
  return joined(left, operator, right);
}

export default defineTask({
  name: 'fractions',
  summary: 'Simplify, add, subtract, multiply and divide fractions, with a worked solution.',
  options: { prompt: { instruction: exactInstruction }, score: { tolerance } },
  kinds: ['simplify', ...Object.keys(KINDS)],
  generate(random, difficulty, _, { kind }) {
    const level = LEVELS[difficulty - 1] as Level;
    const operator = KINDS[kind];
    if (operator) {
      const { formula, value } = grow(random, level, level.terms, operator);
      return { question: `What is ${writeFormula(formula)}?`, answer: value.toFraction() };
    }
    const { value } = fraction(random, level);
    const factor = BigInt(random.int(2, level.factor));
    return {
      question: `Simplify ${value.s * value.n * factor}/${value.d * factor}.`,
      answer: value.toFraction(),
    };
  },
  ...workedParts({
    read: askedExpression,
    trace: ({ formula }) => evaluationTrace(formula, byFractions),
    judge: (asked) => evaluationJudge(asked, byFractions),
    mistakes: ({ formula }) => fractionMistakes(formula),
    unknowns: 0,
  }),
  interactive: byMoves(evaluationMoves(byFractions)),
});
