import { z } from 'zod';
import { SettingError } from '../../schemas/errors.ts';
import { Random } from '../../schemas/random.ts';
import { defineTask } from '../../schemas/task.ts';
import { cardName, FULL_DECK } from './engine/cards.ts';
import { Seating } from './engine/seating.ts';
import { environment } from './environment.ts';
import { scoreGame } from './game-score.ts';
import { openingFor, STYLES } from './prompt/prompt.ts';
import { type Deal, dealGame, playerCount, recording, replay } from './replay.ts';
import { rewardOptions, turnWeights } from './reply.ts';
import { GAME_SECTIONS } from './report.ts';

/** More than any game can last. */
const NO_TURN_LIMIT = 100;
const SCORE_WEIGHT = 0.5;

const deal = recording.omit({ moves: true }).superRefine((given, context) => {
  try {
    dealGame(given);
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    for (const { path, message } of error.faults)
      context.addIssue({ code: 'custom', path: [...path], message });
  }
});

/** A seed gives one deck, whatever the other options. */
function dealFor(seed: number, players: number, randomFirstPlayer: boolean): Deal {
  const random = new Random('hanabi deal', seed);
  const deck = random.shuffle(FULL_DECK).map(cardName);
  return { players, deck, firstPlayer: randomFirstPlayer ? random.int(0, players - 1) : 0 };
}

function weights(options: { deductionWeight: number }): Record<string, number> {
  const { move, deduction } = turnWeights(options);
  return { score: SCORE_WEIGHT, move: (1 - SCORE_WEIGHT) * move, deduction: (1 - SCORE_WEIGHT) * deduction };
}

export default defineTask({
  name: 'hanabi-game',
  summary: 'Play a whole game of Hanabi with models and bots, with every move rated by rollouts.',
  options: {
    problem: {
      players: playerCount.default(4).describe('Players in a generated game'),
      seeds: z.array(z.int()).min(1).optional().describe('One deal for each, in this order'),
      randomFirstPlayer: z.boolean().default(false).describe('Any seat may start, and not only seat 0'),
    },
    prompt: {
      style: z
        .enum(STYLES)
        .default('mycroft_plus')
        .describe('What a prompt shows. mycroft_plus means mycroft here'),
      maxTurns: z.int().min(1).default(NO_TURN_LIMIT).describe('Stops a game after this many moves'),
    },
    score: {
      ...rewardOptions,
      judge: z
        .boolean()
        .default(false)
        .describe('The role "judge" rates the model\'s moves, in place of rollouts'),
    },
  },
  roles: ({ judge }) => (judge ? ['judge'] : []),
  data: deal,
  generate: (random, _, { players, seeds, randomFirstPlayer }, { candidate }) =>
    dealFor(
      seeds?.[candidate % seeds.length] ?? random.int(0, Number.MAX_SAFE_INTEGER - 1),
      players,
      randomFirstPlayer,
    ),
  examples: [2, 4, 5].map((players) => dealFor(players, players, true)),
  prompt: ({ players }, { style }) => openingFor(new Seating(players), style),
  // Games share their prompt, and differ in the deal.
  fingerprint: ({ players, deck, firstPlayer = 0 }) => ({
    question: `${players} ${firstPlayer} ${deck.join().toUpperCase()}`,
    answer: '',
  }),
  environment,
  score: (data, { steps }, { options, models }) => scoreGame(data, steps, options.rewardMode, models.judge),
  weights,
  // Best play by these ratings scores about 20 of 25.
  expertAtLeast: 0.85,
  replay: { recording, play: replay },
  report: GAME_SECTIONS,
  shardSize: 16,
});
