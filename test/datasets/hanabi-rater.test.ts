import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BOTS } from '../../dist/datasets/hanabi/bots/index.js';
import { cardName, FULL_DECK } from '../../dist/datasets/hanabi/engine/cards.js';
import { Game } from '../../dist/datasets/hanabi/engine/game.js';
import { cardIn } from '../../dist/datasets/hanabi/engine/hands.js';
import { problemAt } from '../../dist/datasets/hanabi/position.js';
import { promptFor, remember, STYLES } from '../../dist/datasets/hanabi/prompt/prompt.js';
import { isFlat, rateEvenly, rateMoves } from '../../dist/datasets/hanabi/rating/rate.js';
import { Worlds } from '../../dist/datasets/hanabi/rating/worlds.js';
import { Random } from '../../dist/schemas/random.js';
import { size } from '../support/environment.ts';

const range = (count: number) => [...Array(count).keys()];

/** A game of literal bots, stopped at the first turn where `stops` holds. */
function playUntil(seed: unknown, players: number, stops: (table: Game['table']) => boolean) {
  const deck = new Random(seed).shuffle(FULL_DECK);
  const game = new Game(players).deal(deck);
  const { table } = game;
  // For each slot, the place in the deck that its card came from.
  const sources = range(players).map((seat) =>
    range(table.handSize).map((slot) => seat * table.handSize + slot),
  );
  const moves: number[] = [];
  while (!table.end && !stops(table)) {
    const move = BOTS.literal(game.view);
    if (move < 2 * table.handSize) {
      sources[table.mover].splice(move % table.handSize, 1);
      if (table.deckSize > 0) sources[table.mover].push(50 - table.deckSize);
    }
    moves.push(move);
    game.move(move);
  }
  return { game, deck, moves, own: sources[table.mover] };
}

test("changing the mover's cards and the deck changes no prompt, rating or bot's move", () => {
  const property = fc.property(
    fc.nat(),
    fc.integer({ min: 2, max: 5 }),
    fc.nat(40),
    (seed, players, turn) => {
      const { game, deck, moves, own } = playUntil(seed, players, (table) => table.turn === turn);
      const { table } = game;
      fc.pre(!table.end);
      const other = [...deck];
      const undrawn = range(table.deckSize).map((index) => 49 - index);
      for (const [slot, place] of own.entries()) {
        const fits = (at: number) =>
          other[at] !== other[place] && (table.knowledge(table.mover, slot) >> other[at]) & 1;
        const swap = undrawn.find(fits) ?? place;
        [other[place], other[swap]] = [other[swap], other[place]];
      }
      other.push(...other.splice(50 - table.deckSize).reverse());
      fc.pre(own.some((place) => other[place] !== deck[place]));

      const [real, changed] = [deck, other].map((cards) => {
        const again = new Game(players).deal(cards);
        let memory: ReturnType<typeof remember> | undefined;
        for (const move of moves) {
          if (again.table.mover === table.mover) memory = remember(again.view, { action: 0 });
          again.move(move);
        }
        return [
          STYLES.map((style) => promptFor(again.view, style, memory)),
          problemAt(again.view, 'mycroft', { memory }),
        ];
      });
      expect(changed).toEqual(real);
    },
  );
  fc.assert(property, { seed: 2, numRuns: size(12, 200) });
});

