import { z } from 'zod';
import { defineTask } from '../../schemas/task.ts';
import { exactText } from '../gym/calculator.ts';
import { writeFormula } from '../gym/formula.ts';
import { byMoves } from '../gym/interactive.ts';
import { askedExpression, byOperations, evaluationTrace } from './evaluation.ts';
import { evaluationJudge } from './evaluation-judge.ts';
import { expressionMistakes } from './evaluation-mistakes.ts';
import { evaluationMoves } from './evaluation-moves.ts';
import { type ExpressionLimits, OPERATORS, randomExpression } from './expressions.ts';
import { tolerance } from './question-answer.ts';
import { exactInstruction, posed, workedParts } from './worked.ts';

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
    prompt: { instruction: exactInstruction },
    score: { tolerance },
  },
  generate(random, difficulty, { operators }) {
    const level = LEVELS[difficulty - 1] as ExpressionLimits;
    const asked = randomExpression(random, operators ? { ...level, operators } : level);
    const text = writeFormula(asked.formula);
    return posed(`What is ${text}?`, exactText(asked.value, text.includes('.')), asked);
  },
  ...workedParts({
    read: askedExpression,
    trace: ({ formula }) => evaluationTrace(formula, byOperations),
    judge: (asked) => evaluationJudge(asked, byOperations),
    mistakes: ({ formula }) => expressionMistakes(formula),
    unknowns: 0,
  }),
  interactive: byMoves(evaluationMoves(byOperations)),
});
