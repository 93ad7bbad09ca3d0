import { Random } from '../../../schemas/random.ts';
import { below, Copies, shuffle } from '../engine/cards.ts';
import { Game } from '../engine/game.ts';
import { EMPTY_HAND, withCard } from '../engine/hands.ts';
import type { View } from '../engine/view.ts';

/**
 * Draws whole games that the mover cannot tell from the real one, each as likely as any other.
 * Hints on the mover's cards count; what teammates chose not to do is ignored.
 */
export class Worlds {
  private readonly world: Game;
  private readonly random: Random;
  /** The cards of the mover's hand and the deck, a copy an entry. */
  private readonly unseen: number[];
  /** For each of the mover's slots, the entries of `unseen` that fit its hints. */
  private readonly fitting: number[][];
  private readonly taken: Uint8Array;

  /** The stream is seeded by the view alone. Another `draw` gives fresh worlds for the same view. */
  constructor(view: View, draw: string | number = 0) {
    const { table } = view;
    this.world = new Game(table.players);
    this.world.table.copy(table);
    for (let offset = 1; offset < table.players; offset++) {
      const seat = table.seatAfter(table.mover, offset);
      this.world.hands[seat] = view.hand(seat);
    }
    this.random = new Random(draw, table.mover, table.history, [...this.world.hands]);
    this.unseen = view.countUnseen(new Copies()).list();
    this.fitting = Array.from({ length: table.held(table.mover) }, (_, slot) =>
      this.unseen.flatMap((card, entry) => (table.knowledge(table.mover, slot) & (1 << card) ? [entry] : [])),
    );
    this.taken = new Uint8Array(this.unseen.length);
  }

  /** The same object every time: copy it to play on. */
  next(): Game {
    const { world, unseen, taken } = this;
    while (!this.tryHand());
    let size = 0;
    for (let entry = 0; entry < unseen.length; entry++) {
      if (!taken[entry]) world.deck[size++] = unseen[entry] as number;
    }
    shuffle(world.deck, size, this.random);
    return world;
  }

  /** A clash throws the whole hand away. Drawing again for one slot would favour some hands over others. */
  private tryHand(): boolean {
    const { world, fitting, taken } = this;
    taken.fill(0);
    let hand = EMPTY_HAND;
    for (let slot = 0; slot < fitting.length; slot++) {
      const entries = fitting[slot] as number[];
      const entry = entries[below(this.random, entries.length)] as number;
      if (taken[entry]) return false;
      taken[entry] = 1;
      hand = withCard(hand, slot, this.unseen[entry] as number);
    }
    world.hands[world.table.mover] = hand;
    return true;
  }
}
