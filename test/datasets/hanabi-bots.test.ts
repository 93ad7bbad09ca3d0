import { expect, test } from 'vitest';
import { BOTS } from '../../dist/datasets/hanabi/bots/index.js';
import { Game } from '../../dist/datasets/hanabi/engine/game.js';
import { Random } from '../../dist/schemas/random.js';

// Blind play averages 1.25 on the board in the published figures.
test.each([
  ['random', 1.1, 1.4],
  ['literal', 18, 25],
  ['convention', 22, 25],
] as const)('%s averages from %d to %d over 2,000 four-player deals', (name, least, most) => {
  const random = new Random('strength');
  const game = new Game(4);
  let total = 0;
  for (let deal = 0; deal < 2000; deal++) {
    game.dealShuffled(random);
    while (!game.table.end) game.move(BOTS[name](game.view, random));
    total += name === 'random' ? game.table.boardScore : game.table.score;
  }
  expect(total / 2000).toBeGreaterThanOrEqual(least);
  expect(total / 2000).toBeLessThanOrEqual(most);
});
