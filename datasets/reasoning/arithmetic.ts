import { z } from 'zod';
import { defineTask } from '../../schemas/task.ts';
import { type Trace, workedSolution } from '../../schemas/trace.ts';
import { exactText } from '../gym/calculator.ts';
import { STEP_COLUMNS, withSteps } from '../gym/credit.ts';
import { byMoves } from '../gym/interactive.ts';
import { askedExpression, evaluationTrace, profileOf } from './evaluation.ts';
import { evaluationJudge } from './evaluation-judge.ts';
import { evaluationMoves } from './evaluation-moves.ts';
import { type ExpressionLimits, OPERATORS, randomExpression } from './expressions.ts';
import {
  answerCheats,
  ask,
  boxed,
  fingerprint,
  goldOf,
  instruction,
  type QuestionAnswer,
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

function traceOf(data: QuestionAnswer): Trace | null {
  const asked = askedExpression(data);
  return asked ? evaluationTrace(asked.formula) : null;
}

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
    return {
      question: `What is ${expression.text}?`,
      answer: exactText(expression.value, expression.text.includes('.')),
    };
  },
  prompt: ask,
  answer: (data) => goldOf(data).text,
  fingerprint,
  trace: traceOf,
  profile: (_, trace) => profileOf(trace, 0),
  score(data, { text }, { options }) {
    // Without lowest terms, "84/4" would answer "What is 84 / 4?".
    const score = scoreAnswer(data, text, { tolerance: options.tolerance, lowestTerms: true });
    const asked = askedExpression(data);
    return withSteps(score, text, asked && evaluationJudge(asked.formula, asked.value));
  },
  weights: { correct: 1, steps: 0 },
  adds: STEP_COLUMNS,
  interactive: byMoves(evaluationMoves(evaluationTrace)),
  policies: {
    expert: (data) => workedSolution(traceOf(data), `Answer: ${goldOf(data).text}`),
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
