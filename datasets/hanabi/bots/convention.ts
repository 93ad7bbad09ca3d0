import { CLUES, Copies, cardsOfClue, countCards, rankOf } from '../engine/cards.ts';
import { touchedBy } from '../engine/hands.ts';
import { HINTED, MAX_HAND, MAX_HINTS, type Table } from '../engine/table.ts';
import type { View } from '../engine/view.ts';
import { gamble, isSurely, NONE, oldestUnhinted, safestDiscard } from './habits.ts';
import { believe, focusOf, looksPlayable, promiseOf, promisesOf } from './promises.ts';

/** What a hint is worth for each card that it tells about. */
const WORTH = {
  play: 20,
  savedCopy: 18,
  /** A player with a card to play will not discard yet. */
  savedEarly: 2,
  detail: 2,
  marked: 1,
  clutter: -6,
  doublePlay: -20,
  falseBelief: -30,
  misplay: -40,
};
const LEAST_CHANCE = 0.85;
/** With this few cards to draw, a hint is a way to keep the game going. */
const ENDGAME_DECK = 3;

interface HeldCard {
  card: number;
  /** What its holder takes it to be. */
  belief: number;
  isHinted: boolean;
  willPlay: boolean;
}

/** The cards in other hands that will be played, and those that have had a hint. */
interface Claimed {
  queued: number;
  marked: number;
}

function handOf(view: View, seat: number, promises: Int32Array): HeldCard[] {
  const { table } = view;
  return view.cards(seat).map((card, slot) => {
    const knowledge = table.knowledge(seat, slot);
    const belief = believe(knowledge & table.left.one, promises[MAX_HAND * seat + slot] as number);
    const isHinted = (knowledge & HINTED) !== 0;
    return { card, belief, isHinted, willPlay: looksPlayable(table, belief, isHinted) };
  });
}

function playWorth(table: Table, card: number, queued: number): number {
  if ((table.playable & (1 << card)) === 0) return WORTH.misplay;
  return queued & (1 << card) ? WORTH.doublePlay : WORTH.play - 2 * rankOf(card);
}

function clueWorth(view: View, seat: number, hand: HeldCard[], clue: number, claimed: Claimed): number {
  const { table } = view;
  const touched = touchedBy(view.hand(seat), clue);
  if (touched === 0) return -Infinity;
  const focus = focusOf(table, seat, touched);
  const atRisk = oldestUnhinted(table, seat);
  const saveWorth = hand.some((held) => held.willPlay) ? WORTH.savedEarly : WORTH.savedCopy;
  let { queued, marked } = claimed;
  let worth = 0;
  for (const [slot, { card, belief, isHinted, willPlay }] of hand.entries()) {
    const bit = 1 << card;
    const isTouched = ((touched >> slot) & 1) === 1;
    let after = believe(belief, isTouched ? cardsOfClue(clue) : ~cardsOfClue(clue));
    if (slot === focus) after = believe(after, promiseOf(table, seat, focus, clue));
    if (belief & ~after & bit) worth += WORTH.falseBelief;
    if (!willPlay && looksPlayable(table, after, isHinted || isTouched)) {
      worth += playWorth(table, card, queued);
      queued |= bit;
    } else if (isHinted) worth += WORTH.detail * (1 - countCards(after) / countCards(belief));
    else if (isTouched && (table.useless | marked) & bit)
      worth += isSurely(after, table.useless) ? 0 : WORTH.clutter;
    else if (isTouched) worth += slot === atRisk && table.critical & bit ? saveWorth : WORTH.marked;
    if (isTouched) marked |= bit;
  }
  return worth;
}

function bestHint(view: View, promises: Int32Array): { move: number; worth: number } {
  const { table } = view;
  const seats = Array.from({ length: table.players - 1 }, (_, index) =>
    table.seatAfter(table.mover, index + 1),
  );
  const hands = seats.map((seat) => handOf(view, seat, promises));
  const claimed: Claimed = { queued: 0, marked: 0 };
  for (const { card, isHinted, willPlay } of hands.flat()) {
    if (isHinted) claimed.marked |= 1 << card;
    if (willPlay) claimed.queued |= 1 << card;
  }
  let best = { move: NONE, worth: -Infinity };
  for (const [index, seat] of seats.entries()) {
    for (let clue = 0; clue < CLUES; clue++) {
      // Nearer players come first: a later one can still be told by someone else.
      const worth = clueWorth(view, seat, hands[index] as HeldCard[], clue, claimed) - index;
      if (worth > best.worth) best = { move: table.hintMove(index + 1, clue), worth };
    }
  }
  return best;
}

/** Plays by one convention of human tables: the card that a hint is about can be played, or is a last copy. */
export function convention(view: View): number {
  const { table } = view;
  const promises = promisesOf(table);
  const unseen = view.countUnseen(new Copies());
  const possible = new Int32Array(MAX_HAND);
  for (let slot = 0; slot < table.held(table.mover); slot++) {
    const knowledge = table.knowledge(table.mover, slot);
    const belief = believe(knowledge & unseen.one, promises[MAX_HAND * table.mover + slot] as number);
    // The last life is not staked on a card being of use merely because it was touched.
    if (looksPlayable(table, belief, (knowledge & HINTED) !== 0 && table.lives > 1))
      return table.playMove(slot);
    possible[slot] = belief;
  }
  const guess = gamble(table, possible, unseen, LEAST_CHANCE);
  if (guess !== NONE) return guess;
  if (table.hints > 0) {
    const { move, worth } = bestHint(view, promises);
    const tokenPrice = table.deckSize <= ENDGAME_DECK ? WORTH.clutter : MAX_HINTS + 1 - table.hints;
    if (table.hints === MAX_HINTS || worth > tokenPrice) return move;
  }
  return safestDiscard(table, possible, unseen);
}
