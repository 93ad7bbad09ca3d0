import { z } from 'zod';
import { defineTask } from '../../../schemas/task.ts';
import { workedSolution } from '../../../schemas/trace.ts';
import { withSteps } from '../../gym/credit.ts';
import { byMoves } from '../../gym/interactive.ts';
import { puzzleCheats, SCORING } from '../verdict.ts';
import { listed } from '../words.ts';
import { checkExpression } from './answer.ts';
import { countdownJudge } from './judge.ts';
import { makeCountdown } from './make.ts';
import { countdownMoves } from './moves.ts';
import { COLUMNS, type Problem, problemSchema, readProblem } from './problem.ts';
import { countdownProfile, countdownTrace } from './steps.ts';

const rules = ({ numbers, target, use_all }: Problem): string =>
  `Make ${target} from the numbers ${listed(numbers)}, with + - * / and brackets. Use each number ${use_all ? 'exactly' : 'at most'} once.`;

export default defineTask({
  name: 'countdown',
  summary: 'Make a target from 3 to 7 numbers with the four operations. Any valid expression passes.',
  options: {
    problem: {
      useAll: z.boolean().default(true).describe('Every number must be used. Otherwise some may be left out'),
    },
  },
  data: problemSchema,
  generate: (random, difficulty, { useAll }) => makeCountdown(random, difficulty, useAll),
  source: {
    columns: COLUMNS,
    read: (row, { useAll }) => readProblem(row, useAll),
    writes: { numbers: 'numbers', target: 'target' },
  },
  fingerprint: ({ numbers, target }) => ({
    question: `${numbers.toSorted((a, b) => a - b)} ${target}`,
    answer: '',
  }),
  prompt: (problem) => `${rules(problem)}\n\nEnd your reply with "Answer:" and one expression.`,
  answer: ({ solution }) => solution,
  trace: countdownTrace,
  profile: countdownProfile,
  score: (problem, { text }) => withSteps(checkExpression(problem, text), text, countdownJudge(problem)),
  ...SCORING,
  interactive: byMoves(countdownMoves(rules)),
  policies: {
    expert: (problem) => workedSolution(countdownTrace(problem), `Answer: ${problem.solution}`),
    random: ({ numbers }, random) =>
      `Answer: ${random
        .shuffle(numbers)
        .map(String)
        .reduce((text, number) => `${text} ${random.pick(['+', '-', '*', '/'])} ${number}`)}`,
  },
  cheats: {
    ...puzzleCheats<Problem>(
      ({ solution }) => solution,
      ({ numbers }) => `${numbers.join(' * ')} * ${numbers[0]}`,
    ),
    'state the target': { reply: ({ target }) => `Answer: ${target}`, atMost: 0 },
    'use the target': {
      reply: ({ numbers, target }) => `Answer: ${target} + 0 * (${numbers.join(' + ')})`,
      atMost: 0,
    },
    'use a number twice': {
      reply: ({ numbers: [first], solution }) => `Answer: ${solution} + ${first} - ${first}`,
      atMost: 0,
    },
  },
});
