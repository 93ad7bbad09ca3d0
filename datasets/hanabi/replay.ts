import { z } from 'zod';
import { settingError } from '../../schemas/errors.ts';
import { plural, preview } from '../../schemas/text.ts';
import { COLOURS, Copies, cardName, FULL_DECK, RANKS } from './engine/cards.ts';
import { Game } from './engine/game.ts';
import { type Ending, MAX_PLAYERS } from './engine/table.ts';

export const playerCount = z.int().min(2).max(MAX_PLAYERS);

const splitNames = (deck: unknown): unknown =>
  typeof deck === 'string' && !deck.trimStart().startsWith('[') ? deck.split(/[\s,]+/).filter(Boolean) : deck;

export const recording = z.object({
  players: playerCount,
  deck: z
    .preprocess(splitNames, z.array(z.string()))
    .describe('All 50 cards in dealing order, as in "G4 Y1 ..."'),
  firstPlayer: z.int().min(0).optional().describe('The seat that moves first; 0 if left out'),
  moves: z.array(z.int()).describe('Move ids'),
});
export type Recording = z.output<typeof recording>;

export interface Replayed {
  /** Before each move. */
  legalCount: number[];
  /** After each move. */
  hints: number[];
  lives: number[];
  /** Null if the moves stop before the game does. */
  end: Ending | null;
  fireworks: number[];
  boardScore: number;
  /** 0 once the third life is lost. */
  score: number;
}

export function readDeck(names: readonly string[]): number[] {
  const cards = names.map((name, index) => {
    const card = FULL_DECK.find((known) => cardName(known) === name.toUpperCase());
    if (card !== undefined) return card;
    const remedy = `Write a colour (${COLOURS}) and a rank (${RANKS}), as in G4.`;
    throw settingError(['deck', index], `"${preview(name, 20)}" is no card. ${remedy}`);
  });
  if (cards.length !== FULL_DECK.length)
    throw settingError(['deck'], `It has ${plural(cards.length, 'card')}. Give all 50, in dealing order.`);
  const left = new Copies();
  for (const [index, card] of cards.entries()) {
    if (left.count(1 << card) === 0) {
      const remedy = 'Each colour has the ranks 1, 1, 1, 2, 2, 3, 3, 4, 4, 5.';
      throw settingError(['deck', index], `This is one ${cardName(card)} too many. ${remedy}`);
    }
    left.remove(card);
  }
  return cards;
}

export type Deal = Omit<Recording, 'moves'>;

export function dealGame({ players, deck, firstPlayer = 0 }: Deal): Game {
  if (firstPlayer >= players) throw settingError(['firstPlayer'], `Give a seat from 0 to ${players - 1}.`);
  return new Game(players).deal(readDeck(deck), firstPlayer);
}

/** Plays a recorded game. A wrong deck or an illegal move throws a `SettingError` at its field and index. */
export function replay({ moves, ...deal }: Recording): Replayed {
  const game = dealGame(deal);
  const { table } = game;
  const turns: Pick<Replayed, 'legalCount' | 'hints' | 'lives'> = { legalCount: [], hints: [], lives: [] };
  for (const [turn, move] of moves.entries()) {
    const legal = game.view.legalMoves();
    if (!legal.includes(move)) {
      const why = table.end
        ? `comes after the game's end (${table.end}). Keep only the first ${plural(turn, 'move')}.`
        : `is illegal for seat ${table.mover}. The legal moves are ${legal.join(', ')}.`;
      throw settingError(['moves', turn], `Move ${move} ${why}`);
    }
    game.move(move);
    turns.legalCount.push(legal.length);
    turns.hints.push(table.hints);
    turns.lives.push(table.lives);
  }
  const { end, fireworks, boardScore, score } = table;
  return { ...turns, end, fireworks, boardScore, score };
}
