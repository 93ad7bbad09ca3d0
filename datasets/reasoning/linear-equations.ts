import Fraction from 'fraction.js';
import type { Random } from '../../schemas/random.ts';
import { defineTask } from '../../schemas/task.ts';
import { exactText } from '../gym/calculator.ts';
import { byMoves } from '../gym/interactive.ts';
import {
  askedEquation,
  type Equation,
  numberTerm,
  ONE,
  rootOf,
  type Term,
  total,
  unknownTerm,
  writeEquation,
} from './equation.ts';
import { equationMistakes } from './equation-mistakes.ts';
import { equationMoves } from './equation-moves.ts';
import { equationJudge, equationTrace } from './equation-steps.ts';
import { questionAnswer, tolerance } from './question-answer.ts';
import { exactInstruction, posed, workedParts } from './worked.ts';

interface Level {
  /** The largest coefficient. */
  largest: number;
  /** Terms with the unknown, and plain numbers, on the left. */
  unknowns: number;
  numbers: number;
  /** Of the terms with the unknown, those that are brackets or fractions in a problem of that kind. */
  marked: number;
  negatives: boolean;
  isWhole: boolean;
}

const LEVELS: Level[] = [
  { largest: 9, unknowns: 1, numbers: 0, marked: 1, negatives: false, isWhole: true },
  { largest: 10, unknowns: 1, numbers: 1, marked: 1, negatives: false, isWhole: true },
  { largest: 12, unknowns: 1, numbers: 1, marked: 1, negatives: true, isWhole: true },
  { largest: 15, unknowns: 2, numbers: 1, marked: 1, negatives: true, isWhole: true },
  { largest: 20, unknowns: 2, numbers: 2, marked: 2, negatives: true, isWhole: false },
  { largest: 30, unknowns: 3, numbers: 2, marked: 2, negatives: true, isWhole: false },
  { largest: 50, unknowns: 4, numbers: 2, marked: 4, negatives: true, isWhole: false },
];
const MAX_DENOMINATOR = 12;

function draw(random: Random, level: Level, kind: string): Equation {
  const { largest, negatives, isWhole } = level;
  const sign = (): number => (negatives && random.chance(0.35) ? -1 : 1);
  const whole = (least: number, most: number): Fraction =>
    new Fraction(BigInt(sign() * random.int(least, most)), 1n);
  const denominator = (): number => random.int(2, Math.min(largest, MAX_DENOMINATOR));
  const over = denominator();
  // A whole root is a multiple of the first denominator, so that the equation's numbers are whole too.
  const root = whole(1, 2 * largest).mul(kind === 'fractional' ? over : 1);

  function marked(index: number): Term {
    const slope = isWhole ? ONE : new Fraction(random.int(1, 9));
    if (kind === 'distribution') return { factor: whole(2, largest), slope, constant: whole(1, largest) };
    const factor = new Fraction(sign(), index === 0 ? over : denominator());
    return isWhole ? unknownTerm(factor) : { factor, slope, constant: whole(1, largest) };
  }
  const isMarked = (index: number): boolean =>
    index < level.marked && (kind === 'distribution' || kind === 'fractional');
  const terms = Array.from({ length: level.unknowns }, (_, index) =>
    isMarked(index) ? marked(index) : unknownTerm(whole(2, largest)),
  );
  // The easiest level has one step: "3x = 12", or else "x + 3 = 12".
  const isSum = level.numbers === 0 && kind === 'one_side' && random.chance(0.5);
  const numbers = Array.from({ length: level.numbers + Number(isSum) }, () =>
    numberTerm(whole(1, 3 * largest)),
  );
  const left = isSum
    ? [unknownTerm(ONE), ...numbers]
    : negatives
      ? random.shuffle([...terms, ...numbers])
      : [...terms, ...numbers];
  const slope = total(left, 'slope');
  const crosses = kind === 'both_sides' || (kind !== 'one_side' && level.unknowns > 2);
  const right = crosses ? [unknownTerm(whole(1, negatives ? largest : Number(slope.n) - 1))] : [];
  const constant = isWhole
    ? slope.sub(total(right, 'slope')).mul(root).add(total(left, 'constant'))
    : whole(1, 10 * largest);
  if (right.length === 0 || constant.n !== 0n) right.push(numberTerm(constant));
  return { unknown: 'x', left, right, isSolved: false };
}

export default defineTask({
  name: 'linear-equations',
  summary: 'Solve an equation in one unknown, from one step to brackets and fractions on both sides.',
  options: { prompt: { instruction: exactInstruction }, score: { tolerance } },
  kinds: ['one_side', 'both_sides', 'distribution', 'fractional'],
  generate(random, difficulty, _, { kind }) {
    for (;;) {
      const equation = draw(random, LEVELS[difficulty - 1] as Level, kind);
      const value = rootOf(equation);
      const asked = value && { equation, value };
      if (asked)
        return posed(`Solve for x: ${writeEquation(equation)}`, exactText(asked.value, false), asked);
    }
  },
  source: {
    columns: questionAnswer.shape,
    read: ({ question, answer }) => ({ question, answer: answer.replace(/^\s*(\$?)[a-z]\s*=\s*/i, '$1') }),
    writes: { question: 'question', answer: 'answer' },
  },
  ...workedParts({
    read: askedEquation,
    trace: ({ equation }) => equationTrace(equation),
    judge: equationJudge,
    mistakes: ({ equation }) => equationMistakes(equation),
    unknowns: 1,
  }),
  interactive: byMoves(equationMoves),
});
