import { cardsOfClue, colourOf, rankClue } from './cards.ts';

// A hand is one number, with five bits for each of five slots. Slot 0 holds the oldest card.

/** Fills the slots that hold no card. No set of cards has its bit, and no clue touches it. */
const NO_CARD = 31;
export const EMPTY_HAND = 2 ** 25 - 1;

export const cardIn = (hand: number, slot: number): number => (hand >> (5 * slot)) & 31;

export const withCard = (hand: number, slot: number, card: number): number =>
  (hand & ~(31 << (5 * slot))) | (card << (5 * slot));

/** The later cards move down. */
export function withoutSlot(hand: number, slot: number): number {
  const earlier = (1 << (5 * slot)) - 1;
  return (hand & earlier) | ((hand >> 5) & ~earlier) | (NO_CARD << 20);
}

const CLUES_OF_CARD = Int32Array.from({ length: 32 }, (_, card) =>
  card < 25 ? (1 << colourOf(card)) | (1 << rankClue(card)) : 0,
);
const cluesAt = (hand: number, slot: number): number => CLUES_OF_CARD[cardIn(hand, slot)] as number;

/** A bit for each clue that would touch a card. */
export const cluesOf = (hand: number): number =>
  cluesAt(hand, 0) | cluesAt(hand, 1) | cluesAt(hand, 2) | cluesAt(hand, 3) | cluesAt(hand, 4);

/** A bit for each slot that a clue would touch. */
export function touchedBy(hand: number, clue: number): number {
  const cards = cardsOfClue(clue);
  let slots = 0;
  for (let slot = 0; slot < 5; slot++) slots |= ((cards >> cardIn(hand, slot)) & 1) << slot;
  return slots;
}
