import type { Random } from '../../../schemas/random.ts';
import { upTo } from '../words.ts';
import { Board } from './board.ts';
import { type Clue, Composer, type Grade, randomSquare, type Solved } from './compose.ts';
import {
  type Cage,
  type CageOperator,
  cageValue,
  emptyGrid,
  type Grid,
  type Layout,
  layoutOf,
  touch,
} from './grid.ts';
import { deduce } from './solver.ts';
import { neededFirst, swappableSets } from './swaps.ts';

/** A square that gives no puzzle of the grade in this many tries is changed for another. */
const TRIES_A_SQUARE = 40;

function untilMade(
  layout: Layout,
  random: Random,
  attemptsFor: (solution: number[]) => () => Grid | undefined,
): Solved {
  for (;;) {
    const solution = randomSquare(layout, random);
    const attempt = attemptsFor(solution);
    for (let tries = 0; tries < TRIES_A_SQUARE; tries++) {
      const grid = attempt();
      if (grid) return { grid, solution };
    }
  }
}

export interface SudokuLevel extends Grade {
  blanks: [least: number, most: number];
}

export function makeSudoku(random: Random, size: number, level: SudokuLevel): Solved {
  const layout = layoutOf(size, true);
  const cells = upTo(size * size);
  const givens = cells.length - random.int(...level.blanks);
  return untilMade(layout, random, (solution) => {
    const composer = new Composer(layout, solution, level);
    // Givens at random nearly always leave either an easy puzzle or two solutions.
    const sets = level.beyond && level.beyond !== 'naked single' ? swappableSets(layout, solution) : [];
    return () => {
      const gathered = composer.gather(neededFirst(random, cells, sets), givens);
      const clues = gathered && composer.thin(gathered, givens);
      return clues && cells.length - clues.length >= level.blanks[0] ? composer.grid(clues) : undefined;
    };
  });
}

const borders: [number, number][][] = [];

/** Each pair of cells that share a side. */
function bordersOf(size: number): [number, number][] {
  borders[size] ??= upTo(size * size).flatMap((cell) =>
    [cell + 1, cell + size]
      .filter((other) => other < size * size && touch(size, cell, other))
      .map((other): [number, number] => [cell, other]),
  );
  return borders[size];
}

export interface FutoshikiLevel extends Grade {
  size: number;
  /** How many cells may be offered as givens among the signs. */
  givens: number;
  /** The fewest clues of both kinds. */
  clues: number;
}

export function makeFutoshiki(random: Random, level: FutoshikiLevel): Solved {
  const layout = layoutOf(level.size);
  return untilMade(layout, random, (solution) => {
    const signs = bordersOf(level.size).map(
      ([a, b]): Clue =>
        (solution[a] as number) < (solution[b] as number) ? { less: a, more: b } : { less: b, more: a },
    );
    const composer = new Composer(layout, solution, level);
    return () => {
      const givens = random.shuffle(upTo(solution.length)).slice(0, level.givens);
      const clues = composer.gather(random.shuffle([...signs, ...givens]), level.clues);
      const grid = clues && composer.grid(composer.thin(clues, level.clues));
      return grid?.signs.length ? grid : undefined;
    };
  });
}

export interface KenkenLevel extends Grade {
  size: number;
  operators: CageOperator[];
  largestCage: number;
}

/** Joins neighbouring cells at random into groups of two up to `largest`. A few may be left alone. */
function partition(random: Random, size: number, cells: number[], largest: number): number[][] {
  const groups: (number[] | undefined)[] = new Array(size * size).fill(undefined);
  for (const cell of cells) groups[cell] = [cell];
  for (const [a, b] of random.shuffle(bordersOf(size).filter(([a, b]) => groups[a] && groups[b]))) {
    const [first, second] = [groups[a] as number[], groups[b] as number[]];
    if (first === second || Math.min(first.length, second.length) > 1) continue;
    if (first.length + second.length > largest) continue;
    first.push(...second);
    for (const cell of second) groups[cell] = first;
  }
  return [...new Set(groups)].flatMap((group) => (group ? [group.sort((a, b) => a - b)] : []));
}

export function makeKenken(random: Random, level: KenkenLevel): Solved {
  const { size, largestCage, hardest, beyond } = level;
  const layout = layoutOf(size);
  return untilMade(layout, random, (solution) => () => {
    function cageOf(cells: number[]): Cage {
      const digits = cells.map((cell) => solution[cell] as number);
      const fitting = level.operators.filter(
        (operator) =>
          '+*'.includes(operator) || (cells.length === 2 && Number.isInteger(cageValue(operator, digits))),
      );
      const operator = cells.length === 1 ? '+' : random.pick(fitting);
      return { cells, operator, target: cageValue(operator, digits) };
    }
    const grid = emptyGrid(layout);
    grid.cages = partition(random, size, upTo(size * size), largestCage).map(cageOf);
    // Where the solver is stuck, a cell becomes a cage of its own. Too many of those would give the puzzle away.
    while (grid.cages.filter(({ cells }) => cells.length === 1).length <= size) {
      const board = Board.of(grid);
      if (beyond && deduce(board, beyond)) return undefined;
      if (deduce(board, hardest)) return grid;
      const stuck = random.pick(upTo(size * size).filter((cell) => board.open(cell)));
      const cage = grid.cages.find(({ cells }) => cells.includes(stuck)) as Cage;
      const rest = partition(
        random,
        size,
        cage.cells.filter((cell) => cell !== stuck),
        largestCage,
      );
      grid.cages = [...grid.cages.filter((other) => other !== cage), ...[[stuck], ...rest].map(cageOf)];
    }
    return undefined;
  });
}
