import { listed } from '../words.ts';
import { type Board, type Mark, marksOf, type Reason } from './board.ts';
import { bitOf, countOf, highest, lowest } from './digits.ts';
import { type Cage, cageLabel, cageValue, shareLine } from './grid.ts';

/** A cage with more ways to fill it than this waits until its cells have fewer candidates. */
const MAX_FILLINGS = 60_000;
/** More sets of digits than this are not spelled out in a reason. */
const MAX_SETS_NAMED = 4;

function strikeBySign(board: Board, cell: number, other: number, isLess: boolean, digits: number): boolean {
  return board.strike([{ cell, digits }], () => {
    const bound = isLess ? highest(board.mask(other)) : lowest(board.mask(other));
    const limit = board.digits[other] ? '' : isLess ? 'at most ' : 'at least ';
    const beyond = isLess ? board.layout.all & -bitOf(bound + 1) : bitOf(bound) - 1;
    return {
      technique: 'sign',
      because: `${board.name(cell)} ${isLess ? '<' : '>'} ${board.name(other)}, which is ${limit}${bound}`,
      needs: [{ cell: other, digits: beyond }],
    };
  });
}

/** The smaller side of a sign stays below the other's highest candidate, and the larger above its lowest. */
export function signs(board: Board): boolean {
  let changed = false;
  for (const { less, more } of board.signs) {
    const tooHigh = board.mask(less) & -bitOf(highest(board.mask(more)));
    if (tooHigh) changed = strikeBySign(board, less, more, true, tooHigh);
    if (board.fault) break;
    const tooLow = board.mask(more) & (bitOf(lowest(board.mask(less)) + 1) - 1);
    if (tooLow) changed = strikeBySign(board, more, less, false, tooLow);
    if (board.fault) break;
  }
  return changed;
}

/** Visits each way to make the cage's target from its candidates, with no digit twice in a line. */
function eachFilling(
  board: Board,
  { cells, operator, target }: Cage,
  visit: (digits: number[]) => void,
): void {
  const { size } = board.layout;
  const digits = cells.map(() => 0);
  const last = cells.length - 1;
  let work = 0;
  // `rest` is what the remaining cells of a sum or a product must make.
  function fill(index: number, rest: number): void {
    const cell = cells[index] as number;
    let mask = board.mask(cell);
    if (index === last && (operator === '+' || operator === '*')) mask &= rest <= size ? bitOf(rest) : 0;
    for (let earlier = 0; earlier < index && mask; earlier++)
      if (shareLine(size, cell, cells[earlier] as number)) mask &= ~bitOf(digits[earlier] as number);
    for (; mask; mask &= mask - 1) {
      const digit = lowest(mask);
      digits[index] = digit;
      work++;
      if (index === last) {
        if (operator === '+' || operator === '*' || cageValue(operator, digits) === target) visit(digits);
      } else if (operator === '+') {
        if (digit < rest) fill(index + 1, rest - digit);
      } else if (operator !== '*' || rest % digit === 0) fill(index + 1, rest / digit);
    }
  }
  fill(0, target);
  board.budget.spend(work * cells.length);
}

function cageReason(board: Board, cage: Cage): Reason {
  const sets = new Map<number, number[]>();
  eachFilling(board, cage, (digits) => {
    if (sets.size > MAX_SETS_NAMED) return;
    const key = digits.reduce((sum, digit) => sum + 16 ** digit, 0);
    if (!sets.has(key)) sets.set(key, digits.toSorted());
  });
  const cells = cage.cells.map((cell) => board.name(cell)).join(' ');
  const named = [...sets.values()].map((digits) => `{${digits.join(', ')}}`);
  const ways =
    sets.size === 0
      ? 'cannot be filled'
      : sets.size > MAX_SETS_NAMED
        ? 'has been filled in every way that makes its target'
        : `can hold only ${listed(named, 'or')}`;
  const needs = cage.cells.flatMap((cell) => marksOf([cell], board.layout.all & ~board.mask(cell)));
  const given = needs.some(({ digits }) => digits) ? 'With the candidates left, the' : 'The';
  return { technique: 'cage', because: `${given} cage ${cageLabel(cage)} (${cells}) ${ways}`, needs };
}

function sumOfMasks(board: Board, { cells }: Cage): number {
  let sum = 0;
  for (const cell of cells) sum += board.mask(cell);
  return sum;
}

/** Strikes the candidates that no filling of their cage uses. */
export function cages(board: Board): boolean {
  let changed = false;
  for (let at = 0; at < board.cages.length && !board.fault && board.singles.length === 0; at++) {
    const cage = board.cages[at] as Cage;
    if (board.cageSums[at] === sumOfMasks(board, cage)) continue;
    if (cage.cells.reduce((ways, cell) => ways * countOf(board.mask(cell)), 1) > MAX_FILLINGS) continue;
    const unused = marksOf(cage.cells, board.layout.all);
    eachFilling(board, cage, (digits) => {
      for (let index = 0; index < digits.length; index++)
        (unused[index] as Mark).digits &= ~bitOf(digits[index] as number);
    });
    changed = board.strike(unused, () => cageReason(board, cage)) || changed;
    board.cageSums[at] = sumOfMasks(board, cage);
  }
  return changed;
}
