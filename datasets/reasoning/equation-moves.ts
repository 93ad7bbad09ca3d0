// Solving a linear equation a move a turn.
import type { Trace } from '../../schemas/trace.ts';
import { readFormula } from '../gym/formula.ts';
import type { Moves } from '../gym/moves.ts';
import {
  type AskedEquation,
  askedEquation,
  type Equation,
  equationOf,
  rootOf,
  total,
  writeEquation,
} from './equation.ts';
import { equationTrace } from './equation-steps.ts';
import type { QuestionAnswer } from './question-answer.ts';
import { mustRead } from './worked.ts';

interface State extends AskedEquation {
  text: string;
  /** The steps from here, and the number that the question needed. */
  rest: Trace;
  needed: number;
}

function readEquation(text: string, { equation: { unknown } }: State): Equation | undefined {
  const sides = text.split('=', 3).map((side) => readFormula(side, unknown));
  return sides.length === 2 && sides[0] && sides[1] ? equationOf(sides[0], sides[1], unknown) : undefined;
}

function start(data: QuestionAnswer): State {
  const asked = mustRead(askedEquation(data));
  const rest = equationTrace(asked.equation);
  return { ...asked, text: writeEquation(asked.equation), rest, needed: rest.length };
}

/** A move is an equation with the same root. */
export const equationMoves: Moves<QuestionAnswer, State, string> = {
  rules(data) {
    const {
      text,
      equation: { unknown: x },
    } = start(data);
    return `Solve ${text} step by step, until it reads "${x} =" and one number, with any fraction in lowest terms. A move is the whole equation after one more step. From 2${x} + 3 = 11, it would be "Move: 2${x} = 8".`;
  },
  start,
  show: ({ text }) => `Equation: ${text}`,
  answer: ({ text }) => text,
  read(text, state) {
    const move = text.replace(/^equation:\s*/i, '');
    return readEquation(move, state) && move;
  },
  write: (move) => move,
  illegal: (state, move) =>
    rootOf(readEquation(move, state) as Equation)?.equals(state.value)
      ? undefined
      : `${move} does not have the same solution as the equation.`,
  play(state, move) {
    state.equation = readEquation(move, state) as Equation;
    state.text = move;
    state.rest = equationTrace(state.equation);
  },
  isSolved: ({ equation }) => equation.isSolved,
  progress: ({ rest, needed }) => Math.max(0, 1 - rest.length / Math.max(1, needed)),
  best: ({ rest, text }) => rest[0]?.after ?? text,
  hint: ({ rest }) => rest[0]?.explanation ?? 'It is already solved.',
  any: ({ equation }, random) => `${equation.unknown} = ${random.int(-100, 100)}`,
  optimal: (data) => start(data).needed,
  calculation: ({ equation: { left, right } }) =>
    `(${total(right, 'constant').toFraction()}) - (${total(left, 'constant').toFraction()})`,
  cheats: { 'restate the equation': { move: ({ text }) => text, atMost: 0 } },
};
