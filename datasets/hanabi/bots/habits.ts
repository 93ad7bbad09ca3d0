import type { Copies } from '../engine/cards.ts';
import { HINTED, type Table } from '../engine/table.ts';

// What the literal and the convention bot do alike.

export const NONE = -1;

/** Whether a card that is one of `possible` must be one of `wanted`. */
export const isSurely = (possible: number, wanted: number): boolean => (possible & ~wanted) === 0;

export const chance = (possible: number, wanted: number, copies: Copies): number =>
  copies.count(possible & wanted) / copies.count(possible);

/** A player's oldest card that no hint has touched. */
export function oldestUnhinted(table: Table, seat: number): number {
  for (let slot = 0; slot < table.held(seat); slot++) {
    if ((table.knowledge(seat, slot) & HINTED) === 0) return slot;
  }
  return NONE;
}

/**
 * With a life to spare: the likeliest hinted card whose chance is at least `least`, or the best guess once the deck
 * is empty. `possible` has a set for each of the mover's slots.
 */
export function gamble(table: Table, possible: Int32Array, unseen: Copies, least: number): number {
  if (table.lives === 1) return NONE;
  const isLastTurn = table.deckSize === 0;
  let best = NONE;
  let bestChance = isLastTurn ? 0 : least;
  for (let slot = 0; slot < table.held(table.mover); slot++) {
    const cards = possible[slot] as number;
    if ((cards & table.playable) === 0) continue;
    if (!isLastTurn && (table.knowledge(table.mover, slot) & HINTED) === 0) continue;
    const odds = chance(cards, table.playable, unseen);
    if (odds < bestChance) continue;
    best = table.playMove(slot);
    bestChance = odds;
  }
  return best;
}

function knownUseless(table: Table, possible: Int32Array): number {
  for (let slot = 0; slot < table.held(table.mover); slot++) {
    if (isSurely(possible[slot] as number, table.useless)) return slot;
  }
  return NONE;
}

/** A card known to be useless, else the oldest unhinted one, else the one least likely to be missed. */
export function safestDiscard(table: Table, possible: Int32Array, unseen: Copies): number {
  let best = knownUseless(table, possible);
  if (best === NONE) best = oldestUnhinted(table, table.mover);
  if (best !== NONE) return table.discardMove(best);
  let leastRisk = Infinity;
  for (let slot = 0; slot < table.held(table.mover); slot++) {
    const cards = possible[slot] as number;
    const risk = 2 * chance(cards, table.critical, unseen) - chance(cards, table.useless, unseen);
    if (risk > leastRisk) continue;
    best = slot;
    leastRisk = risk;
  }
  return table.discardMove(best);
}
