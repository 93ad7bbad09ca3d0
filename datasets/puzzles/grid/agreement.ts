import { Budget, unlessTooHard } from '../budget.ts';
import { Board, type Mark } from './board.ts';
import type { Solved } from './compose.ts';
import { bitOf } from './digits.ts';
import type { Grid } from './grid.ts';
import { solutions } from './solver.ts';

/** Follows a solver to whichever solution it is heading for, since a loaded puzzle may have several. */
export class Agreement {
  solution: number[];
  private readonly grid: Grid;
  private readonly budget = new Budget();
  private isOnly: boolean | undefined;

  constructor({ grid, solution }: Solved) {
    this.grid = grid;
    this.solution = solution;
  }

  /** Whether some solution has each cell's digit among its marks. `solution` is then one. Null if that is too hard to tell. */
  allows(marks: Mark[]): boolean | null {
    if (marks.every(({ cell, digits }) => digits & bitOf(this.solution[cell] as number))) return true;
    return unlessTooHard(() => {
      const board = Board.of(this.grid, this.budget);
      this.isOnly ??= solutions(board, 2).length === 1;
      if (this.isOnly) return false;
      for (const { cell, digits } of marks) board.remove(cell, ~digits);
      const [found] = solutions(board, 1);
      this.solution = found ?? this.solution;
      return found !== undefined;
    });
  }
}
