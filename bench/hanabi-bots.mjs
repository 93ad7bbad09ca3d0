import { BOTS } from '../dist/datasets/hanabi/bots/index.js';
import { Game } from '../dist/datasets/hanabi/engine/game.js';
import { Random } from '../dist/schemas/random.js';
import { playGames, timed } from './hanabi-support.mjs';
import { figure, percent, table } from './support/markdown.mjs';

const LEAST_SCORES = { literal: 18, convention: 22 };
const points = (value) => figure(value, 2);

function selfPlay(name, players, deals) {
  const { value, seconds } = timed(() =>
    playGames(new Game(players), BOTS[name], deals, new Random('bots', players)),
  );
  const mean = value.score / deals;
  const cells = [
    `\`${name}\``,
    players,
    `${points(mean)} ± ${points(Math.sqrt((value.squares / deals - mean ** 2) / deals))}`,
    points(value.boardScore / deals),
    percent(value.bombed / deals),
    figure(value.moves / seconds),
  ];
  return { name, players, mean, cells };
}

export default function hanabiBots({ rows: deals = 2000 }) {
  const runs = Object.keys(BOTS).flatMap((name) =>
    [2, 3, 4, 5].map((players) => selfPlay(name, players, deals)),
  );
  return {
    method: `Self-play over ${figure(deals)} deals. The score is 0 once the third life is lost, and is given with its standard error. The board score keeps the stacks. Speed is in CPU seconds.`,
    results: table(
      ['Bot', 'Players', 'Score', 'Board score', 'Third life lost', 'Moves/s'],
      runs.map((run) => run.cells),
    ),
    targets: runs
      .filter(({ name, players }) => players === 4 && name in LEAST_SCORES)
      .map(({ name, mean }) => ({
        name: `\`${name}\`, 4 players`,
        value: mean,
        atLeast: LEAST_SCORES[name],
        format: points,
      })),
  };
}
