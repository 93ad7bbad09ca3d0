import { CLUES, Copies, cardsOfClue, colourOf, countCards, rankClue, rankOf } from '../engine/cards.ts';
import { cardIn, cluesOf } from '../engine/hands.ts';
import { MAX_HAND, MAX_HINTS } from '../engine/table.ts';
import type { View } from '../engine/view.ts';
import { gamble, isSurely, NONE, oldestUnhinted, safestDiscard } from './habits.ts';

/** What a hint is worth for each card that it tells about. A card of a higher rank is worth a little less. */
const WORTH = { surePlay: 20, nearerPlay: 15, savedCopy: 14, lastCopy: 2, other: 1, clutter: -2 };
const LEAST_CHANCE = 0.7;

// Rollouts spend their time here, so the working space is made once.
const unseen = new Copies();
const possible = new Int32Array(MAX_HAND);

/** The playable cards that another player holds and knows to be playable. */
function queuedCards(view: View): number {
  const { table } = view;
  let queued = 0;
  for (let offset = 1; offset < table.players; offset++) {
    const seat = table.seatAfter(table.mover, offset);
    const hand = view.hand(seat);
    for (let slot = table.held(seat) - 1; slot >= 0; slot--) {
      if (isSurely(table.knowledge(seat, slot) & table.left.one, table.playable))
        queued |= 1 << cardIn(hand, slot);
    }
  }
  return queued;
}

/** How far a clue takes a player towards playing the `wanted` cards. */
function clueWorth(view: View, seat: number, clue: number, wanted: number): number {
  const { table } = view;
  const hand = view.hand(seat);
  const named = cardsOfClue(clue);
  let worth = 0;
  let counted = 0;
  for (let slot = table.held(seat) - 1; slot >= 0; slot--) {
    const card = cardIn(hand, slot);
    const bit = 1 << card;
    const before = table.knowledge(seat, slot) & table.left.one;
    const after = before & (named & bit ? named : ~named);
    if (after === before) continue;
    if (wanted & bit & ~counted) {
      if (isSurely(after, table.playable)) worth += WORTH.surePlay - rankOf(card);
      else if (named & bit) worth += WORTH.nearerPlay - rankOf(card);
      counted |= bit;
    } else if (named & bit) {
      if (table.useless & bit && !isSurely(after, table.useless)) worth += WORTH.clutter;
      else worth += table.critical & bit ? WORTH.lastCopy : WORTH.other;
    }
  }
  return worth;
}

/** The best hint about a playable card, or about a last copy that is next to be discarded. */
function usefulHint(view: View): number {
  const { table } = view;
  const wanted = table.playable & ~queuedCards(view);
  let best = NONE;
  let bestWorth = 0;
  for (let offset = 1; offset < table.players; offset++) {
    const seat = table.seatAfter(table.mover, offset);
    const hand = view.hand(seat);
    const chop = oldestUnhinted(table, seat);
    for (let slot = table.held(seat) - 1; slot >= 0; slot--) {
      const card = cardIn(hand, slot);
      const isAtRisk = slot === chop && (table.critical & (1 << card)) !== 0;
      if (!isAtRisk && (wanted & (1 << card)) === 0) continue;
      const bonus = isAtRisk ? WORTH.savedCopy - rankOf(card) : 0;
      const byRank = clueWorth(view, seat, rankClue(card), wanted);
      const byColour = clueWorth(view, seat, colourOf(card), wanted);
      const worth = Math.max(byRank, byColour) + bonus;
      if (worth <= bestWorth) continue;
      best = table.hintMove(offset, byRank >= byColour ? rankClue(card) : colourOf(card));
      bestWorth = worth;
    }
  }
  return best;
}

/** The hint that rules out the most about cards that can still be played. */
function mostTellingHint(view: View): number {
  const { table } = view;
  let best = NONE;
  let most = -1;
  for (let offset = 1; offset < table.players; offset++) {
    const seat = table.seatAfter(table.mover, offset);
    const hand = view.hand(seat);
    const clues = cluesOf(hand);
    for (let clue = 0; clue < CLUES; clue++) {
      if (((clues >> clue) & 1) === 0) continue;
      const named = cardsOfClue(clue);
      let ruledOut = 0;
      for (let slot = 0; slot < table.held(seat); slot++) {
        if (named & ~table.useless & (1 << cardIn(hand, slot)))
          ruledOut += countCards(table.knowledge(seat, slot) & table.left.one & ~named);
      }
      if (ruledOut <= most) continue;
      best = table.hintMove(offset, clue);
      most = ruledOut;
    }
  }
  return best;
}

/** Takes a hint to mean only what it says, so a reader who knows the rules can follow it. */
export function literal(view: View): number {
  const { table } = view;
  view.countUnseen(unseen);
  for (let slot = 0; slot < table.held(table.mover); slot++) {
    const cards = table.knowledge(table.mover, slot) & unseen.one;
    if (isSurely(cards, table.playable)) return table.playMove(slot);
    possible[slot] = cards;
  }
  const guess = gamble(table, possible, unseen, LEAST_CHANCE);
  if (guess !== NONE) return guess;
  const hint = table.hints > 0 ? usefulHint(view) : NONE;
  if (hint !== NONE) return hint;
  return table.hints === MAX_HINTS ? mostTellingHint(view) : safestDiscard(table, possible, unseen);
}
