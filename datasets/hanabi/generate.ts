import type { Random } from '../../schemas/random.ts';
import { BOTS } from './bots/index.ts';
import { blankDeduction, type Deduction, deductionAccuracy, deductionOf } from './deduction.ts';
import { FULL_DECK } from './engine/cards.ts';
import { Game } from './engine/game.ts';
import { answerWith, type Earlier, type PositionProblem, problemAt } from './position.ts';
import { remember, type Style } from './prompt/prompt.ts';
import { isFlat } from './rating/rate.ts';

/** How often a team makes a random move, which leads to the lost lives and odd hints that models will meet. */
const SLIP_RATES = [0, 0.05, 0.15];
/** The most tracking load of each level but the last. */
const LEVEL_TOPS = [0.33, 0.41, 0.48, 0.54, 0.61, 0.68];

interface PlayedGame {
  deck: number[];
  moves: number[];
  /** The true deduction before each move. */
  deductions: Deduction[];
}

function playGame(random: Random, players: number): PlayedGame {
  const played: PlayedGame = { deck: random.shuffle(FULL_DECK), moves: [], deductions: [] };
  const game = new Game(players).deal(played.deck);
  const team = random.pick([BOTS.literal, BOTS.convention]);
  const slipRate = random.pick(SLIP_RATES);
  while (!game.table.end) {
    const move = (random.chance(slipRate) ? BOTS.random : team)(game.view, random);
    played.deductions.push(deductionOf(game.table));
    played.moves.push(move);
    game.move(move);
  }
  return played;
}

/** From 0 to 1: the mean of the share of cards that something is known about, and the share that changed in a round. */
function trackingLoad(now: Deduction, last: Deduction = blankDeduction(now)): number {
  return 1 - (deductionAccuracy(now, blankDeduction(now)) + deductionAccuracy(now, last)) / 2;
}

const levelOf = (load: number): number => 1 + LEVEL_TOPS.filter((top) => load > top).length;

function problemAtTurn(played: PlayedGame, players: number, turn: number, style: Style): PositionProblem {
  const game = new Game(players).deal(played.deck);
  const earlier: Earlier = { lastDeduction: played.deductions[turn - players] };
  for (const [index, move] of played.moves.slice(0, turn).entries()) {
    if (index === turn - players) earlier.memory = remember(game.view, answerWith(game.view, move));
    game.move(move);
  }
  return problemAt(game.view, style, earlier);
}

export interface GameOptions {
  players: number;
  style: Style;
  positionsPerGame: number;
}

/** Positions of one level from one game, in the order of play. A game that has none is passed over. */
export function generatePositions(random: Random, level: number, options: GameOptions): PositionProblem[] {
  const { players, style, positionsPerGame } = options;
  const problems: PositionProblem[] = [];
  while (problems.length === 0) {
    const played = playGame(random, players);
    const turns = played.deductions.flatMap((now, turn) => {
      const load = trackingLoad(now, played.deductions[turn - players]);
      return load > 0 && levelOf(load) === level ? [turn] : [];
    });
    for (const turn of random.shuffle(turns)) {
      const problem = problemAtTurn(played, players, turn, style);
      if (!isFlat(problem.position.moves)) problems.push(problem);
      if (problems.length === positionsPerGame) break;
    }
  }
  return problems.sort((a, b) => a.position.turn - b.position.turn);
}
