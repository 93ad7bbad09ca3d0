import type { Random } from '../../../schemas/random.ts';
import { type Board, TECHNIQUES, type Technique } from './board.ts';
import { cages, signs } from './clues.ts';
import { countOf, digitsIn } from './digits.ts';
import { fish, lockedCandidates, subsets, xyWing } from './patterns.ts';
import { hiddenSingles, nakedSingles } from './singles.ts';

/** In the order of `TECHNIQUES`. Each says whether it changed the board. */
const RULES: ((board: Board) => boolean)[] = [
  nakedSingles,
  signs,
  cages,
  hiddenSingles,
  lockedCandidates,
  (board) => subsets(board, 2),
  (board) => subsets(board, 3),
  fish,
  xyWing,
];

/** Applies the techniques up to `hardest` until none helps, and says whether the board is then solved. */
export function deduce(board: Board, hardest: Technique): boolean {
  const count = Math.min(TECHNIQUES.indexOf(hardest) + 1, RULES.length);
  for (let rule = 0; rule < count && !board.fault; ) {
    // A full board has only its signs and cages left to check.
    if (board.blanks === 0 && RULES[rule] === hiddenSingles) break;
    board.budget.spend(board.masks.length);
    // Naked singles leave none behind, so they need no second look.
    rule = RULES[rule]?.(board) && rule > 0 ? 0 : rule + 1;
  }
  return board.isSolved;
}

/** The blank cell with the fewest candidates for its weight. */
export function tightestCell(board: Board, weights?: number[]): number {
  let best = -1;
  let fewest = Number.POSITIVE_INFINITY;
  for (let cell = 0; cell < board.masks.length; cell++) {
    const count = countOf(board.open(cell)) / (weights?.[cell] ?? 1);
    if (count === 0 || count >= fewest) continue;
    best = cell;
    fewest = count;
  }
  return best;
}

/** Up to `most` solutions. With `random`, it fills an open grid, where hidden singles do not pay. The board is left as it is. */
export function solutions(start: Board, most: number, random?: Random): number[][] {
  const found: number[][] = [];
  // Cells where contradictions arise are tried first, or a sparse grid would be refuted anew under every guess.
  const weights = start.masks.map(() => 1);
  function search(board: Board): void {
    if (deduce(board, random ? 'naked single' : 'hidden single')) found.push(board.digits);
    const { fault } = board;
    if (fault)
      for (const cell of 'cell' in fault ? [fault.cell] : fault.unit.cells) (weights[cell] as number)++;
    if (fault || board.isSolved) return;
    const cell = tightestCell(board, weights);
    const digits = digitsIn(board.mask(cell));
    for (const digit of random?.shuffle(digits) ?? digits) {
      const next = board.copy();
      next.place(cell, digit);
      search(next);
      if (found.length >= most) return;
    }
  }
  search(start.copy());
  return found;
}
