import { type Profile, type Trace, traceDepth } from '../../../schemas/trace.ts';
import { Budget, unlessTooHard } from '../budget.ts';
import { Board } from './board.ts';
import type { Solved } from './compose.ts';
import { countOf, inWords } from './digits.ts';
import type { Grid, Layout } from './grid.ts';
import type { Deduction } from './record.ts';
import { conclusion, workOut } from './work-out.ts';

export const explained = (layout: Layout, step: Deduction): string =>
  `${step.because}, so ${conclusion(layout, step)}.`;

export const deductionsOf = ({ grid, solution }: Solved): Deduction[] | null =>
  unlessTooHard(() => workOut(grid, solution, new Budget()));

/** A step's states are those of the cells that it changes: "r1c2:35" has two candidates, and "r1c2=3" is filled. */
export function gridTrace(solved: Solved): Trace | null {
  const { grid } = solved;
  const steps = deductionsOf(solved);
  if (!steps) return null;
  const board = Board.of(grid);
  const candidates = ({ cell }: { cell: number }): string =>
    `${board.name(cell)}:${inWords(board.mask(cell), '')}`;
  return steps.map((step) => {
    const { fills, strikes, technique: rule } = step;
    const before = fills ? candidates(fills) : strikes.map(candidates).join(' ');
    for (const { cell, digits } of strikes) board.remove(cell, digits);
    if (fills) board.place(fills.cell, fills.digit);
    return {
      operation: fills ? 'place' : 'eliminate',
      before,
      after: fills ? `${board.name(fills.cell)}=${fills.digit}` : strikes.map(candidates).join(' '),
      refs: step.uses.map(({ place }) => place),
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
