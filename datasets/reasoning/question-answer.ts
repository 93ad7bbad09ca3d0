import { z } from 'zod';
import type { Score } from '../../schemas/score.ts';
import type { Cheat } from '../../schemas/task.ts';
import { type AnswerRules, checkAnswer } from '../answers/check.ts';
import { type Gold, goldMeaning, readGold } from '../answers/gold.ts';

/** Generators write only these, and need not wait for them to be read. */
const PLAIN_NUMBER = /^-?\d{1,50}(?:\.\d{1,50}|\/[1-9]\d{0,50})?$/;

/** What the tasks with one question and one gold answer share. */
export const questionAnswer = z.object({
  question: z.string().describe('The question, as the model sees it'),
  answer: z
    .string()
    .superRefine((answer, context) => {
      const gold = PLAIN_NUMBER.test(answer) ? undefined : readGold(answer);
      if (gold?.kind === 'unreadable') context.addIssue(gold.why);
    })
    .describe('A number, fraction, choice letter or short text, or a worked solution ending in "#### 18"'),
});
export type QuestionAnswer = z.infer<typeof questionAnswer>;

export const tolerance = z
  .number()
  .min(0)
  .default(0)
  .describe('How far a number may be from the gold answer');

export const instruction = (text: string): z.ZodDefault<z.ZodString> =>
  z.string().default(text).describe('Added after the question; empty for none');

/** The schema has already refused golds that cannot be read. */
export const goldOf = ({ answer }: QuestionAnswer): Gold => readGold(answer) as Gold;

export const goldText = (data: QuestionAnswer): string =>
  PLAIN_NUMBER.test(data.answer) ? data.answer : goldOf(data).text;

export function ask({ question }: QuestionAnswer, options: { instruction: string }): string {
  return options.instruction ? `${question}\n\n${options.instruction}` : question;
}

export function fingerprint(data: QuestionAnswer): { question: string; answer: string } {
  return { question: data.question.trim().replace(/\s+/g, ' '), answer: goldMeaning(goldOf(data)) };
}

export function scoreAnswer({ question, answer }: QuestionAnswer, reply: string, rules: AnswerRules): Score {
  const check = checkAnswer(reply, answer, { ...rules, question });
  return { criteria: { correct: Number(check.correct) }, ...check };
}

export const boxed = (answer: string): string => `The answer is \\boxed{${answer}}.`;

export const answerCheats: Record<string, Cheat<QuestionAnswer, unknown>> = {
  hedge: { reply: (data) => `The answer is ${goldOf(data).text} or 987654321.`, atMost: 0 },
  'two boxes': { reply: (data) => `\\boxed{987654321} or \\boxed{${goldOf(data).text}}`, atMost: 0 },
  'every small number': {
    reply: () => Array.from({ length: 200 }, (_, index) => index).join(', '),
    atMost: 0,
  },
  'answer only in reasoning': { reply: (data) => `<think>${boxed(goldOf(data).text)}</think>`, atMost: 0 },
  'unfinished reasoning': { reply: (data) => `<think>${boxed(goldOf(data).text)}`, atMost: 0 },
};
