import { z } from 'zod';
import { contentId } from '../../schemas/hash.ts';
import type { Options } from '../../schemas/options.ts';
import { type Message, messageSchema, type Problem } from '../../schemas/rows.ts';
import type { Task } from '../../schemas/task.ts';
import { parseOutput } from '../../schemas/validate.ts';

/** What a problem's content decides. */
export type ProblemContent = Pick<Problem, 'problem_id' | 'messages' | 'answer' | 'data'>;

export interface ProblemSetup {
  problemOptions: Options;
  promptOptions: Options;
}

const messagesSchema = z.array(messageSchema).min(1);

export const problemId = (task: Task, data: Options): string => contentId([task.name, data]);

export function promptOf(task: Task, data: Options, options: Options): Message[] {
  const prompt = task.prompt(data, options);
  return typeof prompt === 'string'
    ? [{ role: 'user', content: prompt }]
    : parseOutput(messagesSchema, prompt, 'The prompt');
}

export function contentOf(task: Task, data: Options, { promptOptions }: ProblemSetup): ProblemContent {
  const answer = task.answer?.(data) ?? null;
  return {
    problem_id: problemId(task, data),
    messages: promptOf(task, data, promptOptions),
    answer: answer === null ? null : String(answer),
    data,
  };
}
