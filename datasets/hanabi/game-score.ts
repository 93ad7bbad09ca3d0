import { writtenReply } from '../../schemas/reasoning.ts';
import type { Step } from '../../schemas/rows.ts';
import type { RoleModel, Score, StepScore } from '../../schemas/score.ts';
import { gradeByRubric } from '../judges/rubric.ts';
import { deductionOf } from './deduction.ts';
import type { View } from './engine/view.ts';
import { sayMove } from './environment.ts';
import { describeMove } from './prompt/describe.ts';
import { positionText } from './prompt/prompt.ts';
import { rateMoves } from './rating/rate.ts';
import { ROLLOUT_POLICY } from './rating/rollouts.ts';
import { type Deal, dealGame } from './replay.ts';
import { MOVE_REWARDS, type RewardMode, scoreReply } from './reply.ts';

const PERFECT_SCORE = 25;
const MOVE_RUBRIC =
  "How much the move does for the team's final score, given only what the mover can know. The best move there is earns 10, a harmless one that wastes the turn 5, and a blunder 0.";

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

/** The judge sees the move in our words and none of the reply, so there is nothing in which to sway it. */
async function judgedTurn(
  score: StepScore,
  position: string,
  move: string,
  mode: RewardMode,
  judge: RoleModel,
): Promise<StepScore> {
  const { criteria, explanation } = await gradeByRubric(
    { ...writtenReply(`My move: ${move}`), steps: [] },
    { models: { judge }, prompt: [{ role: 'user', content: position }] },
    { rubric: MOVE_RUBRIC },
  );
  return {
    ...score,
    criteria: { ...score.criteria, move: MOVE_REWARDS[mode](2 * criteria.rubric - 1) },
    info: { ...(score.info as object), judgeGrade: criteria.rubric, judgeExplanation: explanation },
  };
}

/**
 * Plays the game again to rate every move. `move` and `deduction` are means over the model's own turns.
 * With a judge, its grades stand for the rollouts' ratings of those turns.
 */
export async function scoreGame(
  deal: Deal,
  played: readonly Step[],
  mode: RewardMode,
  judge?: RoleModel,
): Promise<Score> {
  const game = dealGame(deal);
  const turns = played.map((step) => {
    const move = step.action as number;
    const score = scoreTurn(game.view, step, mode);
    const isJudged = judge && !step.partner && step.invalid === null;
    const turn = isJudged
      ? judgedTurn(score, positionText(game.view), describeMove(game.table, move), mode, judge)
      : score;
    game.move(move);
    return turn;
  });
  const steps = await Promise.all(turns);
  const own = steps.filter((_, index) => !played[index]?.partner);
  if (own.length === 0)
    throw new Error('The game ended before the model had a turn. Raise "maxTurns", or let seat 0 start.');
  const mean = (criterion: string): number =>
    own.reduce((sum, { criteria }) => sum + (criteria[criterion] ?? 0), 0) / own.length;
  const { score, end } = game.table;
  const explanations = steps.flatMap(({ info }, turn) => {
    const { judgeExplanation } = info as { judgeExplanation?: string };
    return judgeExplanation ? `Turn ${turn + 1}: ${judgeExplanation}` : [];
  });
  return {
    criteria: { score: score / PERFECT_SCORE, move: mean('move'), deduction: mean('deduction') },
    extracted: String(score),
    errorType: end === 'lives' ? 'out_of_lives' : null,
    explanation: explanations.join('\n\n') || null,
    steps,
  };
}
