import { CLUES, type Copies, cardsOfClue } from './cards.ts';
import { MAX_HAND, MAX_HINTS, type Table } from './table.ts';

/** Five players have 8 plays and discards, and 40 hints. */
export const MAX_MOVES = 48;

/** A game as the player to move sees it. Bots, prompts and the rater get nothing else, so none of them can peek. */
export class View {
  readonly #hands: Uint8Array;

  constructor(
    readonly table: Table,
    hands: Uint8Array,
  ) {
    this.#hands = hands;
  }

  /** A card of another player. */
  card(seat: number, slot: number): number {
    if (seat === this.table.mover || slot >>> 0 >= MAX_HAND)
      throw new RangeError('A player sees only the cards of the others.');
    return this.#hands[MAX_HAND * seat + slot] as number;
  }

  hand(seat: number): number[] {
    return Array.from({ length: this.table.held(seat) }, (_, slot) => this.card(seat, slot));
  }

  /** Another player's hand as a set. */
  cardSet(seat: number): number {
    let set = 0;
    for (let slot = this.table.held(seat) - 1; slot >= 0; slot--) set |= 1 << this.card(seat, slot);
    return set;
  }

  /** A bit for each slot of another player that a clue would touch. */
  touched(seat: number, clue: number): number {
    const cards = cardsOfClue(clue);
    let slots = 0;
    for (let slot = this.table.held(seat) - 1; slot >= 0; slot--)
      slots |= ((cards >> this.card(seat, slot)) & 1) << slot;
    return slots;
  }

  /** Counts the copies that lie in the mover's hand or the deck. */
  countUnseen(unseen: Copies): Copies {
    const { table } = this;
    unseen.copy(table.left);
    for (let offset = 1; offset < table.players; offset++) {
      const seat = table.seatAfter(table.mover, offset);
      for (let slot = table.held(seat) - 1; slot >= 0; slot--) unseen.remove(this.card(seat, slot));
    }
    return unseen;
  }

  /** Writes the legal moves in id order, and returns how many there are. */
  writeLegalMoves(moves: Uint8Array): number {
    const { table } = this;
    if (table.end) return 0;
    const held = table.held(table.mover);
    let count = 0;
    if (table.hints < MAX_HINTS)
      for (let slot = 0; slot < held; slot++) moves[count++] = table.discardMove(slot);
    for (let slot = 0; slot < held; slot++) moves[count++] = table.playMove(slot);
    if (table.hints === 0) return count;
    for (let firstClue = 0; firstClue < CLUES; firstClue += 5) {
      for (let offset = 1; offset < table.players; offset++) {
        const cards = this.cardSet(table.seatAfter(table.mover, offset));
        const firstMove = table.hintMove(offset, firstClue);
        for (let step = 0; step < 5; step++) {
          // Written always and kept when legal, since a branch here cannot be predicted.
          moves[count] = firstMove + step;
          count += Number((cards & cardsOfClue(firstClue + step)) !== 0);
        }
      }
    }
    return count;
  }

  legalMoves(): number[] {
    const moves = new Uint8Array(MAX_MOVES);
    return Array.from(moves.subarray(0, this.writeLegalMoves(moves)));
  }
}
