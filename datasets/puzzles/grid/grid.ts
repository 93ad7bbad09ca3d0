import { upTo } from '../words.ts';

/** A row, a column or a box: it holds each digit once. */
export interface Unit {
  kind: 'row' | 'column' | 'box';
  name: string;
  /** Its name at the start of a sentence. */
  title: string;
  cells: number[];
}

/** Where a box meets a line, with the rest of each. */
export interface Crossing {
  box: Unit;
  line: Unit;
  shared: number[];
  restOfBox: number[];
  restOfLine: number[];
}

/** Cells count from 0, row by row. */
export interface Layout {
  size: number;
  /** The mask of all digits. */
  all: number;
  /** Rows and columns to a box, if there are boxes. */
  box?: [rows: number, columns: number];
  names: string[];
  /** The rows, then the columns, then any boxes. */
  units: Unit[];
  unitsOf: Unit[][];
  peers: number[][];
  crossings: Crossing[];
}

export interface Sign {
  less: number;
  more: number;
}

export type CageOperator = '+' | '-' | '*' | '/';

export interface Cage {
  cells: number[];
  operator: CageOperator;
  target: number;
}

/** A sudoku, kenken or futoshiki: a Latin square with further constraints. */
export interface Grid {
  layout: Layout;
  /** 0 for a blank. */
  givens: number[];
  signs: Sign[];
  cages: Cage[];
}

export const BOXES: Record<number, Layout['box']> = { 4: [2, 2], 6: [2, 3], 9: [3, 3] };

function makeLayout(size: number, box: Layout['box']): Layout {
  const cells = upTo(size * size);
  const row = (cell: number): number => Math.floor(cell / size);
  const column = (cell: number): number => cell % size;
  const unitsBy = (kind: Unit['kind'], indexOf: (cell: number) => number): Unit[] =>
    upTo(size).map((index) => ({
      kind,
      name: `${kind} ${index + 1}`,
      title: `${kind[0]?.toUpperCase()}${kind.slice(1)} ${index + 1}`,
      cells: cells.filter((cell) => indexOf(cell) === index),
    }));
  const lines = [...unitsBy('row', row), ...unitsBy('column', column)];
  const boxes = box
    ? unitsBy('box', (cell) => Math.floor(row(cell) / box[0]) * box[0] + Math.floor(column(cell) / box[1]))
    : [];
  const units = [...lines, ...boxes];
  const unitsOf = cells.map((cell) => units.filter((unit) => unit.cells.includes(cell)));
  const crossings = boxes.flatMap((box) =>
    lines.flatMap((line) => {
      const shared = box.cells.filter((cell) => line.cells.includes(cell));
      const rest = (unit: Unit): number[] => unit.cells.filter((cell) => !shared.includes(cell));
      return shared.length > 0 ? [{ box, line, shared, restOfBox: rest(box), restOfLine: rest(line) }] : [];
    }),
  );
  return {
    size,
    all: (1 << size) - 1,
    box,
    names: cells.map((cell) => `r${row(cell) + 1}c${column(cell) + 1}`),
    units,
    unitsOf,
    peers: unitsOf.map((own, cell) =>
      [...new Set(own.flatMap((unit) => unit.cells))].filter((other) => other !== cell),
    ),
    crossings,
  };
}

const layouts: Layout[] = [];

export function layoutOf(size: number, hasBoxes = false): Layout {
  const key = size * 2 + Number(hasBoxes);
  layouts[key] ??= makeLayout(size, hasBoxes ? BOXES[size] : undefined);
  return layouts[key];
}

export const emptyGrid = (layout: Layout): Grid => ({
  layout,
  givens: layout.names.map(() => 0),
  signs: [],
  cages: [],
});

export const shareLine = (size: number, a: number, b: number): boolean =>
  a % size === b % size || Math.floor(a / size) === Math.floor(b / size);

export const touch = (size: number, a: number, b: number): boolean =>
  Math.abs(a - b) === size || (Math.abs(a - b) === 1 && shareLine(size, a, b));

/** What a cage's digits make. A difference or a quotient takes the smaller from the larger. */
export function cageValue(operator: CageOperator, digits: number[]): number {
  if (operator === '+') return digits.reduce((sum, digit) => sum + digit);
  if (operator === '*') return digits.reduce((product, digit) => product * digit);
  const [small, large] = [Math.min(...digits), Math.max(...digits)];
  return operator === '-' ? large - small : large / small;
}

const SYMBOLS = { '+': '+', '-': '-', '*': '×', '/': '÷' };

export const cageLabel = ({ cells, operator, target }: Cage): string =>
  cells.length === 1 ? String(target) : `${target}${SYMBOLS[operator]}`;
