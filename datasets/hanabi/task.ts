import { z } from 'zod';
import { canonicalJson } from '../../schemas/hash.ts';
import { defineTask } from '../../schemas/task.ts';
import { generatePositions } from './generate.ts';
import { cheats, policies } from './players.ts';
import { bestAction, fromSourceRow, problem, SOURCE_FIELDS, sourceColumns } from './problem.ts';
import { STYLES } from './prompt/prompt.ts';
import { playerCount, recording, replay } from './replay.ts';
import { rewardOptions, scoreReply, turnWeights } from './reply.ts';
import { POSITION_SECTIONS } from './report.ts';

export default defineTask({
  name: 'hanabi',
  summary: 'Work out what every Hanabi player knows, and choose a move that is rated by rollouts.',
  options: {
    problem: {
      players: playerCount.default(4).describe('Players in a generated game'),
      style: z.enum(STYLES).default('mycroft_plus').describe('What a generated prompt shows'),
      positionsPerGame: z.int().min(1).default(3).describe('The most positions taken from one game'),
    },
    score: rewardOptions,
  },
  data: problem,
  generate: generatePositions,
  source: { columns: sourceColumns, read: fromSourceRow, writes: SOURCE_FIELDS },
  prompt: (data) => data.prompt,
  answer: (data) => JSON.stringify({ deduction: data.deduction, action: bestAction(data) }),
  fingerprint: (data) => ({ question: data.prompt, answer: canonicalJson([data.ratings, data.deduction]) }),
  score: (data, reply, { options }) => scoreReply(data, reply.text, options.rewardMode),
  weights: turnWeights,
  policies,
  cheats,
  replay: { recording, play: replay },
  report: POSITION_SECTIONS,
  // A few CPU seconds of rollouts, so that a stopped run loses little and later stages start early.
  shardSize: 200,
});
