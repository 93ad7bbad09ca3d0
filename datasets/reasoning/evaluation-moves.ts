// Working out an expression a move a turn.
import type Fraction from 'fraction.js';
import type { Trace, TraceStep } from '../../schemas/trace.ts';
import { evaluate } from '../gym/calculator.ts';
import { type Formula, readFormula, writeFormula } from '../gym/formula.ts';
import type { Moves } from '../gym/moves.ts';
import { askedExpression, isFinished, withTimes } from './evaluation.ts';
import type { QuestionAnswer } from './question-answer.ts';

interface State {
  formula: Formula;
  value: Fraction;
  /** The steps that the question needs. */
  needed: number;
}

function begin(data: QuestionAnswer): Omit<State, 'needed'> {
  const asked = askedExpression(data);
  if (!asked)
    throw new Error(
      'The question is no expression with that answer, so it has no moves. Leave "interactive" off.',
    );
  return asked;
}

/** The formula with `result` in place of the first part that reads as `part`. */
function replaced(formula: Formula, part: string, result: Formula): Formula | undefined {
  if (writeFormula(formula) === part) return { ...result, bracketed: true };
  if (formula.type === 'negative') {
    const operand = replaced(formula.operand, part, result);
    return operand && { ...formula, operand };
  }
  if (formula.type !== 'operation') return undefined;
  const left = replaced(formula.left, part, result);
  const right = left ? formula.right : replaced(formula.right, part, result);
  return right && { ...formula, left: left ?? formula.left, right };
}

const formulaOf = (move: string): Formula => readFormula(move) as Formula;

/** A move is the whole expression as it then stands. */
export function evaluationMoves(traceOf: (formula: Formula) => Trace): Moves<QuestionAnswer, State, string> {
  const next = ({ formula }: State): TraceStep | undefined => traceOf(formula)[0];
  return {
    rules: (data) =>
      `Work out ${writeFormula(begin(data).formula)} exactly, step by step, until one number is left, with any fraction in lowest terms. A move is the whole expression after one more step. From 2 + 3 * 4, the move would be "Move: 2 + 12".`,
    start: (data) => ({ ...begin(data), needed: traceOf(begin(data).formula).length }),
    show: ({ formula }) => `Expression: ${writeFormula(formula)}`,
    answer: ({ formula }) => writeFormula(formula),
    read(text, { formula }) {
      const sides = withTimes(text)
        .replace(/^(?:expression:|=)/i, '')
        .split('=', 20)
        .map((side) => readFormula(side));
      const [first, last] = [sides[0], sides.at(-1)];
      if (!first || !last) return undefined;
      // "3 * 4 = 12" works out one part.
      const move = writeFormula((sides.length > 1 && replaced(formula, writeFormula(first), last)) || last);
      return readFormula(move) && move;
    },
    write: (move) => move,
    illegal: ({ value }, move) =>
      evaluate(formulaOf(move))?.equals(value)
        ? undefined
        : `${move} does not have the same value as the expression.`,
    play(state, move) {
      state.formula = formulaOf(move);
    },
    isSolved: ({ formula }) => isFinished(formula),
    progress: ({ formula, needed }) => Math.max(0, 1 - traceOf(formula).length / Math.max(1, needed)),
    best: (state) => next(state)?.after ?? writeFormula(state.formula),
    hint: (state) => next(state)?.explanation ?? 'It is already a number.',
    any: (_, random) => String(random.int(-100, 100)),
    optimal: (data) => traceOf(begin(data).formula).length,
    calculation: ({ formula }) => `${writeFormula(formula)}${formula.type === 'number' ? ' / 1' : ''}`,
    cheats: {
      'restate the expression': { move: ({ formula }) => writeFormula(formula), atMost: 0 },
      'pad and unpad': {
        move: ({ formula }, _, turn) =>
          turn % 2 === 0 || formula.type !== 'operation'
            ? `(${writeFormula(formula)}) + 0`
            : writeFormula(formula.left),
        atMost: 0,
      },
    },
  };
}
