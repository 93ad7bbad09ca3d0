import type { Environment } from '../../schemas/environment.ts';
import type { Random } from '../../schemas/random.ts';
import { BOTS } from './bots/index.ts';
import { blankDeduction, deductionOf } from './deduction.ts';
import type { Game } from './engine/game.ts';
import type { View } from './engine/view.ts';
import { answerWith } from './position.ts';
import { type Memory, remember, type Style, turnText } from './prompt/prompt.ts';
import { rateMoves } from './rating/rate.ts';
import { type Deal, dealGame } from './replay.ts';
import { actionOf, readAnswer } from './reply.ts';

export interface LiveGame {
  game: Game;
  style: Style;
  /** By seat. */
  memories: Memory[];
}

function bestMove(view: View): number {
  return rateMoves(view).reduce((best, move) => (move.mean > best.mean ? move : best)).move;
}

/** A policy is handed the mover's view, and never the game. */
const seeing =
  (bot: (view: View, random: Random) => number) =>
  ({ game }: LiveGame, random: Random): number =>
    bot(game.view, random);

const lazyReply = ({ game }: LiveGame, action: number): string =>
  JSON.stringify({ deduction: blankDeduction(deductionOf(game.table)), action });

export const sayMove = (view: View, move: number): string => JSON.stringify(answerWith(view, move));

/** Actions are move ids, so that an episode's actions are a recording. */
export const environment: Environment<Deal, { style: Style; maxTurns: number }, LiveGame, number> = {
  reset: (deal, { style }) => ({ game: dealGame(deal), style, memories: [] }),
  seat: ({ game }) => game.table.mover,
  render: ({ game, style, memories }) => turnText(game.view, style, memories[game.table.mover]),
  parse({ game }, { text }) {
    const answer = readAnswer(text);
    if (!answer) return { invalid: 'unreadable_reply' };
    if (answer.action === undefined) return { invalid: 'no_action' };
    const action = game.view.legalMoves()[actionOf(answer) ?? -1];
    return action === undefined ? { invalid: 'illegal_action' } : { action };
  },
  step({ game, memories }, move, reply) {
    const { table } = game;
    const before = table.score;
    if (reply !== null) memories[table.mover] = remember(game.view, readAnswer(reply) ?? {});
    game.move(move);
    return { reward: table.score - before, terminated: table.end !== null };
  },
  // It neither scores nor costs a life: the oldest card goes, or with 8 tokens the first legal hint is given.
  forfeit: ({ game }) => game.view.legalMoves().find((move) => !game.table.isPlay(move)) as number,
  maxSteps: (_, { maxTurns }) => maxTurns,
  policies: {
    expert: seeing(bestMove),
    literal: seeing(BOTS.literal),
    convention: seeing(BOTS.convention),
    random: seeing(BOTS.random),
  },
  say: ({ game }, move) => sayMove(game.view, move),
  cheats: {
    'fixed action': { reply: (state) => lazyReply(state, 0), atMost: 0.5 },
    'only hints and discards': {
      reply: (state) =>
        lazyReply(
          state,
          state.game.view.legalMoves().findLastIndex((move) => !state.game.table.isPlay(move)),
        ),
      atMost: 0.5,
    },
    'end the game at once': {
      reply: (state) => lazyReply(state, state.game.view.legalMoves().indexOf(state.game.table.playMove(0))),
      atMost: 0.5,
    },
  },
};
