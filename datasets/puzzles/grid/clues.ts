import { listed } from '../words.ts';
import { type Board, type Mark, marksOf, type Reason } from './board.ts';
import { bitOf, countOf, highest, inWords, lowest } from './digits.ts';
import { type Cage, cageValue, shareLine } from './grid.ts';
import { cageName } from './rules.ts';

/** A cage with more ways to fill it than this waits until its cells have fewer candidates. */
const MAX_FILLINGS = 60_000;
/** More fillings, or sets of digits, than this are not spelled out in a reason. */
const MAX_NAMED = 6;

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
    if (index === last && (operator === '+' || operator === '*'))
      mask &= rest >= 1 && rest <= size ? bitOf(rest) : 0;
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

function cageReason(board: Board, cage: Cage, unused: Mark[]): Reason {
  const fillings: number[][] = [];
  const sets = new Map<number, number[]>();
  let held = 0;
  eachFilling(board, cage, (digits) => {
    if (fillings.length <= MAX_NAMED) fillings.push([...digits]);
    if (sets.size > MAX_NAMED) return;
    // Each digit counts in four bits of its own.
    const key = digits.reduce((sum, digit) => sum + bitOf(digit) ** 4, 0);
    if (!sets.has(key)) sets.set(key, digits.toSorted());
    for (const digit of digits) held |= bitOf(digit);
  });
  const name = `cage ${cageName(board, cage)}`;
  const named = (lists: number[][], open: string, close: string): string =>
    listed(
      lists.map((digits) => open + digits.join(', ') + close),
      'or',
    );
  let ways: string;
  if (fillings.length === 0) ways = `${name} cannot be filled`;
  else if (sets.size <= MAX_NAMED && unused.every(({ cell, digits }) => !(digits & board.mask(cell) & held)))
    ways = `${name} can hold only ${named([...sets.values()], '{', '}')}`;
  else if (fillings.length <= MAX_NAMED) ways = `${name} can be filled only as ${named(fillings, '(', ')')}`;
  else {
    const options = unused.filter(({ cell, digits }) => digits & board.mask(cell));
    const allowed = options.map(
      ({ cell, digits }) => `${inWords(board.layout.all & ~digits, 'or')} in ${board.name(cell)}`,
    );
    ways = `ways to fill the ${name} all have ${allowed.join(', and ')}`;
  }
  const needs = cage.cells.map((cell) => ({ cell, digits: board.layout.all & ~board.mask(cell) }));
  const given = needs.some(({ digits }) => digits) ? 'With the candidates left, the' : 'The';
  return { technique: 'cage', because: `${given} ${ways}`, needs };
}

/** A cage of one cell is as good as a given. */
function fillLoneCells(board: Board): boolean {
  const { blanks } = board;
  for (const cage of board.cages) {
    const cell = cage.cells[0] as number;
    if (cage.cells.length > 1 || cage.target > board.layout.size || !(board.open(cell) & bitOf(cage.target)))
      continue;
    board.witness?.placing(cell, cage.target, {
      technique: 'cage',
      because: `The cage ${cageName(board, cage)} has one cell`,
      needs: [],
    });
    board.place(cell, cage.target);
  }
  return board.blanks < blanks;
}

function sumOfMasks(board: Board, { cells }: Cage): number {
  let sum = 0;
  for (const cell of cells) sum += board.mask(cell);
  return sum;
}

/** Strikes the candidates that no filling of their cage uses. */
export function cages(board: Board): boolean {
  if (fillLoneCells(board)) return true;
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
    changed = board.strike(unused, () => cageReason(board, cage, unused)) || changed;
    board.cageSums[at] = sumOfMasks(board, cage);
  }
  return changed;
}
