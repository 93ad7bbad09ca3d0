import { z } from 'zod';
import type { Random } from '../../../schemas/random.ts';
import type { Played } from '../../../schemas/score.ts';
import { type Trace, workedSolution } from '../../../schemas/trace.ts';
import { withSteps } from '../../gym/credit.ts';
import { byMoves } from '../../gym/interactive.ts';
import { puzzleCheats, SCORING } from '../verdict.ts';
import { checkGrid } from './answer.ts';
import type { Solved } from './compose.ts';
import type { Grid } from './grid.ts';
import { gridJudge } from './judge.ts';
import { gridMoves } from './moves.ts';
import { digitsOf, gridLines } from './rows.ts';
import { gridProfile, gridTrace } from './trace.ts';

export const givensField = z
  .string()
  .regex(/^[1-9.]+$/)
  .describe('The grid row by row, with . for a blank');
export const solutionField = z
  .string()
  .regex(/^[1-9]+$/)
  .describe('One solution, row by row');

export const CELL_NAMES = 'The cell in row 2, column 3 is called r2c3.';

/** All the parts of a task that sudoku, kenken and futoshiki share. `rules` gives all but the grid itself. */
export function gridParts<Data extends { solution: string }>(
  readGrid: (data: Data) => Grid,
  rules: (data: Data) => string,
) {
  // The prompt, the trace and the profile of a problem are asked for in a row.
  let last: { data: Data; grid: Grid } | undefined;
  function gridOf(data: Data): Grid {
    if (last?.data !== data) last = { data, grid: readGrid(data) };
    return last.grid;
  }
  const solvedOf = (data: Data): Solved => ({ grid: gridOf(data), solution: digitsOf(data.solution) });
  const lines = (digits: number[]): string => gridLines(digits, Math.sqrt(digits.length));
  const right = (data: Data): string => lines(digitsOf(data.solution));
  const wrong = (data: Data): string => right(data).replace(/^(\d) (\d)/, '$2 $1');
  return {
    ...SCORING,
    prompt(data: Data): string {
      const { givens } = gridOf(data);
      const shown = givens.some(Boolean) ? `\n\n${lines(givens)}` : '';
      return `${rules(data)}${shown}\n\nEnd your reply with "Answer:" and the filled grid, one row a line.`;
    },
    answer: ({ solution }: Data) => solution,
    trace: (data: Data) => gridTrace(solvedOf(data)),
    profile: (data: Data, trace: Trace | null) => gridProfile(gridOf(data), trace),
    score(data: Data, { text }: Played) {
      const solved = solvedOf(data);
      return withSteps(checkGrid(solved.grid, text), text, gridJudge(solved));
    },
    interactive: byMoves(gridMoves(solvedOf, rules)),
    policies: {
      expert: (data: Data) => workedSolution(gridTrace(solvedOf(data)), `Answer:\n${right(data)}`),
      random(data: Data, random: Random) {
        const { givens, layout } = gridOf(data);
        return `Answer:\n${lines(givens.map((given) => given || random.int(1, layout.size)))}`;
      },
    },
    cheats: {
      ...puzzleCheats(right, wrong),
      'copy the givens': { reply: (data: Data) => `Answer:\n${lines(gridOf(data).givens)}`, atMost: 0 },
      'solve another puzzle': {
        reply: (data: Data) =>
          `Answer:\n${lines(digitsOf(data.solution).map((digit) => (digit % Math.sqrt(data.solution.length)) + 1))}`,
        atMost: 0,
      },
    },
  };
}
