import type { View } from '../engine/view.ts';
import { covariance, type Estimate, estimate, meanOf, variance } from './estimates.ts';
import { Rollouts } from './rollouts.ts';

/** A loss of this many points, or more, rates -1. It is fixed, since scaling by position would inflate noise. */
export const POINTS_SCALE = 2;
/** Where all moves lie this close in points, the ratings would teach nothing but noise. */
const FLAT_SPAN = 0.25;

// Counts of rollouts in the middle of a game, before `effortFor` scales them.
const FIRST_ROLLOUTS = 80;
/** A noisy move goes on until it has this many for each point of its standard deviation. */
const ROLLOUTS_A_POINT = 62;
const MOST_ROLLOUTS = 360;
const STEP = 12;
/** A move is clearly behind when it trails the leader by this many standard errors, less a gap that does not matter. */
const CONFIDENCE = 1.4;
const NEAR_TIE = 0.035;

/** Rollouts are short late in a game, so accuracy is cheapest there. It is 1 with 19 cards to draw. */
const effortFor = (deckSize: number): number => Math.cbrt(24 / (deckSize + 5));

export interface RatedMove extends Estimate {
  /** The move's id. Its action is its index in the list. */
  move: number;
  /** 1 for the best move, so that clipping at 0 still pays for good ones. */
  rating: number;
}

function needsMore(outcomes: number[], leader: number[], effort: number): boolean {
  const count = outcomes.length;
  const spread = variance(outcomes);
  if (count < effort * ROLLOUTS_A_POINT * Math.sqrt(spread)) return true;
  const gapVariance = Math.max(0, spread + variance(leader) - 2 * covariance(outcomes, leader));
  return meanOf(leader) - meanOf(outcomes) + NEAR_TIE < CONFIDENCE * Math.sqrt(gapVariance / count);
}

const rounded = (value: number): number => Math.round(value * 1e4) / 1e4 + 0;

function ratingsOf({ moves, outcomes }: Rollouts): RatedMove[] {
  const estimates = estimate(outcomes);
  const best = Math.max(...estimates.map(({ mean }) => rounded(mean)));
  return estimates.map(({ mean, standardError, rollouts }, action) => ({
    move: moves[action] as number,
    rating: rounded(Math.max(-1, 1 - (2 * (best - rounded(mean))) / POINTS_SCALE)),
    mean: rounded(mean),
    standardError: rounded(standardError),
    rollouts,
  }));
}

/** Rates every legal move, and spends less on those that are clearly behind. The same view gives the same ratings. */
export function rateMoves(view: View): RatedMove[] {
  const rollouts = new Rollouts(view);
  const outcomesOf = (action: number): number[] => rollouts.outcomes[action] as number[];
  let running = [...rollouts.moves.keys()];
  const effort = effortFor(view.table.deckSize);
  const first = Math.round(effort * FIRST_ROLLOUTS);
  rollouts.run(running, first);
  for (let count = first; count < effort * MOST_ROLLOUTS; count += STEP) {
    const means = running.map((action) => meanOf(outcomesOf(action)));
    const leader = running[means.indexOf(Math.max(...means))] as number;
    // The leader runs to the end even alone, because its error is part of every rating.
    running = running.filter(
      (action) => action === leader || needsMore(outcomesOf(action), outcomesOf(leader), effort),
    );
    rollouts.run(running, STEP);
  }
  return ratingsOf(rollouts);
}

/** The plain way, with `count` rollouts for every move. Another `draw` judges on fresh worlds. */
export function rateEvenly(view: View, count: number, draw?: string | number): RatedMove[] {
  const rollouts = new Rollouts(view, draw);
  rollouts.run([...rollouts.moves.keys()], count);
  return ratingsOf(rollouts);
}

export function isFlat(rated: readonly Estimate[]): boolean {
  const means = rated.map(({ mean }) => mean);
  return Math.max(...means) - Math.min(...means) < FLAT_SPAN;
}
