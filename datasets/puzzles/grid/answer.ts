import type { Score } from '../../../schemas/score.ts';
import { MAX_READ, marksAnswer, settle } from '../offers.ts';
import { type Mistake, verdict } from '../verdict.ts';
import type { Grid } from './grid.ts';
import { type Block, compact, findBlocks, isSquare } from './rows.ts';
import { brokenRule } from './rules.ts';

/** Heads a grid that only shows the answer another way, such as by columns. */
const CHECKING = /(?:verif|check|confirm|\bcolumns\b|\bboxes\b)[^\n]{0,60}\W*$/i;

function mistakeIn(grid: Grid, block: Block): Mistake | undefined {
  const { size, names } = grid.layout;
  const { rows } = block;
  const odd = rows.findIndex(
    (row, index) =>
      row.length > size || (row.length < size && (index < rows.length - 1 || index === size - 1)),
  );
  if (odd >= 0) return ['invalid_format', `row ${odd + 1} has ${rows[odd]?.length} cells`];
  if (rows.length !== size)
    return [rows.length < size ? 'incomplete' : 'invalid_format', `it has ${rows.length} rows`];
  const digits = rows.flat();
  const tooLarge = digits.findIndex((digit) => digit > size);
  if (tooLarge >= 0) return ['invalid_format', `${names[tooLarge]} is over ${size}`];
  const changed = grid.givens.findIndex((given, cell) => given && digits[cell] && given !== digits[cell]);
  if (changed >= 0) return ['changed_given', `${names[changed]} is given as ${grid.givens[changed]}`];
  if (digits.includes(0)) return ['incomplete', `${names[digits.indexOf(0)]} is blank`];
  const broken = brokenRule(grid, digits);
  return broken ? ['constraint_violation', broken] : undefined;
}

/** Checks the grid that a reply stands by against the rules. */
export function checkGrid(grid: Grid, reply: string): Score {
  const { size } = grid.layout;
  const text = reply.slice(-MAX_READ);
  const blocks = findBlocks(text, size);
  const isFull = (block: Block): boolean =>
    isSquare(block, size) && !block.rows.some((row) => row.includes(0));
  const firstFull = blocks.findIndex(isFull);
  const offers = blocks
    .map((block) => ({ ...block, digits: compact(block.rows.flat()), mistake: mistakeIn(grid, block) }))
    .filter((block, index) => {
      const lead = text.slice(blocks[index - 1]?.end ?? 0, block.start).slice(-200);
      if (firstFull < 0 || index === firstFull) return true;
      // Beside a full grid, the puzzle and half-filled grids are working, unless one is called the answer after it.
      if (index < firstFull || block.digits === compact(grid.givens)) return false;
      if (marksAnswer(lead) && !/check|verif/i.test(lead.slice(-100))) return true;
      return (
        isFull(block) && !(block.mistake && CHECKING.test(lead)) && new Set(block.rows.map(String)).size > 1
      );
    });
  const settled = settle(
    text,
    firstFull < 0 ? offers.slice(-1) : offers,
    (a, b) => a.digits === b.digits || !(a.mistake ?? b.mistake),
  );
  return typeof settled === 'string' ? verdict(null, [settled]) : verdict(settled.digits, settled.mistake);
}
