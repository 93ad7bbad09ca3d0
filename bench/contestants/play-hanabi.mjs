// Plays random games on our engine, and prints its moves a CPU second.
import { BOTS } from '../../dist/datasets/hanabi/bots/index.js';
import { Game } from '../../dist/datasets/hanabi/engine/game.js';
import { Random } from '../../dist/schemas/random.js';
import { playGames, timed } from '../hanabi-support.mjs';

const [players, seconds] = process.argv.slice(2).map(Number);
const game = new Game(players);
const random = new Random('engine');
const total = { moves: 0, games: 0, seconds: 0 };
while (total.seconds < seconds) {
  const batch = timed(() => playGames(game, BOTS.random, 10_000, random));
  total.moves += batch.value.moves;
  total.games += 10_000;
  total.seconds += batch.seconds;
}
console.log(JSON.stringify({ rate: total.moves / total.seconds, movesPerGame: total.moves / total.games }));
