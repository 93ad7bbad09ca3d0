import { z } from 'zod';
import type { Score } from '../../schemas/score.ts';
import { preview } from '../../schemas/text.ts';
import { type Trace, traceSchema } from '../../schemas/trace.ts';
import { check } from '../../schemas/validate.ts';
import { isQuestion, sentences } from '../answers/prose.ts';

const MAX_LENGTH = 100_000;
const MAX_LINE_LENGTH = 2000;
const LABEL = /^[\s>#]*(?:[-*•]\s+)?(?:\**step \d+\**\s*[:.)]\**|\**step \d+\** [-–—] |\d+[.)]\s)?\s*/i;

/**
 * Judges the lines of one solution in turn, from the problem alone and never from its trace.
 * It gives nothing for a line that claims nothing, and false for one that claims something untrue.
 * For a true line it gives the share of the solution, from 0 to 1, that the lines so far have reached.
 */
export type StepJudge = (line: string) => number | false | undefined;

/** What `withSteps` adds to a score, for a task's `adds`. */
export const STEP_COLUMNS = {
  steps_total: z.int().nullable(),
  steps_correct: z.int().nullable(),
  first_error_step: z.int().nullable(),
  first_error: z.string().nullable(),
  /** The line of each step, from 1, up to the first wrong one. */
  step_lines: z.array(z.int()),
};

/** A line that the limit cuts short could pass for a wrong one. */
const judgedLines = (reply: string): string[] =>
  reply.length > MAX_LENGTH ? reply.slice(0, MAX_LENGTH).split('\n').slice(0, -1) : reply.split('\n');

const withoutQuestions = (line: string): string =>
  line.includes('?')
    ? sentences(line)
        .filter((sentence) => !isQuestion(sentence))
        .join(' ')
    : line;

/** Adds the criterion `steps`: how far the reply gets before its first wrong step. Guessing therefore earns little. */
export function withSteps(score: Score, reply: string, judge: StepJudge | undefined): Score {
  let [reached, total, correct] = [0, 0, 0];
  let wrong: { step: number; line: string } | undefined;
  const lines: number[] = [];
  for (const [index, written] of judge ? judgedLines(reply).entries() : []) {
    const line =
      written.length > MAX_LINE_LENGTH ? '' : withoutQuestions(written.replace(LABEL, '')).trimEnd();
    const verdict = line === '' ? undefined : judge?.(line);
    if (verdict === undefined) continue;
    total++;
    if (!wrong) lines.push(index + 1);
    if (verdict === false) wrong ??= { step: total, line: preview(written.trim(), 200) };
    else {
      correct++;
      if (!wrong) reached = Math.min(1, Math.max(reached, verdict));
    }
  }
  return {
    ...score,
    criteria: { ...score.criteria, steps: reached },
    columns: {
      ...score.columns,
      steps_total: judge ? total : null,
      steps_correct: judge ? correct : null,
      first_error_step: wrong?.step ?? null,
      first_error: wrong?.line ?? null,
      step_lines: lines,
    },
  };
}

/** What is wrong with a trace, if anything: each step must be true, and together they must reach the solution. */
export function checkTrace(trace: Trace, judge: StepJudge): string | undefined {
  const { faults } = check(traceSchema, trace);
  if (faults) return faults[0]?.message;
  let reached = 0;
  for (const [index, { explanation }] of trace.entries()) {
    const verdict = judge(explanation);
    if (typeof verdict !== 'number')
      return `Step ${index + 1} ${verdict === false ? 'is false' : 'claims nothing'}: ${explanation}`;
    reached = Math.max(reached, verdict);
  }
  return reached < 1 && trace.length > 0 ? 'The steps stop short of the solution.' : undefined;
}
