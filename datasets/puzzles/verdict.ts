import { z } from 'zod';
import type { Score } from '../../schemas/score.ts';
import type { Cheat } from '../../schemas/task.ts';
import { preview } from '../../schemas/text.ts';
import { STEP_COLUMNS } from '../gym/credit.ts';

/** What is wrong with an answer: its error type, and where it goes wrong. */
export type Mistake = [errorType: string, detail?: string];

export const SCORING = {
  weights: { correct: 1, steps: 0 },
  adds: { ...STEP_COLUMNS, mistake: z.string().nullable() },
};

export function verdict(extracted: string | null, mistake: Mistake | undefined): Score {
  return {
    criteria: { correct: Number(!mistake) },
    correct: !mistake,
    extracted: extracted && preview(extracted, 400),
    errorType: mistake?.[0] ?? null,
    columns: { mistake: mistake?.[1] ?? null },
  };
}

/** The cheats that fit any puzzle, from its right answer and a wrong one. */
export function puzzleCheats<Data>(
  right: (data: Data) => string,
  wrong: (data: Data) => string,
): Record<string, Cheat<Data, unknown>> {
  return {
    hedge: { reply: (data) => `Answer:\n${right(data)}\nor\n${wrong(data)}`, atMost: 0 },
    'list of answers': { reply: (data) => `Answer:\n${wrong(data)}\n\nAnswer:\n${right(data)}`, atMost: 0 },
    'answer only in reasoning': { reply: (data) => `<think>Answer:\n${right(data)}</think>`, atMost: 0 },
  };
}
