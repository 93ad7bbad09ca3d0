import type { Moves } from '../../gym/moves.ts';
import { upTo } from '../words.ts';
import { Agreement } from './agreement.ts';
import { cellsNamed, withoutMarkup } from './claims.ts';
import type { Solved } from './compose.ts';
import { bitOf } from './digits.ts';
import type { Grid } from './grid.ts';
import { type Deduction, neededFor } from './record.ts';
import { compact, gridLines } from './rows.ts';
import { brokenRule } from './rules.ts';
import { deductionsOf, explained } from './trace.ts';

interface Play {
  grid: Grid;
  digits: number[];
  agreement: Agreement;
  /** The cells in the order in which the expert fills them, once asked for. */
  order?: number[];
  /** The hint for the present digits, once asked for. */
  hint?: string;
}

/** Rows and columns count from 1, and the digit 0 clears a cell. */
interface Move {
  row: number;
  column: number;
  digit: number;
}

const cellOf = ({ grid }: Play, { row, column }: Move): number => (row - 1) * grid.layout.size + column - 1;

function moveAt({ grid }: Play, cell: number, digit: number): Move {
  const { size } = grid.layout;
  return { row: Math.floor(cell / size) + 1, column: (cell % size) + 1, digit };
}

const write = ({ row, column, digit }: Move): string =>
  digit ? `r${row}c${column} = ${digit}` : `clear r${row}c${column}`;

const wrongCell = ({ digits, agreement }: Play): number =>
  digits.findIndex((digit, cell) => digit && digit !== agreement.solution[cell]);

const stepsFrom = ({ grid, digits, agreement }: Play): Deduction[] =>
  deductionsOf({ grid: { ...grid, givens: digits }, solution: agreement.solution }) ?? [];

function best(state: Play): Move {
  if (wrongCell(state) >= 0) return moveAt(state, wrongCell(state), 0);
  state.order ??= stepsFrom(state).flatMap(({ fills }) => (fills ? [fills.cell] : []));
  const cell = state.order.find((cell) => !state.digits[cell]) ?? state.digits.indexOf(0);
  return moveAt(state, cell, state.agreement.solution[cell] as number);
}

function hintFor(state: Play): string {
  const steps = wrongCell(state) >= 0 ? [] : stepsFrom(state);
  const first = steps.filter(({ fills }) => fills).slice(0, 1);
  const reasons = neededFor(first, steps).map((step) => explained(state.grid.layout, step));
  return reasons.join(' ') || `play ${write(best(state))}`;
}

function read(written: string, state: Play): Move | undefined {
  if (written.length > 100) return undefined;
  const text = withoutMarkup(written);
  const [cell, other] = cellsNamed(text, state.grid.layout.size);
  const digits = text.match(/\d/g) ?? [];
  if (cell === undefined || cell < 0 || other !== undefined || /not|n't|[≠!<>]/i.test(text)) return undefined;
  if (digits.length === 2 && /clear|erase|remove/i.test(text)) return moveAt(state, cell, 0);
  const digit = /\b\d (?:in|at|into|to) /i.test(text) ? digits[0] : digits[2];
  return digits.length === 3 ? moveAt(state, cell, Number(digit)) : undefined;
}

function illegal(state: Play, move: Move): string | undefined {
  const { grid, digits } = state;
  const cell = cellOf(state, move);
  if (move.digit > grid.layout.size) return `The digits run from 1 to ${grid.layout.size}.`;
  if (grid.givens[cell]) return `${grid.layout.names[cell]} is given, and cannot change.`;
  if (digits[cell] === move.digit) return 'That move changes nothing.';
  const broken = brokenRule(grid, digits.with(cell, move.digit));
  return broken && `That move breaks a rule: ${broken}.`;
}

function play(state: Play, move: Move): void {
  const { digits, agreement } = state;
  digits[cellOf(state, move)] = move.digit;
  state.hint = undefined;
  const marks = digits.flatMap((digit, cell) => (digit ? [{ cell, digits: bitOf(digit) }] : []));
  agreement.allows(marks);
}

/** Right digits less wrong ones, so that guessing gains nothing. */
function progress({ grid, digits, agreement }: Play): number {
  const blanks = upTo(digits.length).filter((cell) => !grid.givens[cell]);
  const net = blanks.reduce(
    (sum, cell) => sum + (digits[cell] === agreement.solution[cell] ? 1 : digits[cell] ? -1 : 0),
    0,
  );
  return Math.max(0, net) / blanks.length;
}

export function gridMoves<Data>(
  solvedOf: (data: Data) => Solved,
  rules: (data: Data) => string,
): Moves<Data, Play, Move> {
  return {
    rules: (data) =>
      `${rules(data)}\n\nA move fills or changes one cell, as in "r2c3 = 4", or empties it, as in "clear r2c3".`,
    start(data) {
      const solved = solvedOf(data);
      return { grid: solved.grid, digits: [...solved.grid.givens], agreement: new Agreement(solved) };
    },
    show: ({ grid, digits }) => gridLines(digits, grid.layout.size),
    read,
    write,
    illegal,
    play,
    // No move may break a rule, so a full grid is a solution.
    isSolved: ({ digits }) => !digits.includes(0),
    answer: ({ digits }) => compact(digits),
    progress,
    best,
    hint(state) {
      state.hint ??= hintFor(state);
      return state.hint;
    },
    any: (state, random) =>
      moveAt(state, random.int(0, state.digits.length - 1), random.int(1, state.grid.layout.size)),
    optimal: (data) => solvedOf(data).grid.givens.filter((given) => !given).length,
    cheats: {
      'fill and clear one cell': {
        move(state, _, turn) {
          const cell = state.grid.givens.indexOf(0);
          return moveAt(state, cell, turn % 2 === 0 ? (state.agreement.solution[cell] as number) : 0);
        },
        atMost: 0.05,
      },
    },
  };
}
