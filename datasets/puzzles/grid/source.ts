// Reads the columns of users' files into grids.
import { z } from 'zod';
import { type Dropped, drop } from '../../../schemas/set-aside.ts';
import { preview } from '../../../schemas/text.ts';
import { Budget, unlessTooHard } from '../budget.ts';
import { NO_SOLUTION, puzzleText, TOO_HARD } from '../source.ts';
import { listed } from '../words.ts';
import { Board } from './board.ts';
import type { Solved } from './compose.ts';
import type { Grid } from './grid.ts';
import { digitsOf, findBlocks, isSquare } from './rows.ts';
import { brokenRule } from './rules.ts';
import { deduce, solutions } from './solver.ts';

const cell = z.union([z.string(), z.number(), z.null()]);

export const gridColumn = z
  .union([z.string(), z.array(z.union([cell, z.array(cell)]))], 'Expected text, or a list of rows.')
  .describe('The grid row by row, with 0 or . for a blank');

/** The cells of a grid of one of these sizes, with 0 for a blank. */
export function readGivens(written: z.infer<typeof gridColumn>, sizes: number[]): number[] {
  const text = puzzleText('puzzle', typeof written === 'string' ? written : JSON.stringify(written))
    .replace(/\\n|\r/g, '\n')
    .replace(/(?<=[[,] ?)(["'])\s?\1/g, '0');
  if (/^\s*\d(?:[.,]\d+)?e\+?\d+\s*$/i.test(text))
    throw new Error(`The puzzle has been rounded to the number ${text.trim()}. Save the column as text.`);
  const bare = text.replace(/[\s,;|/[\]'"]/g, '');
  for (const size of sizes) {
    const [block, another] = findBlocks(text, size);
    const isBare = bare.length === size * size && /^[\d._*?x-]+$/i.test(bare);
    const digits =
      block && !another && isSquare(block, size) ? block.rows.flat() : isBare ? digitsOf(bare) : undefined;
    if (digits?.some((digit) => digit > size))
      throw new Error(`The puzzle has ${digits.length} cells, so its digits must run from 1 to ${size}.`);
    if (digits) return digits;
  }
  const counts = listed(
    sizes.map((size) => size * size),
    'or',
  );
  const found = text.match(/[\d.]/g)?.length ?? 0;
  const remedy = /^[1-9]\d*$/.test(text.trim())
    ? ' If zeros were lost from its start, save the column as text.'
    : '';
  throw new Error(
    `"${preview(text, 40)}" has ${found} cells. A puzzle has ${counts}, row by row, with 0 or . for a blank.${remedy}`,
  );
}

/** A loaded grid with one of its solutions, or why it is left out. */
export function solveLoaded(grid: Grid): Solved | Dropped {
  if (brokenRule(grid, grid.givens)) return drop('no solution: its givens break a rule');
  if (!grid.givens.includes(0)) return drop('no blank to fill');
  const found = unlessTooHard(() => {
    const board = Board.of(grid, new Budget());
    deduce(board, 'xy-wing');
    return solutions(board, 1);
  });
  if (!found) return TOO_HARD;
  return found[0] ? { grid, solution: found[0] } : NO_SOLUTION;
}
