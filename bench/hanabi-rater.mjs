import { BOTS } from '../dist/datasets/hanabi/bots/index.js';
import { Game } from '../dist/datasets/hanabi/engine/game.js';
import { rateEvenly, rateMoves } from '../dist/datasets/hanabi/rating/rate.js';
import { Random } from '../dist/schemas/random.js';
import { timed } from './hanabi-support.mjs';
import { figure, table } from './support/markdown.mjs';

const PLAIN = 256;
const JUDGE = 2048;
const RATERS = { Adaptive: rateMoves, [`Plain, ${PLAIN} a move`]: (view) => rateEvenly(view, PLAIN) };

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const fine = (value) => figure(value, 3);

/** Any turn of a game is as likely as any other. */
function drawPosition(random) {
  for (;;) {
    const game = new Game(4).dealShuffled(random);
    const team = random.pick([BOTS.literal, BOTS.convention]);
    const slipRate = random.pick([0, 0.05, 0.15]);
    const turn = random.int(0, 90);
    while (!game.table.end && game.table.turn < turn)
      game.move((random.chance(slipRate) ? BOTS.random : team)(game.view, random));
    if (!game.table.end) return game.view;
  }
}

function summarise(runs, judgements) {
  const rms = (field) =>
    Math.sqrt(
      mean(
        runs.flatMap(({ value }, at) =>
          value.map((move, action) => (move[field] - judgements[at][action][field]) ** 2),
        ),
      ),
    );
  const regrets = runs.map(({ value }, at) => {
    const means = judgements[at].map((move) => move.mean);
    return Math.max(...means) - means[value.findIndex((move) => move.rating === 1)];
  });
  const regret = mean(regrets);
  return {
    rate: 1 / mean(runs.map((run) => run.seconds)),
    rollouts: mean(runs.flatMap(({ value }) => value.map((move) => move.rollouts))),
    regret,
    regretError: Math.sqrt(mean(regrets.map((value) => (value - regret) ** 2)) / regrets.length),
    points: rms('mean'),
    rating: rms('rating'),
  };
}

export default function hanabiRater({ rows = 400 }) {
  const random = new Random('rater');
  const views = Array.from({ length: rows }, () => drawPosition(random));
  const judgements = views.map((view) => rateEvenly(view, JUDGE, 'judge'));
  const runs = views.map((view) => Object.values(RATERS).map((rate) => timed(() => rate(view))));
  const summaries = Object.keys(RATERS).map((_, index) =>
    summarise(
      runs.map((pair) => pair[index]),
      judgements,
    ),
  );
  const [ours, plain] = summaries;
  return {
    method: `${figure(rows)} positions, each from its own four-player game of bots that sometimes slip. The raters take turns on one core and are timed in CPU seconds. Regret is the points that the top pick loses. It and the errors over all legal moves are judged on ${figure(JUDGE)} fresh worlds a position, whose own noise they include.`,
    results: table(
      ['Rater', 'Positions/s', 'Rollouts a move', 'Regret', 'RMS error of a mean', 'RMS error of a rating'],
      summaries.map(({ rate, rollouts, regret, regretError, points, rating }, index) => [
        Object.keys(RATERS)[index],
        figure(rate, 1),
        figure(rollouts),
        `${fine(regret)} ± ${fine(regretError)}`,
        fine(points),
        fine(rating),
      ]),
    ),
    targets: [
      { name: 'Positions a second, to the plain way', value: ours.rate / plain.rate, atLeast: 2 },
      { name: 'Mean regret, in points', value: ours.regret, atMost: 0.025, format: fine },
      { name: 'RMS error of a mean, to the plain way', value: ours.points / plain.points, atMost: 1.5 },
      { name: 'RMS error of a rating, to the plain way', value: ours.rating / plain.rating, atMost: 1.5 },
    ],
  };
}
