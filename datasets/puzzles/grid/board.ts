import { Budget } from '../budget.ts';
import { bitOf } from './digits.ts';
import type { Cage, Grid, Layout, Sign, Unit } from './grid.ts';

/** From the simplest up. The solver always uses the first that makes progress. */
export const TECHNIQUES = [
  'naked single',
  'sign',
  'cage',
  'hidden single',
  'locked candidates',
  'pair',
  'triple',
  'fish',
  'xy-wing',
  'trial',
  'search',
  'choice',
] as const;
export type Technique = (typeof TECHNIQUES)[number];

/** Some digits of a cell, as a mask. */
export interface Mark {
  cell: number;
  digits: number;
}

export interface Reason {
  technique: Technique;
  because: string;
  /** The candidates whose absence it rests on. */
  needs: Mark[];
}

/** Is told of each deduction just before the board changes. */
export interface Witness {
  placing(cell: number, digit: number, reason: Reason): void;
  striking(marks: Mark[], reason: Reason): void;
}

export const marksOf = (cells: number[], digits: number): Mark[] => cells.map((cell) => ({ cell, digits }));

/** A grid in the course of being solved. */
export class Board {
  /** Cells that are down to one candidate, and wait to be filled. */
  singles: number[] = [];
  /** The first contradiction: a cell with no candidate, or a digit with no place. */
  fault: { cell: number } | { unit: Unit; digit: number } | undefined = undefined;
  witness: Witness | undefined = undefined;

  private constructor(
    readonly layout: Layout,
    public signs: Sign[],
    readonly cages: Cage[],
    readonly budget: Budget,
    /** The candidates of each cell. A filled cell keeps its own digit. */
    readonly masks: number[],
    readonly digits: number[],
    /** For each cage, the sum of its masks when it was last narrowed. Masks only shrink, so a change shows. */
    readonly cageSums: number[],
    public blanks: number,
  ) {}

  static of({ layout, givens, signs, cages }: Grid, budget = Budget.ENDLESS): Board {
    const masks = givens.map(() => layout.all);
    const digits = givens.map(() => 0);
    const cageSums = cages.map(() => 0);
    const board = new Board(layout, signs, cages, budget, masks, digits, cageSums, givens.length);
    for (let cell = 0; cell < givens.length; cell++)
      if (givens[cell]) board.place(cell, givens[cell] as number);
    return board;
  }

  copy(): Board {
    const { layout, signs, cages, budget, masks, digits, cageSums, blanks } = this;
    const board = new Board(
      layout,
      signs,
      cages,
      budget,
      masks.slice(),
      digits.slice(),
      cageSums.slice(),
      blanks,
    );
    board.singles = this.singles.slice();
    board.fault = this.fault;
    return board;
  }

  get isSolved(): boolean {
    return this.blanks === 0 && !this.fault;
  }

  mask(cell: number): number {
    return this.masks[cell] as number;
  }

  /** The candidates of a blank cell, and none for a filled one. */
  open(cell: number): number {
    return this.digits[cell] === 0 ? this.mask(cell) : 0;
  }

  name(cell: number): string {
    return this.layout.names[cell] as string;
  }

  place(cell: number, digit: number): void {
    const { masks } = this;
    const bit = bitOf(digit);
    if (!(this.mask(cell) & bit)) this.fault ??= { cell };
    if (this.digits[cell] === 0) this.blanks--;
    this.digits[cell] = digit;
    masks[cell] = bit;
    const peers = this.layout.peers[cell] as number[];
    for (let index = 0; index < peers.length; index++) {
      const peer = peers[index] as number;
      if ((masks[peer] as number) & bit) this.remove(peer, bit);
    }
  }

  /** Removes those of the marks that are still candidates, and says whether there were any. */
  strike(marks: Mark[], reason: () => Reason): boolean {
    const struck: Mark[] = [];
    for (const { cell, digits } of marks)
      if (this.mask(cell) & digits) struck.push({ cell, digits: this.mask(cell) & digits });
    if (struck.length === 0) return false;
    this.witness?.striking(struck, reason());
    for (const { cell, digits } of struck) this.remove(cell, digits);
    return true;
  }

  remove(cell: number, digits: number): void {
    const left = this.mask(cell) & ~digits;
    this.masks[cell] = left;
    if (left === 0) this.fault ??= { cell };
    else if ((left & (left - 1)) === 0) this.singles.push(cell);
  }
}
