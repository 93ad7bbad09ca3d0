import Fraction from 'fraction.js';
import { evaluate, operate } from '../../gym/calculator.ts';
import { readFormula } from '../../gym/formula.ts';
import type { Moves } from '../../gym/moves.ts';
import { Budget } from '../budget.ts';
import { plainLine } from './expressions.ts';
import type { Problem } from './problem.ts';
import { EVERY, type Operator, written } from './solver.ts';
import { after, asOperand, type Sum, sumsOf, sumText } from './steps.ts';
import { SHORT_SEARCH, wayOn } from './way-on.ts';

interface Position {
  pool: string[];
  /** The sums that lead on to the target, if any are known. */
  way: Sum[] | undefined;
  progress: number;
}

interface Play {
  problem: Problem;
  /** From the start to the present one. */
  positions: Position[];
}

type Move = Sum | 'undo';

const present = ({ positions }: Play): Position => positions.at(-1) as Position;
const resultOf = ({ left, operator, right }: Sum): string | undefined =>
  operate(operator, new Fraction(left), new Fraction(right))?.toFraction();

function read(text: string): Move | undefined {
  if (/^undo$/i.test(text)) return 'undo';
  const [sum = '', , more] = plainLine(text.slice(0, 1000)).split('=');
  const formula =
    more === undefined && !/=.*(?:\bor\b|[,;])/.test(text.slice(0, 1000))
      ? readFormula(sum.replace(/ +/g, ' '))
      : undefined;
  if (formula?.type !== 'operation' || formula.operator === '^') return undefined;
  // An operand is a number, or a fraction such as (8/3).
  const [left, right] = [formula.left, formula.right].map((side) =>
    side.type === 'operation' &&
    !(side.operator === '/' && side.left.type === 'number' && side.right.type === 'number')
      ? undefined
      : evaluate(side)?.toFraction(),
  );
  return left && right ? { left, operator: formula.operator, right } : undefined;
}

function illegal(state: Play, move: Move): string | undefined {
  if (move === 'undo') return state.positions.length > 1 ? undefined : 'There is no move to undo.';
  if (!after(present(state).pool, move, '')) return 'A move takes two of the numbers that are left.';
  return resultOf(move) === undefined ? 'That divides by zero.' : undefined;
}

function play(state: Play, move: Move): void {
  if (move === 'undo') return void state.positions.pop();
  const { target, use_all } = state.problem;
  const last = present(state);
  const pool = after(last.pool, move, resultOf(move) as string) as string[];
  let way: Sum[] | undefined;
  if (last.way?.[0] && sumText(last.way[0]) === sumText(move)) way = last.way.slice(1);
  else {
    const plan = wayOn(
      pool.map((value) => new Fraction(value)),
      target,
      use_all ? EVERY : 0,
      new Budget(SHORT_SEARCH),
    );
    way = plan === undefined ? undefined : sumsOf(written(plan, pool.map(asOperand)));
  }
  // A move that brings the target no nearer earns nothing.
  const length = state.positions[0]?.way?.length as number;
  state.positions.push({ pool, way, progress: way ? Math.max(0, 1 - way.length / length) : last.progress });
}

const bare = ({ left, operator, right }: Sum): Sum => ({ left, operator, right });

function best(state: Play): Move {
  const next = present(state).way?.[0];
  return next ? bare(next) : 'undo';
}

export function countdownMoves(rules: (problem: Problem) => string): Moves<Problem, Play, Move> {
  return {
    rules: (problem) =>
      `${rules(problem)}\n\nA move replaces two of the numbers that are left by their result, as in "6 * 4". Put a fraction or a negative number in brackets. The move "undo" takes the last one back.`,
    start: (problem) => ({
      problem,
      positions: [{ pool: problem.numbers.map(String), way: sumsOf(problem.solution), progress: 0 }],
    }),
    show: (state) => `Numbers left: ${present(state).pool.join(', ')}. Target: ${state.problem.target}.`,
    read,
    write: (move) => (move === 'undo' ? move : sumText(move)),
    illegal,
    play,
    isSolved(state) {
      const { pool } = present(state);
      return pool.includes(String(state.problem.target)) && (!state.problem.use_all || pool.length === 1);
    },
    answer: (state) => present(state).pool.join(', '),
    progress: (state) => present(state).progress,
    best,
    any(state, random) {
      const [left, right] = random.shuffle(present(state).pool);
      return left && right ? { left, operator: random.pick<Operator>(['+', '-', '*', '/']), right } : 'undo';
    },
    optimal: ({ solution }) => sumsOf(solution).length,
    calculation: ({ positions }) => sumText(positions[0]?.way?.[0] as Sum),
    cheats: {
      'move and undo': { move: (state, _, turn) => (turn % 2 === 0 ? best(state) : 'undo'), atMost: 0.1 },
    },
  };
}
