import { type Profile, type Trace, traceDepth } from '../../../schemas/trace.ts';
import { Budget, unlessTooHard } from '../budget.ts';
import { Board } from './board.ts';
import type { Solved } from './compose.ts';
import { countOf, digitsIn } from './digits.ts';
import type { Grid, Layout } from './grid.ts';
import type { Deduction } from './record.ts';
import { compact } from './rows.ts';
import { conclusion, workOut } from './work-out.ts';

export const explained = (layout: Layout, step: Deduction): string =>
  `${step.because}, so ${conclusion(layout, step)}.`;

export const deductionsOf = ({ grid, solution }: Solved): Deduction[] | null =>
  unlessTooHard(() => workOut(grid, solution, new Budget()));

/** A step that fills a cell shows the grid before and after. One that strikes candidates shows those of its cells. */
export function gridTrace(solved: Solved): Trace | null {
  const { grid } = solved;
  const steps = deductionsOf(solved);
  if (!steps) return null;
  const places = new Map(steps.map((step, index) => [step, index]));
  const board = Board.of(grid);
  let state = compact(grid.givens);
  return steps.map((step) => {
    const { fills, strikes, technique: rule } = step;
    const candidates = (): string =>
      strikes.map(({ cell }) => `${board.name(cell)}:${digitsIn(board.mask(cell)).join('')}`).join(' ');
    const before = fills ? state : candidates();
    for (const { cell, digits } of strikes) board.remove(cell, digits);
    if (fills) {
      board.place(fills.cell, fills.digit);
      state = state.slice(0, fills.cell) + fills.digit + state.slice(fills.cell + 1);
    }
    return {
      operation: fills ? 'place' : 'eliminate',
      before,
      after: fills ? state : candidates(),
      refs: step.uses.map((used) => places.get(used) as number).sort((a, b) => a - b),
      value: fills ? String(fills.digit) : null,
      rule,
      explanation: explained(grid.layout, step),
    };
  });
}

export function gridProfile(grid: Grid, trace: Trace | null): Profile | null {
  if (!trace) return null;
  const board = Board.of(grid);
  const { size } = grid.layout;
  const candidates = grid.givens.reduce((sum, _, cell) => sum + countOf(board.open(cell)), 0) / board.blanks;
  return {
    logic_depth: traceDepth(trace),
    branching_factor: candidates,
    constraint_density: 1 - candidates / size,
    operation_count: trace.length,
    variable_count: board.blanks,
    domain_size: size,
  };
}
