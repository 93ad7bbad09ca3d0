import { isPlainObject } from '../../schemas/hash.ts';
import { ANY_CARD, CLUES, COLOURS, cardsOfClue, RANKS } from './engine/cards.ts';
import type { Table } from './engine/table.ts';

/** For each player and card, what its holder knows from hints: `{ you: { card0: 'YGWB12345' } }`. */
export type Deduction = Record<string, Record<string, string>>;

export const clueName = (clue: number): string => (COLOURS + RANKS)[clue] as string;
export const playerName = (offset: number): string => (offset === 0 ? 'you' : `player+${offset}`);

export function knowledgeText(knowledge: number): string {
  let text = '';
  for (let clue = 0; clue < CLUES; clue++) if (knowledge & cardsOfClue(clue)) text += clueName(clue);
  return text;
}

export const NOTHING_KNOWN = knowledgeText(ANY_CARD);

/** The true deduction, with players named from the mover's seat. It counts no cards. */
export function deductionOf(table: Table): Deduction {
  const deduction: Deduction = {};
  for (let offset = 0; offset < table.players; offset++) {
    const seat = table.seatAfter(table.mover, offset);
    const hand: Record<string, string> = {};
    for (let slot = 0; slot < table.held(seat); slot++)
      hand[`card${slot}`] = knowledgeText(table.knowledge(seat, slot));
    deduction[playerName(offset)] = hand;
  }
  return deduction;
}

/** The same players and cards, with nothing known about any. */
export function blankDeduction(like: Deduction): Deduction {
  const blank = (hand: object): Record<string, string> =>
    Object.fromEntries(Object.keys(hand).map((card) => [card, NOTHING_KNOWN]));
  return Object.fromEntries(Object.entries(like).map(([player, hand]) => [player, blank(hand)]));
}

/** A hand that is written as a list holds `card0`, `card1` and so on. */
export const keyedHand = (hand: unknown): unknown =>
  Array.isArray(hand) ? Object.fromEntries(hand.map((card, slot) => [`card${slot}`, card])) : hand;

const withoutSpace = (text: string): string => text.replace(/\s+/g, '');

/** Finds one value for a key, so that several spellings of it are not several guesses. */
function lookUp(given: unknown, key: string): unknown {
  if (!isPlainObject(given)) return undefined;
  if (Object.hasOwn(given, key)) return given[key];
  const wanted = withoutSpace(key).toLowerCase();
  const found = Object.keys(given).find((name) => withoutSpace(name).toLowerCase() === wanted);
  return found === undefined ? undefined : given[found];
}

/** The share of the truth's cards that `given` matches, whitespace aside. Extra keys earn nothing. */
export function deductionAccuracy(truth: Deduction, given: unknown): number {
  const matches = Object.entries(truth).flatMap(([player, cards]) => {
    const hand = keyedHand(lookUp(given, player));
    return Object.entries(cards).map(([card, known]) => {
      const said = lookUp(hand, card);
      return typeof said === 'string' && withoutSpace(said) === withoutSpace(known);
    });
  });
  return matches.filter(Boolean).length / matches.length;
}
