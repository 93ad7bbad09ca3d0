import { ANY_CARD, isRankClue } from '../engine/cards.ts';
import { HINTED, MAX_HAND, PLACES, Table } from '../engine/table.ts';
import { isSurely, NONE, oldestUnhinted } from './habits.ts';

// What hints mean to the convention bot.

/**
 * The slot that a hint is about: the oldest unhinted card if it is touched, else the newest card that is touched
 * for the first time. A hint that touches no new card means only what it says.
 */
export function focusOf(table: Table, seat: number, touched: number): number {
  const chop = oldestUnhinted(table, seat);
  if (chop === NONE || (touched >> chop) & 1) return chop;
  for (let slot = table.held(seat) - 1; slot > chop; slot--) {
    if ((touched >> slot) & 1 && (table.knowledge(seat, slot) & HINTED) === 0) return slot;
  }
  return NONE;
}

/** The focus is playable. A rank hint on the oldest unhinted card may also mark a last copy. */
export function promiseOf(table: Table, seat: number, focus: number, clue: number): number {
  const maySave = isRankClue(clue) && focus === oldestUnhinted(table, seat);
  return table.playable | (maySave ? table.critical : 0);
}

/** What the hints so far promised about each place. It is worked out anew, so the bot can join any game. */
export function promisesOf({ players, history, mover }: Table): Int32Array {
  const promises = new Int32Array(PLACES).fill(ANY_CARD);
  const past = new Table(players);
  past.reset(history[0]?.seat ?? mover);
  for (const { seat, move, shown } of history) {
    if (past.isHint(move)) {
      const target = past.seatAfter(seat, past.offsetOf(move));
      const focus = focusOf(past, target, shown);
      if (focus !== NONE)
        promises[MAX_HAND * target + focus] = promiseOf(past, target, focus, past.clueOf(move));
    } else {
      const place = MAX_HAND * seat + past.slotOf(move);
      const last = MAX_HAND * seat + past.held(seat) - 1;
      promises.copyWithin(place, place + 1, last + 1)[last] = ANY_CARD;
    }
    past.apply(move, shown);
  }
  return promises;
}

/** A promise that cannot be true is dropped: the hint came from a player with other habits. */
export const believe = (possible: number, promise: number): number => possible & promise || possible;

/** Whether the holder will play a card: hinted cards are taken to be of use unless they cannot be. */
export const looksPlayable = (table: Table, belief: number, isHinted: boolean): boolean =>
  isSurely(isHinted ? believe(belief, ~table.useless) : belief, table.playable);
