import { z } from 'zod';
import { Dropped } from '../../schemas/set-aside.ts';
import { defineTask } from '../../schemas/task.ts';
import { preview } from '../../schemas/text.ts';
import { cellsNamed } from './grid/claims.ts';
import type { Solved } from './grid/compose.ts';
import { MAX_SIZE } from './grid/digits.ts';
import { type Cage, type CageOperator, emptyGrid, type Grid, layoutOf } from './grid/grid.ts';
import { type KenkenLevel, makeKenken } from './grid/make.ts';
import { compact } from './grid/rows.ts';
import { cageName } from './grid/rules.ts';
import { solveLoaded } from './grid/source.ts';
import { CELL_NAMES, gridParts, solutionField } from './grid/task.ts';
import { puzzleText, textOrLines } from './source.ts';

const ALL: CageOperator[] = ['+', '-', '*', '/'];

const LEVELS: KenkenLevel[] = [
  { size: 4, operators: ['+', '-'], largestCage: 2, hardest: 'cage' },
  { size: 4, operators: ALL, largestCage: 4, hardest: 'hidden single', beyond: 'cage' },
  { size: 5, operators: ALL, largestCage: 3, hardest: 'hidden single' },
  { size: 6, operators: ALL, largestCage: 3, hardest: 'hidden single' },
  { size: 7, operators: ALL, largestCage: 4, hardest: 'triple', beyond: 'hidden single' },
  { size: 8, operators: ALL, largestCage: 4, hardest: 'triple', beyond: 'hidden single' },
  { size: 9, operators: ALL, largestCage: 4, hardest: 'xy-wing', beyond: 'hidden single' },
];

const CAGES = 'The cages, a line each or with ; between, as in "12× (r1c1 r1c2); 3 (r1c3)"';
const data = z.object({ cages: z.string().describe(CAGES), solution: solutionField });
type Data = z.infer<typeof data>;

const OPERATORS: Record<string, CageOperator> = {
  '+': '+',
  '-': '-',
  '−': '-',
  '–': '-',
  '*': '*',
  '×': '*',
  x: '*',
  '/': '/',
  '÷': '/',
};

function readCage(item: string, size: number): Cage {
  const [, digits, sign = '', rest = ''] = /^\s*(\d{1,15}) ?([-+−–*×x/÷]?)(.*)$/is.exec(item) ?? [];
  const cells = cellsNamed(rest, size).sort((a, b) => a - b);
  const operator = cells.length === 1 ? '+' : OPERATORS[sign.toLowerCase()];
  const cage = `the cage "${preview(item, 40)}"`;
  if (!operator || cells.length === 0 || rest.match(/\d/g)?.length !== 2 * cells.length)
    throw new Error(
      `Cannot read ${cage}. Write its target, its operator and its cells, as in "12× (r1c1 r1c2)".`,
    );
  if (cells.includes(-1)) throw new Error(`A cell of ${cage} lies outside the ${size} by ${size} grid.`);
  if ('-/'.includes(operator) && cells.length > 2)
    throw new Error(`A difference or a quotient has two cells, but ${cage} has ${cells.length}.`);
  return { cells, operator, target: Number(digits) };
}

function gridOf({ cages }: Pick<Data, 'cages'>): Grid {
  const size = cellsNamed(cages, MAX_SIZE).reduce(
    (most, cell) => Math.max(most, Math.floor(cell / MAX_SIZE) + 1),
    0,
  );
  const items = cages.split(/[;\n]/).filter((item) => item.trim() !== '');
  const read = items.map((item) => readCage(item, size));
  if (size < 3) throw new Error(`A kenken has 3 to ${MAX_SIZE} rows, and these cages cover ${size}.`);
  return { ...emptyGrid(layoutOf(size)), cages: read };
}

function checkCover({ cages, layout }: Grid): void {
  const covered = cages.flatMap(({ cells }) => cells);
  for (const [cell, name] of layout.names.entries()) {
    const count = covered.filter((other) => other === cell).length;
    if (count !== 1) throw new Error(`Each cell belongs to one cage, but ${name} is named ${count} times.`);
  }
}

/** Cages stand in reading order, so that one puzzle has one form. */
function dataOf({ grid, solution }: Solved): Data {
  const cages = grid.cages.toSorted((a, b) => (a.cells[0] as number) - (b.cells[0] as number));
  return { cages: cages.map((cage) => cageName(grid, cage)).join('\n'), solution: compact(solution) };
}

function rules({ cages, solution }: Data): string {
  const size = Math.sqrt(solution.length);
  return `Solve this kenken. Fill the ${size} by ${size} grid so that every row and every column holds the digits 1 to ${size} once each, and the digits of each cage make its target with its operator. For - and ÷, start from the larger digit. A cage of one cell holds its target. A digit may repeat within a cage. ${CELL_NAMES}\n\nCages:\n${cages}`;
}

export default defineTask({
  name: 'kenken',
  summary: 'Fill a Latin square whose cages make their targets, from 4 by 4 to 9 by 9.',
  data,
  generate: (random, difficulty) => dataOf(makeKenken(random, LEVELS[difficulty - 1] as KenkenLevel)),
  source: {
    columns: { cages: textOrLines.describe(CAGES) },
    read({ cages }) {
      const grid = gridOf({ cages: puzzleText('cages', cages) });
      checkCover(grid);
      const solved = solveLoaded(grid);
      return solved instanceof Dropped ? solved : dataOf(solved);
    },
    writes: { cages: 'cages' },
  },
  ...gridParts<Data>(gridOf, rules),
});
