import { z } from 'zod';
import { Dropped } from '../../schemas/set-aside.ts';
import { defineTask } from '../../schemas/task.ts';
import { preview } from '../../schemas/text.ts';
import { cellsNamed } from './grid/claims.ts';
import type { Solved } from './grid/compose.ts';
import { type Grid, layoutOf, type Sign } from './grid/grid.ts';
import { type FutoshikiLevel, makeFutoshiki } from './grid/make.ts';
import { compact, digitsOf } from './grid/rows.ts';
import { gridColumn, readGivens, solveLoaded } from './grid/source.ts';
import { CELL_NAMES, givensField, gridParts, solutionField } from './grid/task.ts';
import { puzzleText, textOrLines } from './source.ts';

const LEVELS: FutoshikiLevel[] = [
  { size: 4, givens: 6, clues: 9, hardest: 'sign' },
  { size: 5, givens: 10, clues: 15, hardest: 'sign' },
  { size: 5, givens: 6, clues: 12, hardest: 'hidden single', beyond: 'sign' },
  { size: 6, givens: 10, clues: 20, hardest: 'hidden single', beyond: 'sign' },
  { size: 7, givens: 16, clues: 32, hardest: 'triple', beyond: 'sign' },
  { size: 8, givens: 26, clues: 46, hardest: 'triple', beyond: 'sign' },
  { size: 9, givens: 36, clues: 64, hardest: 'xy-wing', beyond: 'sign' },
];

const SIGNS = 'The signs, as in "r1c1 < r1c2, r2c3 > r3c3"';
const data = z.object({ puzzle: givensField, signs: z.string().describe(SIGNS), solution: solutionField });
type Data = z.infer<typeof data>;

function readSigns(text: string, size: number): Sign[] {
  // A comma inside brackets belongs to a cell.
  const items = text.split(/[;\n]|,(?! ?\d ?\)| ?c)|(?<=\d) +(?=r)/i).filter((item) => item.trim() !== '');
  return items.map((item) => {
    const [left, sign, right, more] = item.split(/([<>])/);
    const cells = [left, right].map((side) => cellsNamed(side ?? '', size));
    const [a = -1, b = -1] = cells.flat();
    if (more || cells.some(({ length }) => length !== 1) || a < 0 || b < 0 || a === b)
      throw new Error(
        `Cannot read the sign "${preview(item, 40)}". Write it as "r1c1 < r1c2", with two cells of the grid.`,
      );
    return sign === '<' ? { less: a, more: b } : { less: b, more: a };
  });
}

function gridWith(givens: number[], signs: string): Grid {
  const size = Math.sqrt(givens.length);
  return { layout: layoutOf(size), givens, signs: readSigns(signs, size), cages: [] };
}

/** Signs stand in reading order, so that one puzzle has one form. */
function dataOf({ grid, solution }: Solved): Data {
  const { names } = grid.layout;
  const signs = grid.signs.map(({ less, more }) =>
    less < more ? `${names[less]} < ${names[more]}` : `${names[more]} > ${names[less]}`,
  );
  return {
    puzzle: compact(grid.givens),
    signs: [...new Set(signs)].sort().join(', '),
    solution: compact(solution),
  };
}

function rules({ puzzle, signs }: Data): string {
  const size = Math.sqrt(puzzle.length);
  return `Solve this futoshiki. Fill the ${size} by ${size} grid so that every row and every column holds the digits 1 to ${size} once each, and every sign is true. ${CELL_NAMES} A dot is a blank.\n\nSigns: ${signs || 'none'}`;
}

export default defineTask({
  name: 'futoshiki',
  summary: 'Fill a Latin square that obeys its less-than signs, from 4 by 4 to 9 by 9.',
  data,
  generate: (random, difficulty) => dataOf(makeFutoshiki(random, LEVELS[difficulty - 1] as FutoshikiLevel)),
  source: {
    columns: { puzzle: gridColumn, signs: textOrLines.describe(SIGNS) },
    read({ puzzle, signs }) {
      const solved = solveLoaded(
        gridWith(readGivens(puzzle, [9, 8, 7, 6, 5, 4, 3]), puzzleText('signs', signs)),
      );
      return solved instanceof Dropped ? solved : dataOf(solved);
    },
    writes: { puzzle: 'puzzle', signs: 'signs' },
  },
  ...gridParts(({ puzzle, signs }: Data) => gridWith(digitsOf(puzzle), signs), rules),
});
