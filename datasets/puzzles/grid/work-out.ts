import type { Budget } from '../budget.ts';
import { listed } from '../words.ts';
import { Board, marksOf } from './board.ts';
import { bitOf, countOf, digitsIn, inWords } from './digits.ts';
import type { Grid, Layout } from './grid.ts';
import { type Deduction, neededFor, Recorder } from './record.ts';
import { deduce, solutions, tightestCell } from './solver.ts';

/** What a step concludes: "r1c2 = 3", or "r1c2 and r1c3 are not 4 or 5". */
export function conclusion({ names }: Layout, { fills, strikes }: Deduction): string {
  if (fills) return `${names[fills.cell]} = ${fills.digit}`;
  const parts: string[] = [];
  for (const [index, { digits }] of strikes.entries()) {
    if (strikes.findIndex((mark) => mark.digits === digits) < index) continue;
    const cells = strikes.filter((mark) => mark.digits === digits).map(({ cell }) => names[cell] as string);
    parts.push(`${listed(cells)} ${cells.length > 1 ? 'are' : 'is'} not ${inWords(digits, 'or')}`);
  }
  return parts.join('; ');
}

function suppose(board: Board, cell: number, digit: number, outer?: Recorder): Board {
  const trial = board.copy();
  if (outer) new Recorder(trial, outer).placing(cell, digit, { technique: 'trial', because: '', needs: [] });
  trial.place(cell, digit);
  deduce(trial, 'hidden single');
  return trial;
}

/** The wrong candidate that soonest leads to a contradiction, among the cells with the fewest that have one. */
function quickestTrial(board: Board, solution: number[]): [cell: number, digit: number] | undefined {
  let best: [number, number] | undefined;
  let mostLeft = -1;
  for (let count = 2; count <= board.layout.size && !best; count++) {
    for (let cell = 0; cell < solution.length; cell++) {
      if (countOf(board.open(cell)) !== count) continue;
      for (const digit of digitsIn(board.mask(cell) & ~bitOf(solution[cell] as number))) {
        const { fault, blanks } = suppose(board, cell, digit);
        if (fault && blanks > mostLeft) [best, mostLeft] = [[cell, digit], blanks];
      }
    }
  }
  return best;
}

function refute(board: Board, recorder: Recorder, cell: number, digit: number): void {
  const { layout } = board;
  const trial = suppose(board, cell, digit, recorder);
  const inner = trial.witness as Recorder;
  const fault = trial.fault as NonNullable<Board['fault']>;
  const [marks, ending] =
    'cell' in fault
      ? [marksOf([fault.cell], layout.all), `${board.name(fault.cell)} would have no candidate`]
      : [
          marksOf(fault.unit.cells, bitOf(fault.digit)),
          `${fault.unit.name} would have no place for ${fault.digit}`,
        ];
  const last = inner.causesOf(marks);
  const chain = neededFor(last, inner.steps);
  const links = chain
    .filter((step) => step !== inner.steps[0])
    .map((step) => `${conclusion(layout, step)} (${step.technique}), `);
  const because = `If ${board.name(cell)} were ${digit}, then ${links.join('')}${links.length > 0 ? 'and ' : ''}${ending}. That is a contradiction`;
  board.strike([{ cell, digits: bitOf(digit) }], () => ({ technique: 'trial', because, needs: [] }));
  const used = new Set([...last, ...chain.flatMap(({ uses }) => uses)]);
  (recorder.steps.at(-1) as Deduction).uses = recorder.steps.filter((step) => used.has(step));
}

/** For grids that no single supposition settles, which only loaded ones are. */
function searchOrChoose(board: Board, solution: number[]): void {
  const cell = tightestCell(board);
  const [name, digit] = [board.name(cell), solution[cell] as number];
  const others = board.mask(cell) & ~bitOf(digit);
  const rival = digitsIn(others).find((other) => solutions(suppose(board, cell, other), 1).length > 0);
  board.witness?.placing(cell, digit, {
    technique: rival ? 'choice' : 'search',
    because: rival
      ? `There are solutions with ${digit} and with ${rival} in ${name}, and either will do`
      : `A full search finds no way to finish the grid with ${inWords(others, 'or')} in ${name}`,
    needs: [{ cell, digits: board.layout.all & ~board.mask(cell) }],
  });
  board.place(cell, digit);
}

/** The steps from the givens to a solution, simplest first, without those that nothing rests on. */
export function workOut(grid: Grid, solution: number[], budget?: Budget): Deduction[] {
  const board = Board.of(grid, budget);
  const recorder = new Recorder(board);
  while (!deduce(board, 'xy-wing')) {
    if (board.fault) throw new Error('The stored solution does not fit the puzzle.');
    const trial = quickestTrial(board, solution);
    if (trial) refute(board, recorder, ...trial);
    else searchOrChoose(board, solution);
  }
  const fills = recorder.steps.filter((step) => step.fills);
  const kept = fills.length === recorder.steps.length ? fills : neededFor(fills, recorder.steps);
  for (let place = 0; place < kept.length; place++) (kept[place] as Deduction).place = place;
  return kept;
}
