import { listed } from '../words.ts';
import { type Board, marksOf } from './board.ts';
import { bitOf, chosen, countOf, digitsIn, inWords, lowest } from './digits.ts';
import type { Unit } from './grid.ts';

const namesOf = (board: Board, cells: number[], last?: string): string =>
  listed(
    cells.map((cell) => board.name(cell)),
    last,
  );

function openIn(board: Board, cells: number[]): number {
  let mask = 0;
  for (let index = 0; index < cells.length; index++) mask |= board.open(cells[index] as number);
  return mask;
}

function lock(board: Board, digit: number, from: Unit, absent: number[], to: Unit, rest: number[]): boolean {
  return board.strike(marksOf(rest, bitOf(digit)), () => ({
    technique: 'locked candidates',
    because: `In ${from.name}, ${digit} can go only where it meets ${to.name}`,
    needs: marksOf(absent, bitOf(digit)),
  }));
}

/** A digit that a box has only in one line leaves the rest of that line, and the other way round. */
export function lockedCandidates(board: Board): boolean {
  for (const { box, line, shared, restOfBox, restOfLine } of board.layout.crossings) {
    const here = openIn(board, shared);
    if (!here) continue;
    const inBox = openIn(board, restOfBox);
    const inLine = openIn(board, restOfLine);
    const pointing = here & inLine & ~inBox;
    if (pointing) return lock(board, lowest(pointing), box, restOfBox, line, restOfLine);
    const claimed = here & inBox & ~inLine;
    if (claimed) return lock(board, lowest(claimed), line, restOfLine, box, restOfBox);
  }
  return false;
}

/**
 * Finds `count` of the masks that have only `count` members between them, one of which another mask has too.
 * Gives which they are, or 0. Pairs, triples and fish are all this, with the roles of cells and digits changed.
 */
function closedSet(masks: number[], count: number, from = 0, taken = 0, union = 0): number {
  if (countOf(taken) === count)
    return masks.some((mask, index) => mask & union && !(taken & (1 << index))) ? taken : 0;
  for (let index = from; index < masks.length; index++) {
    const mask = masks[index] as number;
    if (!mask || countOf(union | mask) > count) continue;
    const found = closedSet(masks, count, index + 1, taken | (1 << index), union | mask);
    if (found) return found;
  }
  return 0;
}

const unionOf = (masks: number[], which: number): number => chosen(masks, which).reduce((a, b) => a | b);

/** For each digit, the places in the unit that are open to it. */
function placesIn(board: Board, { cells }: Unit): number[] {
  const places = cells.map(() => 0);
  for (let index = 0; index < cells.length; index++)
    for (let mask = board.open(cells[index] as number); mask; mask &= mask - 1)
      (places[lowest(mask) - 1] as number) |= 1 << index;
  return places;
}

/** Two or three cells of a unit with as many candidates between them, or as many digits with only those cells. */
export function subsets(board: Board, count: 2 | 3): boolean {
  const { all, units } = board.layout;
  const technique = count === 2 ? 'pair' : 'triple';
  for (const unit of units) {
    const blanks = countOf(openIn(board, unit.cells));
    // Among fewer blanks, the other cells would form a smaller subset.
    if (blanks < 2 * count) continue;
    const masks = unit.cells.map((cell) => board.open(cell));
    const naked = closedSet(masks, count);
    if (naked) {
      const [cells, digits] = [chosen(unit.cells, naked), unionOf(masks, naked)];
      return board.strike(marksOf(chosen(unit.cells, all & ~naked), digits), () => ({
        technique,
        because: `In ${unit.name}, ${namesOf(board, cells)} can hold only ${inWords(digits, 'and')} between them`,
        needs: marksOf(cells, all & ~digits),
      }));
    }
    if (blanks === 2 * count) continue;
    const places = placesIn(board, unit);
    const hidden = closedSet(places, count);
    if (!hidden) continue;
    const where = unionOf(places, hidden);
    const cells = chosen(unit.cells, where);
    return board.strike(marksOf(cells, all & ~hidden), () => ({
      technique,
      because: `In ${unit.name}, ${inWords(hidden, 'and')} can go only in ${namesOf(board, cells)}`,
      needs: marksOf(chosen(unit.cells, all & ~where), hidden),
    }));
  }
  return false;
}

/** X-wing and swordfish: rows that have a digit in only as many columns, or the other way round. */
export function fish(board: Board): boolean {
  const { size, all, units } = board.layout;
  for (const lines of [units.slice(0, size), units.slice(size, 2 * size)]) {
    const byLine = lines.map((line) => placesIn(board, line));
    const [kind, across] = lines[0]?.kind === 'row' ? ['rows', 'columns'] : ['columns', 'rows'];
    for (let digit = 1; digit <= size; digit++) {
      const places = byLine.map((byDigit) => byDigit[digit - 1] as number);
      const base = closedSet(places, 2) || closedSet(places, 3);
      if (!base) continue;
      const cover = unionOf(places, base);
      const marks = (which: number, where: number) =>
        chosen(lines, which).flatMap(({ cells }) => marksOf(chosen(cells, where), bitOf(digit)));
      return board.strike(marks(all & ~base, cover), () => ({
        technique: 'fish',
        because: `In ${kind} ${inWords(base, 'and')}, ${digit} can go only in ${across} ${inWords(cover, 'and')}`,
        needs: marks(base, all & ~cover),
      }));
    }
  }
  return false;
}

/** A cell of two candidates, either of which forces the same third digit into one of two cells that it sees. */
export function xyWing(board: Board): boolean {
  const { all, peers } = board.layout;
  for (let pivot = 0; pivot < peers.length; pivot++) {
    const both = board.open(pivot);
    if (countOf(both) !== 2) continue;
    const wings = (peers[pivot] as number[]).filter(
      (cell) => countOf(board.open(cell)) === 2 && countOf(board.open(cell) & both) === 1,
    );
    for (const first of wings) {
      const third = board.mask(first) & ~both;
      for (const second of wings) {
        if (second < first || board.mask(second) !== (board.mask(first) ^ both)) continue;
        const seen = (peers[first] as number[]).filter((cell) => peers[second]?.includes(cell));
        const holds = (cell: number): string =>
          `${board.name(cell)} is ${listed(digitsIn(board.mask(cell)), 'or')}`;
        const struck = board.strike(marksOf(seen, third), () => ({
          technique: 'xy-wing',
          because: `${listed([pivot, first, second].map(holds))}; the first sees the other two, which puts ${lowest(third)} in ${namesOf(board, [first, second], 'or')}`,
          needs: [pivot, first, second].map((cell) => ({ cell, digits: all & ~board.mask(cell) })),
        }));
        if (struck) return true;
      }
    }
  }
  return false;
}
