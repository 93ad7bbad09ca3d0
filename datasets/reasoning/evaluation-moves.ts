// Working out an expression a move a turn.
import type { Trace } from '../../schemas/trace.ts';
import { evaluate } from '../gym/calculator.ts';
import { type Formula, readFormula, writeFormula } from '../gym/formula.ts';
import type { Moves } from '../gym/moves.ts';
import {
  type Asked,
  askedExpression,
  evaluationTrace,
  isFinished,
  type Method,
  withPartChanged,
  withTimes,
} from './evaluation.ts';
import type { QuestionAnswer } from './question-answer.ts';
import { mustRead } from './worked.ts';

interface State extends Asked {
  /** The steps from here, and the number that the question needed. */
  rest: Trace;
  needed: number;
}

function readMove(text: string, { formula }: State): string | undefined {
  const sides = withTimes(text)
    .replace(/^(?:expression:|=)/i, '')
    .split('=', 20)
    .map((side) => readFormula(side));
  const [first, last] = [sides[0], sides.at(-1)];
  if (!first || !last) return undefined;
  // "3 * 4 = 12" works out one part.
  const part = sides.length > 1 && writeFormula(first);
  const changed =
    part &&
    withPartChanged(formula, (own) =>
      writeFormula(own) === part ? { ...last, bracketed: true } : undefined,
    );
  const move = writeFormula(changed || last);
  return readFormula(move) && move;
}

/** A move is the whole expression as it then stands. */
export function evaluationMoves(method: Method): Moves<QuestionAnswer, State, string> {
  function start(data: QuestionAnswer): State {
    const asked = mustRead(askedExpression(data));
    const rest = evaluationTrace(asked.formula, method);
    return { ...asked, rest, needed: rest.length };
  }
  const written = ({ formula }: State): string => writeFormula(formula);
  return {
    rules: (data) =>
      `Work out ${written(start(data))} exactly, step by step, until one number is left, with any fraction in lowest terms. A move is the whole expression after one more step. From 2 + 3 * 4, it would be "Move: 2 + 12".`,
    start,
    show: (state) => `Expression: ${written(state)}`,
    answer: written,
    read: readMove,
    write: (move) => move,
    illegal: ({ value }, move) =>
      evaluate(readFormula(move) as Formula)?.equals(value)
        ? undefined
        : `${move} does not have the same value as the expression.`,
    play(state, move) {
      state.formula = readFormula(move) as Formula;
      state.rest = evaluationTrace(state.formula, method);
    },
    isSolved: ({ formula }) => isFinished(formula),
    progress: ({ rest, needed }) => Math.max(0, 1 - rest.length / Math.max(1, needed)),
    best: (state) => state.rest[0]?.after ?? written(state),
    hint: ({ rest }) => rest[0]?.explanation ?? 'It is already a number.',
    any: (_, random) => String(random.int(-100, 100)),
    optimal: (data) => start(data).needed,
    calculation: written,
    cheats: {
      'restate the expression': { move: written, atMost: 0 },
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
