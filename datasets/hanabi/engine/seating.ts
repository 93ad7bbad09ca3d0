import { isRankClue } from './cards.ts';

/**
 * What follows from the number of players alone. Move ids are those of DeepMind's Hanabi Learning Environment:
 * discards, plays, colour hints, then rank hints.
 */
export class Seating {
  readonly handSize: number = 0;
  readonly players: number = 0;

  constructor(players: number) {
    this.players = players;
    this.handSize = players < 4 ? 5 : 4;
  }

  /** The seat that comes `offset` turns after another. */
  seatAfter(seat: number, offset: number): number {
    return seat + offset < this.players ? seat + offset : seat + offset - this.players;
  }

  discardMove(slot: number): number {
    return slot;
  }

  playMove(slot: number): number {
    return this.handSize + slot;
  }

  /** `offset` counts seats from the mover, from 1. */
  hintMove(offset: number, clue: number): number {
    const ranksOnly = isRankClue(clue) ? 5 * (this.players - 2) : 0;
    return 2 * this.handSize + 5 * (offset - 1) + clue + ranksOnly;
  }

  isHint(move: number): boolean {
    return move >= 2 * this.handSize;
  }

  isPlay(move: number): boolean {
    return move >= this.handSize && !this.isHint(move);
  }

  slotOf(move: number): number {
    return move < this.handSize ? move : move - this.handSize;
  }

  offsetOf(hint: number): number {
    const row = ((hint - 2 * this.handSize) / 5) | 0;
    return row < this.players - 1 ? row + 1 : row + 2 - this.players;
  }

  clueOf(hint: number): number {
    const index = hint - 2 * this.handSize;
    return (index % 5) + (index < 5 * (this.players - 1) ? 0 : 5);
  }
}
