import { z } from 'zod';
import { canonicalJson } from '../../schemas/hash.ts';
import { defineTask } from '../../schemas/task.ts';
import { generatePositions } from './generate.ts';
import { cheats, policies } from './players.ts';
import { bestAction, fromSourceRow, problem, sourceColumns } from './problem.ts';
import { STYLES } from './prompt/prompt.ts';
import { playerCount } from './replay.ts';
import { REWARD_MODES, scoreReply } from './reply.ts';

const DEDUCTION_WEIGHT = 0.5;

const weightsFor = ({ deductionWeight }: { deductionWeight: number }): Record<string, number> => ({
  move: 1 - deductionWeight,
  deduction: deductionWeight,
});

export default defineTask({
  name: 'hanabi',
  summary: 'Work out what every Hanabi player knows, and choose a move that is rated by rollouts.',
  options: {
    problem: {
      players: playerCount.default(4).describe('Players in a generated game'),
      style: z.enum(STYLES).default('mycroft_plus').describe('What a generated prompt shows'),
      positionsPerGame: z.int().min(1).default(3).describe('The most positions taken from one game'),
    },
    score: {
      rewardMode: z
        .enum(REWARD_MODES)
        .default('clip')
        .describe('How a rating r becomes "move": max(0, r), r, or (r + 1) / 2'),
      deductionWeight: z
        .number()
        .min(0)
        .max(1)
        .default(DEDUCTION_WEIGHT)
        .describe('The weight of "deduction". The rest goes to "move"'),
    },
  },
  data: problem,
  generate: generatePositions,
  source: { columns: sourceColumns, read: fromSourceRow },
  prompt: (data) => data.prompt,
  answer: (data) => JSON.stringify({ deduction: data.deduction, action: bestAction(data) }),
  fingerprint: (data) => ({ question: data.prompt, answer: canonicalJson([data.ratings, data.deduction]) }),
  score: (data, reply, { options }) => scoreReply(data, reply.text, options.rewardMode),
  weights: weightsFor({ deductionWeight: DEDUCTION_WEIGHT }),
  weightsFor,
  policies,
  cheats,
  // A few CPU seconds of rollouts, so that a stopped run loses little and later stages start early.
  shardSize: 200,
});
