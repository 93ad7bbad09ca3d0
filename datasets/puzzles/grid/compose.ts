import type { Random } from '../../../schemas/random.ts';
import { Board, TECHNIQUES, type Technique } from './board.ts';
import { highest, lowest } from './digits.ts';
import { emptyGrid, type Grid, type Layout, type Sign } from './grid.ts';
import { deduce, solutions } from './solver.ts';

/** A sign, or the cell of a given. */
export type Clue = Sign | number;

export interface Grade {
  /** The techniques up to this one solve it, and so prove that it has one solution. */
  hardest: Technique;
  /** Those up to this one do not. */
  beyond?: Technique;
}

export interface Solved {
  grid: Grid;
  solution: number[];
}

export const randomSquare = (layout: Layout, random: Random): number[] =>
  solutions(Board.of(emptyGrid(layout)), 1, random)[0] as number[];

/** Makes puzzles for one filled square out of a choice of clues. */
export class Composer {
  constructor(
    private readonly layout: Layout,
    private readonly solution: number[],
    private readonly grade: Grade,
  ) {}

  grid(clues: Clue[]): Grid {
    const grid = emptyGrid(this.layout);
    for (const clue of clues) {
      if (typeof clue === 'number') grid.givens[clue] = this.solution[clue] as number;
      else grid.signs.push(clue);
    }
    return grid;
  }

  /**
   * Takes the first `start` offers, then one more whenever the solver is stuck, passing over any that would let
   * simpler techniques finish. Both solvers go on from where they stopped, so this costs about two solves.
   */
  gather(offers: Clue[], start: number): Clue[] | undefined {
    const { beyond } = this.grade;
    const clues = offers.slice(0, start);
    let weak = Board.of(this.grid(clues));
    if (beyond && deduce(weak, beyond)) return undefined;
    const strong = weak.copy();
    if (this.settles(strong)) return clues;
    for (const clue of offers.slice(start)) {
      if (follows(strong, clue)) continue;
      if (beyond) {
        const next = this.told(weak.copy(), clue);
        if (deduce(next, beyond)) continue;
        weak = next;
      }
      clues.push(clue);
      if (this.settles(this.told(strong, clue))) return clues;
    }
    return undefined;
  }

  /** Drops clues that singles and signs win back from the others, until only `fewest` are left. */
  thin(clues: Clue[], fewest: number): Clue[] {
    const { hardest } = this.grade;
    const plain =
      TECHNIQUES.indexOf(hardest) < TECHNIQUES.indexOf('hidden single') ? hardest : 'hidden single';
    let kept = clues;
    for (const clue of clues) {
      if (kept.length <= fewest) break;
      const others = kept.filter((other) => other !== clue);
      const board = Board.of(this.grid(others));
      deduce(board, plain);
      if (follows(board, clue)) kept = others;
    }
    return kept;
  }

  private settles(board: Board): boolean {
    const { hardest } = this.grade;
    return hardest === 'trial'
      ? deduce(board, 'hidden single') || solutions(board, 2).length === 1
      : deduce(board, hardest);
  }

  private told(board: Board, clue: Clue): Board {
    if (typeof clue === 'number') board.place(clue, this.solution[clue] as number);
    else board.signs = [...board.signs, clue];
    return board;
  }
}

function follows(board: Board, clue: Clue): boolean {
  if (typeof clue === 'number') return board.digits[clue] !== 0;
  return highest(board.mask(clue.less)) <= lowest(board.mask(clue.more));
}
