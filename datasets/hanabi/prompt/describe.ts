import { clueName, knowledgeText, playerName } from '../deduction.ts';
import { COLOURS, cardName, isRankClue } from '../engine/cards.ts';
import { cardIn } from '../engine/hands.ts';
import {
  COLOUR_HINTED,
  MAX_HINTS,
  MAX_LIVES,
  type PastMove,
  RANK_HINTED,
  type Table,
} from '../engine/table.ts';
import type { View } from '../engine/view.ts';

// A view in words. Players are named from the seat of the player to move.

/** What stands beside each card: nothing, what hints said outright, or also all that they leave possible. */
export type CardDetail = 'none' | 'told' | 'possible';

const nameOf = (table: Table, seat: number): string =>
  playerName((seat - table.mover + table.players) % table.players);

const clueText = (clue: number): string => `${isRankClue(clue) ? 'rank' : 'colour'} ${clueName(clue)}`;

function cardNotes(knowledge: number, detail: CardDetail): string {
  if (detail === 'none') return '';
  const possible = knowledgeText(knowledge);
  const told = [
    knowledge & COLOUR_HINTED ? `colour ${possible.at(0)}` : [],
    knowledge & RANK_HINTED ? `rank ${possible.at(-1)}` : [],
  ].flat();
  const notes = [
    told.length > 0 ? `told ${told.join(' and ')}` : [],
    detail === 'possible' ? `possible ${possible}` : [],
  ].flat();
  return notes.length > 0 ? ` (${notes.join('; ')})` : '';
}

function handLine(view: View, offset: number, detail: CardDetail): string {
  const { table } = view;
  const seat = table.seatAfter(table.mover, offset);
  const cards = Array.from({ length: table.held(seat) }, (_, slot) => {
    const face = offset === 0 ? '??' : cardName(cardIn(view.hand(seat), slot));
    return `card${slot} ${face}${cardNotes(table.knowledge(seat, slot), detail)}`;
  });
  return `- ${playerName(offset)}: ${cards.join(', ')}`;
}

export function describeState(view: View, detail: CardDetail): string {
  const { table } = view;
  const discards = table.history
    .filter(({ move, scored }) => !table.isHint(move) && !scored)
    .map(({ shown }) => shown)
    .sort((a, b) => a - b);
  const lastRound = table.deckSize === 0 ? ` Turns left, yours included: ${table.turnsLeft}.` : '';
  return [
    `Hint tokens: ${table.hints} of ${MAX_HINTS}. Lives: ${table.lives} of ${MAX_LIVES}. Cards in the deck: ${table.deckSize}.${lastRound}`,
    `Fireworks: ${table.fireworks.map((height, colour) => `${COLOURS[colour]}${height}`).join(' ')}`,
    `Discards: ${discards.map(cardName).join(' ') || 'none'}`,
    'Hands:',
    ...Array.from({ length: table.players }, (_, offset) => handLine(view, offset, detail)),
  ].join('\n');
}

/** A move of the player to move. */
export function describeMove(table: Table, move: number): string {
  if (table.isHint(move))
    return `hint ${playerName(table.offsetOf(move))} about ${clueText(table.clueOf(move))}`;
  return `${table.isPlay(move) ? 'play' : 'discard'} card${table.slotOf(move)}`;
}

/** It never names a card that was drawn. */
function describePast(table: Table, { seat, move, shown, scored, drew }: PastMove): string {
  const who = nameOf(table, seat);
  if (table.isHint(move)) {
    const target = nameOf(table, table.seatAfter(seat, table.offsetOf(move)));
    const slots = [0, 1, 2, 3, 4].filter((slot) => (shown >> slot) & 1).map((slot) => `card${slot}`);
    return `${who} hinted ${target} about ${clueText(table.clueOf(move))}, touching ${slots.join(', ')}.`;
  }
  const card = `card${table.slotOf(move)} (${cardName(shown)})`;
  const deed = table.isPlay(move)
    ? `played ${card}, which ${scored ? 'scored' : 'cost a life'},`
    : `discarded ${card}`;
  return `${who} ${deed} and drew ${drew ? 'a card' : 'nothing'}.`;
}

/** The moves from turn `from` on. Turns count from 0 in code, and from 1 in text. */
export function describeHistory(table: Table, from: number): string {
  const lines = table.history.map((past, turn) => `Turn ${turn + 1}: ${describePast(table, past)}`);
  return lines.slice(from).join('\n') || 'None yet.';
}
