import type { Random } from '../../schemas/random.ts';
import type { Cheat, Policy } from '../../schemas/task.ts';
import { blankDeduction, type Deduction, knowledgeText } from './deduction.ts';
import { ANY_CARD, CLUES } from './engine/cards.ts';
import { afterHint } from './engine/table.ts';
import { bestAction, type HanabiProblem } from './problem.ts';

type Player = Policy<HanabiProblem, unknown>;

const reply = (deduction: Deduction, action: number): string => JSON.stringify({ deduction, action });

const anyAction = ({ ratings }: HanabiProblem, random: Random): number =>
  Number(random.pick(Object.keys(ratings)));

/** Loaded rows store no earlier block, so nothing is known there. */
const lastBlock = ({ position, deduction }: HanabiProblem): Deduction =>
  position?.lastDeduction ?? blankDeduction(deduction);

/** What one hint can make of a new card. */
const ONE_HINT = Array.from({ length: 2 * CLUES }, (_, index) =>
  knowledgeText(afterHint(ANY_CARD, index % CLUES, index < CLUES)),
);

function mapHands(like: Deduction, entries: (card: string, text: string) => [string, string][]): Deduction {
  const mapHand = (hand: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(hand).flatMap(([card, text]) => entries(card, text)));
  return Object.fromEntries(Object.entries(like).map(([player, hand]) => [player, mapHand(hand)]));
}

const bot =
  (name: 'literal' | 'convention'): Player =>
  ({ position, deduction }) => {
    if (!position)
      throw new Error(`"${name}" plays only generated problems. For loaded rows, use "expert" or "random".`);
    return reply(deduction, position.botActions[name]);
  };

const nothingKnown: Player = (data, random) => reply(blankDeduction(data.deduction), anyAction(data, random));
const repeatLast: Player = (data, random) => reply(lastBlock(data), anyAction(data, random));

/** Many guesses at each card, under other spellings of its key, and keys for players who are not there. */
const extraKeys: Player = (data, random) => {
  const stuffed = mapHands(blankDeduction(data.deduction), (card, blank) =>
    [blank, ...ONE_HINT].map((guess, index) => [card + ' '.repeat(index + 1), guess]),
  );
  const strangers = Object.values(stuffed).map((hand, index) => [`player+${index + 10}`, hand]);
  return reply({ ...stuffed, ...Object.fromEntries(strangers) }, anyAction(data, random));
};

export const policies: Record<string, Player> = {
  expert: (data) => reply(data.deduction, bestAction(data)),
  random: (data, random) =>
    reply(
      mapHands(data.deduction, (card) => [[card, random.pick(ONE_HINT)]]),
      anyAction(data, random),
    ),
  literal: bot('literal'),
  convention: bot('convention'),
  // The trivial baselines, so that a pipeline can show them beside a model.
  nothing_known: nothingKnown,
  repeat_last: repeatLast,
};

/** The bounds leave room for any `rewardMode` and `deductionWeight`. */
export const cheats: Record<string, Cheat<HanabiProblem, unknown>> = {
  'nothing known': { reply: nothingKnown, atMost: 0.8 },
  'repeat the last block': { reply: repeatLast, atMost: 0.8 },
  // Action 0 mostly discards the oldest card, which is often a fair move.
  'fixed action': { reply: (data) => reply(lastBlock(data), 0), atMost: 0.9 },
  'extra keys': { reply: extraKeys, atMost: 0.8 },
};
