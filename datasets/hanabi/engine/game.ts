import type { Random } from '../../../schemas/random.ts';
import { FULL_DECK, shuffle } from './cards.ts';
import { cardIn, EMPTY_HAND, touchedBy, withCard, withoutSlot } from './hands.ts';
import { MAX_PLAYERS, Table } from './table.ts';
import { View } from './view.ts';

const SORTED_DECK = Uint8Array.from(FULL_DECK);

/** A whole game, hidden cards included. One object can be dealt again and again, and no move allocates. */
export class Game {
  readonly table: Table;
  /** Always the view of the player to move. */
  readonly view: View;
  /** By seat, packed as in hands.ts. */
  readonly hands = new Int32Array(MAX_PLAYERS);
  /** The next card to be drawn is at `table.deckSize - 1`. */
  readonly deck = new Uint8Array(FULL_DECK.length);

  constructor(players: number) {
    this.table = new Table(players);
    this.view = new View(this.table, this.hands);
  }

  /** Starts a game from all 50 cards in dealing order. Seat 0 gets its whole hand first. */
  deal(cards: readonly number[], firstMover = 0): this {
    this.deck.set(cards.toReversed());
    return this.start(firstMover);
  }

  dealShuffled(random: Random, firstMover = 0): this {
    this.deck.set(SORTED_DECK);
    shuffle(this.deck, this.deck.length, random);
    return this.start(firstMover);
  }

  copy(other: Game): this {
    this.table.copy(other.table);
    this.hands.set(other.hands);
    this.deck.set(other.deck);
    return this;
  }

  /** Makes a move, which must be one of `view.legalMoves()`. */
  move(move: number): void {
    const { table, hands } = this;
    if (table.isHint(move)) {
      const seat = table.seatAfter(table.mover, table.offsetOf(move));
      table.apply(move, touchedBy(hands[seat] as number, table.clueOf(move)));
      return;
    }
    const hand = hands[table.mover] as number;
    const slot = table.slotOf(move);
    const rest = withoutSlot(hand, slot);
    hands[table.mover] =
      table.deckSize > 0 ? withCard(rest, table.handSize - 1, this.deck[table.deckSize - 1] as number) : rest;
    table.apply(move, cardIn(hand, slot));
  }

  private start(firstMover: number): this {
    const { table, deck } = this;
    table.reset(firstMover);
    let top = deck.length;
    for (let seat = 0; seat < table.players; seat++) {
      let hand = EMPTY_HAND;
      for (let slot = 0; slot < table.handSize; slot++) hand = withCard(hand, slot, deck[--top] as number);
      this.hands[seat] = hand;
    }
    return this;
  }
}
