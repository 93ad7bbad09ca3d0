import type { Board, Mark, Reason, Technique, Witness } from './board.ts';
import { bitOf, lowest, MAX_SIZE } from './digits.ts';

/** One step of a solution: it fills a cell, or strikes candidates. */
export interface Deduction {
  technique: Technique;
  because: string;
  fills: { cell: number; digit: number } | undefined;
  strikes: Mark[];
  /** The earlier steps that it rests on. */
  uses: Deduction[];
  /** Its place among the steps that are kept, from 0, and until then -1. */
  place: number;
}

/** Writes down what a board deduces, and which step took away each candidate. */
export class Recorder implements Witness {
  readonly steps: Deduction[] = [];
  private readonly causes: (Deduction | undefined)[];

  /** A recorder with an `outer` one follows a supposition on a copy of its board. */
  constructor(
    private readonly board: Board,
    private readonly outer?: Recorder,
  ) {
    this.causes = outer?.causes.slice() ?? new Array(board.masks.length * MAX_SIZE).fill(undefined);
    board.witness = this;
  }

  causesOf(marks: Mark[]): Deduction[] {
    const found: Deduction[] = [];
    for (const { cell, digits } of marks) {
      for (let mask = digits; mask; mask &= mask - 1) {
        const cause = this.causes[cell * MAX_SIZE + lowest(mask) - 1];
        if (cause && !found.includes(cause)) found.push(cause);
      }
    }
    return found;
  }

  placing(cell: number, digit: number, reason: Reason): void {
    const step = this.add(reason, { cell, digit }, []);
    this.blame(step, cell, this.board.layout.all & ~bitOf(digit));
    for (const peer of this.board.layout.peers[cell] as number[]) this.blame(step, peer, bitOf(digit));
  }

  striking(marks: Mark[], reason: Reason): void {
    const step = this.add(reason, undefined, marks);
    for (const { cell, digits } of marks) this.blame(step, cell, digits);
  }

  private add({ technique, because, needs }: Reason, fills: Deduction['fills'], strikes: Mark[]): Deduction {
    const step = { technique, because, fills, strikes, uses: this.causesOf(needs), place: -1 };
    this.steps.push(step);
    return step;
  }

  private blame(step: Deduction, cell: number, digits: number): void {
    for (let mask = digits; mask; mask &= mask - 1) {
      const at = cell * MAX_SIZE + lowest(mask) - 1;
      const earlier = this.causes[at];
      // A filled cell is a plainer reason than a pattern, which may then not be needed at all.
      const isPlainer = earlier && !earlier.fills && step.fills && !this.outer;
      if (isPlainer || this.board.mask(cell) & mask & -mask) this.causes[at] = step;
    }
  }
}

/** Of the steps, in order: the goals and all that they rest on. */
export function neededFor(goals: Deduction[], steps: Deduction[]): Deduction[] {
  const needed = new Set(goals);
  for (const step of needed) for (const used of step.uses) needed.add(used);
  return steps.filter((step) => needed.has(step));
}