test('every hand that fits the hints is drawn as often as its copies say', () => {
  let uneven = 0;
  for (const seed of range(6)) {
    const { game } = playUntil(seed, 4, (table) => table.deckSize === 3);
    const { table } = game;
    const ownOf = (world: Game) => range(4).map((slot) => cardIn(world.hands[table.mover], slot));
    const hidden = [...ownOf(game), ...game.deck.subarray(0, 3)].sort();
    // Every way to put four of the seven hidden cards into the four slots.
    const ways = range(7 ** 4)
      .map((code) => range(4).map((slot) => Math.floor(code / 7 ** slot) % 7))
      .filter((picks) => new Set(picks).size === 4)
      .map((picks) => picks.map((pick) => hidden[pick]))
      .filter((hand) => hand.every((card, slot) => (table.knowledge(table.mover, slot) >> card) & 1));
    const worlds = new Worlds(game.view);
    const drawn = range(20_000).map(() => ownOf(worlds.next()));
    for (const slot of range(4)) {
      for (const card of new Set(hidden)) {
        const share = (hands: number[][]) =>
          hands.filter((hand) => hand[slot] === card).length / hands.length;
        expect(Math.abs(share(drawn) - share(ways))).toBeLessThan(0.015);
        if (share(ways) === 0) uneven++;
      }
    }
    const world = worlds.next();
    expect([...ownOf(world), ...world.deck.subarray(0, 3)].sort()).toEqual(hidden);
  }
  expect(uneven).toBeGreaterThan(0);
});

test('on the last turn, a mean is the board plus the chance that the card plays', () => {
  let gambles = 0;
  for (const seed of range(40)) {
    const { game } = playUntil(seed, 3, (table) => table.turnsLeft === 1);
    const { table } = game;
    if (table.end) continue;
    const own = range(5).map((slot) => cardIn(game.hands[table.mover], slot));
    const hands = range(5 ** 5)
      .map((code) => range(5).map((slot) => Math.floor(code / 5 ** slot) % 5))
      .filter((picks) => new Set(picks).size === 5)
      .map((picks) => picks.map((pick) => own[pick]))
      .filter((hand) => hand.every((card, slot) => (table.knowledge(table.mover, slot) >> card) & 1));
    const plays = (card: number) => table.fireworks[Math.floor(card / 5)] === card % 5;
    const rated = rateEvenly(game.view, 4000);
    for (const { move, mean, standardError } of rated) {
      const isPlay = move >= 5 && move < 10;
      const odds = isPlay ? hands.filter((hand) => plays(hand[move - 5])).length / hands.length : 0;
      const failing = isPlay && table.lives === 1 ? 0 : table.boardScore;
      const exact = odds * (table.boardScore + 1) + (1 - odds) * failing;
      expect(Math.abs(mean - exact), own.map(cardName).join()).toBeLessThanOrEqual(4 * standardError + 1e-4);
      if (odds > 0 && odds < 1) gambles++;
    }
    if (!own.some(plays) && table.lives > 1) expect(isFlat(rated)).toBe(true);
  }
  expect(gambles).toBeGreaterThan(5);
});

test('ratings follow a fixed scale, spend unevenly, and have honest standard errors', () => {
  const errors: number[] = [];
  let spent = 0;
  for (const seed of range(size(8, 60))) {
    const { view } = playUntil(seed, 4, (table) => table.turn === 10 + ((seed * 7) % 40)).game;
    const rated = rateMoves(view);
    const judged = rateEvenly(view, 600, 'fresh');
    const best = Math.max(...rated.map(({ mean }) => mean));
    expect(rated.map(({ move }) => move)).toEqual(view.legalMoves());
    for (const [action, { rating, mean, standardError, rollouts }] of rated.entries()) {
      expect(rating).toBeCloseTo(Math.max(-1, 1 - (best - mean)), 3);
      errors.push(
        (mean - judged[action].mean) / (Math.hypot(standardError, judged[action].standardError) || 1),
      );
      spent += rollouts;
    }
  }
  const rms = Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length);
  expect(rms).toBeGreaterThan(0.75);
  expect(rms).toBeLessThan(1.3);
  expect(spent / errors.length).toBeLessThan(160);
});

test('a blind play on the first turn earns nothing under clip', () => {
  for (const seed of range(5)) {
    const plays = rateMoves(playUntil(seed, 4, () => true).game.view).slice(0, 4);
    expect(plays.map(({ move }) => move)).toEqual([4, 5, 6, 7]);
    for (const { rating } of plays) expect(rating).toBeLessThan(0);
  }
});
