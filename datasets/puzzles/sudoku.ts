import { z } from 'zod';
import { Dropped } from '../../schemas/set-aside.ts';
import { defineTask } from '../../schemas/task.ts';
import type { Solved } from './grid/compose.ts';
import { type Grid, layoutOf } from './grid/grid.ts';
import { makeSudoku, type SudokuLevel } from './grid/make.ts';
import { compact, digitsOf } from './grid/rows.ts';
import { gridColumn, readGivens, solveLoaded } from './grid/source.ts';
import { CELL_NAMES, givensField, gridParts, solutionField } from './grid/task.ts';

const LEVELS: SudokuLevel[] = [
  { blanks: [30, 35], hardest: 'naked single' },
  { blanks: [40, 45], hardest: 'naked single' },
  { blanks: [46, 50], hardest: 'hidden single', beyond: 'naked single' },
  { blanks: [50, 54], hardest: 'locked candidates', beyond: 'hidden single' },
  { blanks: [50, 54], hardest: 'fish', beyond: 'locked candidates' },
  { blanks: [50, 54], hardest: 'xy-wing', beyond: 'fish' },
  { blanks: [50, 54], hardest: 'trial', beyond: 'xy-wing' },
];

/** Small grids have no room for the harder techniques, so their levels are numbers of blanks. */
function smallLevel(size: number, difficulty: number): SudokuLevel {
  const blanks = size === 4 ? 4 + difficulty : 11 + 2 * difficulty;
  return { blanks: [blanks, blanks], hardest: 'hidden single' };
}

const data = z.object({ puzzle: givensField, solution: solutionField });
type Data = z.infer<typeof data>;

const dataOf = ({ grid, solution }: Solved): Data => ({
  puzzle: compact(grid.givens),
  solution: compact(solution),
});

const gridWith = (givens: number[]): Grid => ({
  layout: layoutOf(Math.sqrt(givens.length), true),
  givens,
  signs: [],
  cages: [],
});

function rules({ puzzle }: Data): string {
  const { size, box } = layoutOf(Math.sqrt(puzzle.length), true);
  return `Solve this sudoku. Replace each dot so that every row, every column and every box of ${box?.[0]} rows by ${box?.[1]} columns holds the digits 1 to ${size} once each. ${CELL_NAMES} Boxes are numbered row by row.`;
}

export default defineTask({
  name: 'sudoku',
  summary: 'Fill a sudoku with one solution, graded by the techniques that it needs.',
  options: { problem: { size: z.literal([4, 6, 9]).default(9).describe('The side of a generated grid') } },
  data,
  generate: (random, difficulty, { size }) =>
    dataOf(
      makeSudoku(
        random,
        size,
        size === 9 ? (LEVELS[difficulty - 1] as SudokuLevel) : smallLevel(size, difficulty),
      ),
    ),
  source: {
    columns: { puzzle: gridColumn },
    read({ puzzle }) {
      const solved = solveLoaded(gridWith(readGivens(puzzle, [9, 6, 4])));
      return solved instanceof Dropped ? solved : dataOf(solved);
    },
    writes: { puzzle: 'puzzle' },
  },
  ...gridParts(({ puzzle }: Data) => gridWith(digitsOf(puzzle)), rules),
});
