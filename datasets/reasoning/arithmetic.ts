import { z } from 'zod';
import { defineTask } from '../../schemas/task.ts';
import { type ExpressionLimits, exactText, OPERATORS, randomExpression } from './expressions.ts';
import {
  answerCheats,
  ask,
  boxed,
  fingerprint,
  goldOf,
  instruction,
  questionAnswer,
  scoreAnswer,
  tolerance,
} from './question-answer.ts';

const LEVELS: ExpressionLimits[] = [
  { operators: ['+', '-'], operands: 2, largest: 100, largestFactor: 10, negatives: false, places: 0 },
  { operators: ['+', '-', '*'], operands: 2, largest: 1e3, largestFactor: 12, negatives: false, places: 0 },
  { operators: OPERATORS, operands: 3, largest: 1e3, largestFactor: 12, negatives: true, places: 0 },
  { operators: OPERATORS, operands: 4, largest: 1e4, largestFactor: 25, negatives: true, places: 0 },
  { operators: OPERATORS, operands: 5, largest: 1e5, largestFactor: 50, negatives: true, places: 2 },
  { operators: OPERATORS, operands: 6, largest: 5e5, largestFactor: 100, negatives: true, places: 3 },
  { operators: OPERATORS, operands: 8, largest: 1e6, largestFactor: 500, negatives: true, places: 4 },
];

export default defineTask({
  name: 'arithmetic',
  summary: 'Work out an expression exactly, from one sum to eight nested terms with decimals.',
  options: {
    problem: {
      operators: z
        .array(z.enum(OPERATORS))
        .min(1)
        .optional()
        .describe("Operators in place of the level's own"),
    },
    prompt: {
      instruction: instruction(
        'Give the exact value, with any fraction in lowest terms. End your reply with "Answer:" and the value.',
      ),
    },
    score: { tolerance },
  },
  data: questionAnswer,
  generate(random, difficulty, { operators }) {
    const level = LEVELS[difficulty - 1] as ExpressionLimits;
    const expression = randomExpression(random, { ...level, operators: operators ?? level.operators });
    return { question: `What is ${expression.text}?`, answer: exactText(expression) };
  },
  prompt: ask,
  answer: (data) => goldOf(data).text,
  fingerprint,
  // Without lowest terms, "84/4" would answer "What is 84 / 4?".
  score: (data, reply, { options }) =>
    scoreAnswer(data, reply.text, { tolerance: options.tolerance, lowestTerms: true }),
  weights: { correct: 1 },
  policies: {
    expert: (data) => boxed(goldOf(data).text),
    random: (_, random) => boxed(String(random.int(-100, 100))),
  },
  cheats: {
    ...answerCheats,
    'restate the expression': {
      reply: ({ question }) => boxed(question.replace(/^What is |\?$/g, '')),
      atMost: 0,
    },
  },
});
