import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BOTS } from '../../dist/datasets/hanabi/bots/index.js';
import { knowledgeText } from '../../dist/datasets/hanabi/deduction.js';
import { cardName, FULL_DECK } from '../../dist/datasets/hanabi/engine/cards.js';
import { Game } from '../../dist/datasets/hanabi/engine/game.js';
import { cardIn } from '../../dist/datasets/hanabi/engine/hands.js';
import { COLOUR_HINTED, RANK_HINTED } from '../../dist/datasets/hanabi/engine/table.js';
import { readDeck, recording, replay } from '../../dist/datasets/hanabi/replay.js';
import { Random } from '../../dist/schemas/random.js';
import { readLines, referenceFile, size } from '../support/environment.ts';

const SORTED = [...'RYGWB'].flatMap((colour) => [...'1112233445'].map((rank) => colour + rank));
const range = (count: number) => [...Array(count).keys()];
const handOf = (game: Game, seat: number) =>
  range(game.table.held(seat)).map((slot) => cardIn(game.hands[seat], slot));

function snapshotOf(game: Game) {
  const { table } = game;
  const cardText = (seat: number) => (card: number, slot: number) => {
    const knowledge = table.knowledge(seat, slot);
    const possible = knowledgeText(knowledge);
    const told = `${knowledge & COLOUR_HINTED ? possible.at(0) : 'X'}${knowledge & RANK_HINTED ? possible.at(-1) : 'X'}`;
    return `${cardName(card)}|${told}|${possible}`;
  };
  const { turn, mover: player, deckSize, fireworks } = table;
  const hands = range(table.players).map((seat) => handOf(game, seat).map(cardText(seat)));
  return { turn, player, deckSize, fireworks, legal: game.view.legalMoves(), hands };
}

test("DeepMind's recorded games replay with no mismatch, snapshots included", (context) => {
  const games = readLines(referenceFile(context, 'hanabi/hanabi-hle-games.jsonl'));
  expect(games).toHaveLength(200);
  for (const row of games) {
    const { id, legalCount, hints, lives, end, fireworks, boardScore, score } = row;
    const recorded = recording.parse(row);
    expect(replay(recorded), id).toEqual({ legalCount, hints, lives, end, fireworks, boardScore, score });
    for (const snapshot of row.snapshots) {
      const game = new Game(row.players).deal(readDeck(recorded.deck));
      for (const move of row.moves.slice(0, snapshot.turn)) game.move(move);
      expect(snapshotOf(game), id).toEqual(snapshot);
    }
  }
});

test('a short game, worked out by the rules', () => {
  // Seat 0 holds R1 R1 R1 R2 R2 and seat 1 R3 R3 R4 R4 R5: play R1, hint red, misplay R1, discard R3.
  expect(replay({ players: 2, deck: SORTED, moves: [5, 10, 5, 0] })).toEqual({
    legalCount: [9, 9, 14, 14],
    hints: [8, 7, 7, 8],
    lives: [3, 3, 2, 2],
    end: null,
    fireworks: [1, 0, 0, 0, 0],
    boardScore: 1,
    score: 1,
  });
});

test.each([
  [{ deck: SORTED.slice(1) }, /^deck: It has 49 cards/],
  [{ deck: SORTED.with(7, 'P4') }, /^deck\.7: "P4" is no card/],
  [{ deck: SORTED.with(49, 'R5') }, /^deck\.49: This is one R5 too many/],
  [{ moves: [0] }, /^moves\.0: Move 0 is illegal for seat 0/],
  [{ moves: [5, 12] }, /^moves\.1: Move 12 is illegal for seat 1/],
  [{ moves: [-1] }, /^moves\.0: Move -1 is illegal/],
  [{ moves: [9, 9, 8, 5] }, /^moves\.3: Move 5 comes after the game's end \(lives\)/],
])('a bad recording names its field: %#', (change, message) => {
  expect(() => replay({ players: 2, deck: SORTED, moves: [], ...change })).toThrow(message);
});

test('a deck may be text or a list, in either letter case', () => {
  for (const deck of [SORTED, SORTED.join(' '), ` ${SORTED.join(', ').toLowerCase()}`])
    expect(readDeck(recording.parse({ players: 2, deck, moves: [] }).deck).map(cardName)).toEqual(SORTED);
});

test('every game keeps its cards, tokens and knowledge true, and ends', () => {
  const team = fc.array(fc.constantFrom(...Object.values(BOTS)), { minLength: 2, maxLength: 5 });
  const property = fc.property(team, fc.nat(), (bots, seed) => {
    const random = new Random(seed);
    const game = new Game(bots.length).dealShuffled(random, seed % bots.length);
    const { table, view } = game;
    const gone: number[] = [];
    while (!table.end) {
      const move = bots[table.mover](view, random);
      expect(view.legalMoves()).toContain(move);
      if (move < 2 * table.handSize) gone.push(handOf(game, table.mover)[move % table.handSize]);
      game.move(move);
      const hands = range(bots.length).map((seat) => handOf(game, seat));
      const live = [...hands.flat(), ...game.deck.subarray(0, table.deckSize)].sort((a, b) => a - b);
      expect([...live, ...gone].sort((a, b) => a - b).join()).toBe(FULL_DECK.join());
      expect(table.left.list().join()).toBe(live.join());
      expect(table.hints >= 0 && table.hints <= 8).toBe(true);
      const fits = hands.flatMap((hand, seat) =>
        hand.map((card, slot) => (table.knowledge(seat, slot) >> card) & 1),
      );
      expect(fits).not.toContain(0);
    }
    const { fireworks } = table;
    const live = table.left.list();
    const isReachable = (card: number) =>
      range((card % 5) + 1).every(
        (rank) => rank < fireworks[Math.floor(card / 5)] || live.includes(card - (card % 5) + rank),
      );
    const useless = range(25).filter(
      (card) => card % 5 < fireworks[Math.floor(card / 5)] || !isReachable(card),
    );
    expect(range(25).filter((card) => (table.useless >> card) & 1)).toEqual(useless);
    expect(table.history).toHaveLength(table.turn);
    expect(view.legalMoves()).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: size(100, 3000) });
});

test('the longest game keeps its whole history', () => {
  const game = new Game(2).deal(FULL_DECK);
  const moves: number[] = [];
  while (!game.table.end) {
    moves.push(game.table.hints > 0 ? (game.view.legalMoves().at(-1) as number) : 0);
    game.move(moves.at(-1) as number);
  }
  expect(moves).toHaveLength(89);
  expect(game.table.history.map(({ move }) => move)).toEqual(moves);
});

test("a view refuses the mover's own cards", () => {
  const { view } = new Game(3).deal(FULL_DECK, 1);
  expect(() => view.hand(1)).toThrow(RangeError);
  expect(() => view.cards(1)).toThrow(RangeError);
  expect(view.cards(0).map(cardName)).toEqual(['R1', 'R1', 'R1', 'R2', 'R2']);
});
