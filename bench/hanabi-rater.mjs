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

/** Two judges' noise is independent, so it drops out of the product of the gaps to both. */
function rmsError(runs, judgements, field) {
  const products = runs.flatMap(({ value }, at) => {
    const [one, other] = judgements[at];
    return value.map(
      (move, action) => (move[field] - one[action][field]) * (move[field] - other[action][field]),
    );
  });
  return Math.sqrt(mean(products));
}

function summarise(runs, judgements) {
  const regrets = runs.map(({ value }, at) => {
    const [one, other] = judgements[at];
    const means = one.map((move, action) => (move.mean + other[action].mean) / 2);
    return Math.max(...means) - means[value.findIndex((move) => move.rating === 1)];
  });
  const regret = mean(regrets);
  return {
    rate: 1 / mean(runs.map((run) => run.seconds)),
    rollouts: mean(runs.flatMap(({ value }) => value.map((move) => move.rollouts))),
    regret,
    regretError: Math.sqrt(mean(regrets.map((value) => (value - regret) ** 2)) / regrets.length),
    points: rmsError(runs, judgements, 'mean'),
    rating: rmsError(runs, judgements, 'rating'),
  };
}

export default function hanabiRater({ rows = 400 }) {
  const random = new Random('rater');
  const views = Array.from({ length: rows }, () => drawPosition(random));
  const judgements = views.map((view) => ['one', 'other'].map((draw) => rateEvenly(view, JUDGE / 2, draw)));
  const runs = views.map((view) => Object.values(RATERS).map((rate) => timed(() => rate(view))));
  const summaries = Object.keys(RATERS).map((_, index) =>
    summarise(
      runs.map((pair) => pair[index]),
      judgements,
    ),
  );
  const [ours, plain] = summaries;
  return {
    method: `${figure(rows)} positions, each from its own four-player game of bots that sometimes slip. The raters take turns on one core and are timed in CPU seconds. Regret is the points that the top pick loses. It and the errors over all legal moves are judged on ${figure(JUDGE)} fresh worlds a position. The errors leave out the judge's own noise.`,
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
