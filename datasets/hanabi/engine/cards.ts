import type { Random } from '../../../schemas/random.ts';

// A card is 5 x colour + rank, both from 0. A set of cards is a mask with one bit for each of the 25.

export const COLOURS = 'RYGWB';
export const RANKS = '12345';
export const ANY_CARD = 2 ** 25 - 1;
export const ONES = 0b00001_00001_00001_00001_00001;
export const FIVES = ONES << 4;

export const colourOf = (card: number): number => (card / 5) | 0;
export const rankOf = (card: number): number => card % 5;
export const cardName = (card: number): string => `${COLOURS[colourOf(card)]}${RANKS[rankOf(card)]}`;

// A clue is what a hint names: 0 to 4 are the colours, and 5 to 9 the ranks.

export const CLUES = 10;
export const isRankClue = (clue: number): boolean => clue >= 5;
export const rankClue = (card: number): number => 5 + rankOf(card);
const CARDS_OF_CLUE = Int32Array.from({ length: CLUES }, (_, clue) =>
  isRankClue(clue) ? ONES << (clue - 5) : 31 << (5 * clue),
);
export const cardsOfClue = (clue: number): number => CARDS_OF_CLUE[clue] as number;

export function countCards(set: number): number {
  const pairs = set - ((set >> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >> 4)) & 0x0f0f0f0f, 0x01010101) >> 24;
}

/** How many copies there are of each card, as three sets: those with at least one, two and three. */
export class Copies {
  one = ANY_CARD;
  two = ANY_CARD & ~FIVES;
  three = ONES;

  copy(other: Copies): void {
    this.one = other.one;
    this.two = other.two;
    this.three = other.three;
  }

  remove(card: number): void {
    const others = ~(1 << card);
    this.one &= others | this.two;
    this.two &= others | this.three;
    this.three &= others;
  }

  count(set: number): number {
    return countCards(set & this.one) + countCards(set & this.two) + countCards(set & this.three);
  }

  list(): number[] {
    return Array.from({ length: 25 }, (_, card) => Array<number>(this.count(1 << card)).fill(card)).flat();
  }
}

export const FULL_DECK: readonly number[] = new Copies().list();

/** A whole number under `limit`. One draw is enough for limits this small, and rollouts make many. */
export const below = (random: Random, limit: number): number => ((random.bits() * limit) / 2 ** 32) | 0;

/** Shuffles the first `count` cards in place. */
export function shuffle(cards: Uint8Array, count: number, random: Random): void {
  for (let last = count - 1; last > 0; last--) {
    const other = below(random, last + 1);
    const card = cards[last] as number;
    cards[last] = cards[other] as number;
    cards[other] = card;
  }
}
