import type { Step } from '../../schemas/rows.ts';
import type { Score, StepScore } from '../../schemas/task.ts';
import { deductionOf } from './deduction.ts';
import type { View } from './engine/view.ts';
import { sayMove } from './environment.ts';
import { describeMove } from './prompt/describe.ts';
import { rateMoves } from './rating/rate.ts';
import { ROLLOUT_POLICY } from './rating/rollouts.ts';
import { type Deal, dealGame } from './replay.ts';
import { type RewardMode, scoreReply } from './reply.ts';

const PERFECT_SCORE = 25;

/** A turn earns just what the same reply would earn in the task `hanabi`. */
function scoreTurn(view: View, step: Step, mode: RewardMode): StepScore {
  const move = step.action as number;
  const rated = rateMoves(view);
  const truth = {
    ratings: Object.fromEntries(rated.map(({ rating }, action) => [action, rating])),
    deduction: deductionOf(view.table),
  };
  const score = scoreReply(truth, step.reply ?? sayMove(view, move), mode);
  const means = rated.map(({ mean }) => mean);
  const { mean = 0, standardError = 0, rollouts = 0 } = rated.find((other) => other.move === move) ?? {};
  // An invalid reply chose nothing, and must not look better for the move that was made in its place.
  const regret = Math.max(...means) - (step.invalid === null ? mean : Math.min(...means));
  return {
    ...score,
    info: {
      text: describeMove(view.table, move),
      mean,
      standardError,
      rollouts,
      regret,
      rolloutPolicy: ROLLOUT_POLICY,
      ...truth,
    },
  };
}

/** Plays the game again to rate every move. `move` and `deduction` are means over the model's own turns. */
export function scoreGame(deal: Deal, played: readonly Step[], mode: RewardMode): Score {
  const game = dealGame(deal);
  const steps = played.map((step) => {
    const score = scoreTurn(game.view, step, mode);
    game.move(step.action as number);
    return score;
  });
  const own = steps.filter((_, index) => !played[index]?.partner);
  if (own.length === 0)
    throw new Error('The game ended before the model had a turn. Raise "maxTurns", or let seat 0 start.');
  const mean = (criterion: string): number =>
    own.reduce((sum, { criteria }) => sum + (criteria[criterion] ?? 0), 0) / own.length;
  const { score, end } = game.table;
  return {
    criteria: { score: score / PERFECT_SCORE, move: mean('move'), deduction: mean('deduction') },
    extracted: String(score),
    errorType: end === 'lives' ? 'out_of_lives' : null,
    steps,
  };
}
