import type { Copies } from './cards.ts';
import { cardIn, cluesOf } from './hands.ts';
import { MAX_HINTS, type Table } from './table.ts';

/** Five players have 8 plays and discards, and 40 hints. */
export const MAX_MOVES = 48;

/** Adds `firstId + i` to a list of `count` moves for each bit i, and returns the new count. */
function writeIds(moves: Uint8Array, count: number, bits: number, firstId: number): number {
  let end = count;
  for (let rest = bits; rest !== 0; rest &= rest - 1) moves[end++] = firstId + 31 - Math.clz32(rest & -rest);
  return end;
}

/** A game as the player to move sees it. Bots, prompts and the rater get nothing else, so none of them can peek. */
export class View {
  readonly #hands: Int32Array;

  constructor(
    readonly table: Table,
    hands: Int32Array,
  ) {
    this.#hands = hands;
  }

  /** Another player's hand, packed as in hands.ts. It is the only way to a card. */
  hand(seat: number): number {
    if (seat === this.table.mover) throw new RangeError('A player sees only the cards of the others.');
    return this.#hands[seat] as number;
  }

  cards(seat: number): number[] {
    return Array.from({ length: this.table.held(seat) }, (_, slot) => cardIn(this.hand(seat), slot));
  }

  /** Counts the copies that lie in the mover's hand or the deck. */
  countUnseen(unseen: Copies): Copies {
    const { table } = this;
    unseen.copy(table.left);
    for (let offset = 1; offset < table.players; offset++) {
      const seat = table.seatAfter(table.mover, offset);
      const hand = this.hand(seat);
      for (let slot = table.held(seat) - 1; slot >= 0; slot--) unseen.remove(cardIn(hand, slot));
    }
    return unseen;
  }

  /** Writes the legal moves in id order, and returns how many there are. */
  writeLegalMoves(moves: Uint8Array): number {
    const { table } = this;
    if (table.end) return 0;
    const slots = (1 << table.held(table.mover)) - 1;
    const discards = table.hints < MAX_HINTS ? slots : 0;
    const count = writeIds(moves, 0, discards | (slots << table.playMove(0)), 0);
    if (table.hints === 0) return count;
    let colours = 0;
    let ranks = 0;
    for (let offset = table.players - 1; offset > 0; offset--) {
      const clues = cluesOf(this.hand(table.seatAfter(table.mover, offset)));
      colours = (colours << 5) | (clues & 31);
      ranks = (ranks << 5) | (clues >> 5);
    }
    return writeIds(
      moves,
      writeIds(moves, count, colours, table.hintMove(1, 0)),
      ranks,
      table.hintMove(1, 5),
    );
  }

  legalMoves(): number[] {
    const moves = new Uint8Array(MAX_MOVES);
    return Array.from(moves.subarray(0, this.writeLegalMoves(moves)));
  }
}
