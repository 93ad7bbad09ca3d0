import { builtInTask } from '../../dist/datasets/index.js';
import { Random } from '../../dist/schemas/random.js';
import { writtenReply } from '../../dist/schemas/reasoning.js';
import { range } from './puzzle-solvers.ts';

export const GRIDS = ['sudoku', 'kenken', 'futoshiki'];
export const PUZZLES = [...GRIDS, 'countdown', 'knights-knaves'];
export const LEVELS = [1, 2, 3, 4, 5, 6, 7];

/** The tasks themselves, for tests that make thousands of small calls. */
export const TASKS = Object.fromEntries(
  await Promise.all(PUZZLES.map(async (name) => [name, await builtInTask(name)])),
);

const DEFAULTS = { size: 9, useAll: true };

export const made = (task: string, level: number, count: number, options = {}) =>
  range(count).map((index) =>
    TASKS[task].generate(new Random(task, level, index), level, { ...DEFAULTS, ...options }),
  );

export const loaded = (task: string, row: object, options = {}) =>
  TASKS[task].source.read(row, { ...DEFAULTS, ...options });

export const scored = (task: string, data: object, reply: string) =>
  TASKS[task].score(data, writtenReply(reply));

export const rowsOf = (cells: string) =>
  cells.match(new RegExp(`.{${Math.sqrt(cells.length)}}`, 'g')).map((row) => [...row]);
export const gridText = (cells: string, between = ' ') =>
  rowsOf(cells)
    .map((row) => row.join(between))
    .join('\n');
