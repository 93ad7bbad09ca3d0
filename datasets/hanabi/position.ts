import { chance } from './bots/habits.ts';
import { BOTS } from './bots/index.ts';
import { type Deduction, deductionOf, knowledgeText } from './deduction.ts';
import { Copies } from './engine/cards.ts';
import { touchedBy } from './engine/hands.ts';
import type { View } from './engine/view.ts';
import { bestAction, type HanabiProblem } from './problem.ts';
import { describeMove } from './prompt/describe.ts';
import { type Memory, promptFor, type Style } from './prompt/prompt.ts';
import { rateMoves } from './rating/rate.ts';
import { ROLLOUT_POLICY } from './rating/rollouts.ts';

export type PositionProblem = Required<HanabiProblem>;

/** What the mover carries over from its previous turn. */
export interface Earlier {
  memory?: Memory;
  lastDeduction?: Deduction;
}

/** It gives no figure from the rollouts, which a model that is trained on it could not know. */
function reasonFor(view: View, move: number): string {
  const { table } = view;
  const text = describeMove(table, move);
  if (!table.isHint(move)) {
    const knowledge = table.knowledge(table.mover, table.slotOf(move));
    const unseen = view.countUnseen(new Copies());
    const odds = (wanted: number): string => `${Math.round(100 * chance(knowledge, wanted, unseen))}%`;
    const counts = `${odds(table.playable)} playable, ${odds(table.useless)} useless and ${odds(table.critical)} a last copy`;
    return `I ${text}. Hints leave ${knowledgeText(knowledge)}, and by the cards in sight it is ${counts}.`;
  }
  const seat = table.seatAfter(table.mover, table.offsetOf(move));
  const touched = touchedBy(view.hand(seat), table.clueOf(move));
  const cards = view.cards(seat).flatMap((card, slot) => {
    if (((touched >> slot) & 1) === 0) return [];
    const kinds = { useless: table.useless, playable: table.playable, 'a last copy': table.critical };
    const [kind = 'needed later'] = Object.entries(kinds).find(([, set]) => set & (1 << card)) ?? [];
    return `card${slot} (${kind})`;
  });
  return `I ${text}, which touches ${cards.join(', ')}.`;
}

/** A right deduction with a given legal move, as a bot would answer. */
export function answerWith(
  view: View,
  move: number,
): { deduction: Deduction; reason: string; action: number } {
  return {
    deduction: deductionOf(view.table),
    reason: reasonFor(view, move),
    action: view.legalMoves().indexOf(move),
  };
}

/** The prompt, truth and ratings for the player to move, from any point of a game that has not ended. */
export function problemAt(
  view: View,
  style: Style,
  { memory, lastDeduction }: Earlier = {},
): PositionProblem {
  const { table } = view;
  const legal = view.legalMoves();
  const rated = rateMoves(view);
  const ratings = Object.fromEntries(rated.map(({ rating }, action) => [action, rating]));
  const { deduction, reason, action } = answerWith(view, legal[bestAction({ ratings })] as number);
  const shortRatings = Object.fromEntries(
    rated.map(({ rating }, index) => [index, Number(rating.toFixed(2))]),
  );
  return {
    prompt: promptFor(view, style, memory),
    response: JSON.stringify({ deduction, move_ratings: shortRatings, reason, action }),
    ratings,
    deduction,
    position: {
      players: table.players,
      turn: table.turn,
      style,
      rolloutPolicy: ROLLOUT_POLICY,
      moves: rated.map(({ rating: _, ...move }) => ({ ...move, text: describeMove(table, move.move) })),
      botActions: {
        literal: legal.indexOf(BOTS.literal(view)),
        convention: legal.indexOf(BOTS.convention(view)),
      },
      lastDeduction,
    },
  };
}
