import { listed } from '../words.ts';
import { type Board, marksOf, type Reason } from './board.ts';
import { bitOf, countOf, inWords, lowest } from './digits.ts';
import type { Unit } from './grid.ts';

function lastCandidate(board: Board, cell: number): Reason {
  const others = board.layout.all & ~board.mask(cell);
  let because = '';
  let unexplained = others;
  for (const { name, title, cells } of board.layout.unitsOf[cell] as Unit[]) {
    let held = 0;
    for (let index = 0; index < cells.length && unexplained; index++) {
      const other = cells[index] as number;
      if (board.digits[other]) held |= board.mask(other) & unexplained;
    }
    if (held) because += `${because ? `; ${name}` : title} has ${inWords(held, 'and')}`;
    unexplained &= ~held;
  }
  if (unexplained)
    because += `${because && '; '}${inWords(unexplained, 'and')} ${countOf(unexplained) > 1 ? 'are' : 'is'} ruled out above for ${board.name(cell)}`;
  return { technique: 'naked single', because, needs: [{ cell, digits: others }] };
}

/** Fills each cell that has one candidate left. */
export function nakedSingles(board: Board): boolean {
  const { blanks, singles } = board;
  for (let index = 0; index < singles.length && !board.fault; index++) {
    const cell = singles[index] as number;
    if (board.digits[cell]) continue;
    const digit = lowest(board.mask(cell));
    board.witness?.placing(cell, digit, lastCandidate(board, cell));
    board.place(cell, digit);
  }
  if (singles.length > 0) board.singles = [];
  return board.blanks < blanks;
}

function lastPlace(board: Board, { name, cells }: Unit, cell: number, digit: number): Reason {
  const others = cells.filter((other) => other !== cell);
  const blank = others.filter((other) => !board.digits[other]).map((other) => board.name(other));
  return {
    technique: 'hidden single',
    because: `In ${name}, ${digit} ${blank.length > 0 ? `cannot go in ${listed(blank, 'or')}` : 'has no other cell'}`,
    needs: marksOf(others, bitOf(digit)),
  };
}

/** Places each digit that has one cell left in some unit. */
export function hiddenSingles(board: Board): boolean {
  const { blanks, masks, digits, layout } = board;
  for (const unit of layout.units) {
    const { cells } = unit;
    let once = 0;
    let settled = 0;
    for (let index = 0; index < cells.length; index++) {
      const cell = cells[index] as number;
      const mask = masks[cell] as number;
      settled |= digits[cell] ? mask : once & mask;
      once |= mask;
    }
    if (once !== layout.all) board.fault ??= { unit, digit: lowest(layout.all & ~once) };
    if (board.fault) return true;
    if (once === settled) continue;
    const digit = lowest(once & ~settled);
    const cell = cells.find((cell) => board.mask(cell) & bitOf(digit)) as number;
    board.witness?.placing(cell, digit, lastPlace(board, unit, cell, digit));
    board.place(cell, digit);
    if (board.singles.length > 0) break;
  }
  return board.blanks < blanks;
}
