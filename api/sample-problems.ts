import { LEVELS } from '../schemas/difficulty.ts';
import { UsageError } from '../schemas/errors.ts';
import { DEFAULT_ROW_TIMEOUT } from '../schemas/pipeline.ts';
import { rolesIn } from '../schemas/task.ts';
import { generateJob } from '../stages/generate.ts';
import type { ProblemContent } from '../stages/jobs/problems.ts';
import type { JobResult, Workers } from '../stages/jobs/workers.ts';
import { readJob } from '../stages/load/problem-reader.ts';
import type { TaskSetup } from '../stages/task-setup.ts';

export function valuesOf<Value>(results: JobResult<Value>[], subject: string): Value[] {
  return results.map((result) => {
    if (result.failure) throw new UsageError(`${subject} failed: ${result.failure.message}`);
    return result.value;
  });
}

/** The task's examples, or else the problems of `count` candidates at one level. */
export async function sampleProblems(
  setup: TaskSetup,
  workers: Workers,
  level: number,
  count: number,
): Promise<ProblemContent[]> {
  const { generate, examples = [] } = setup.task;
  // An author's problems are paid for.
  if (generate && examples.length === 0 && rolesIn('generate', setup.needs.roles).length === 0) {
    const job = generateJob(
      setup,
      'sample',
      LEVELS.map((_, index) => Number(index + 1 === level)),
      DEFAULT_ROW_TIMEOUT,
    );
    return valuesOf(
      await workers.map(
        job,
        Array.from({ length: count }, (_, index) => index),
      ),
      '"generate"',
    ).flatMap((made) => (Array.isArray(made) ? made.map((json) => JSON.parse(json) as ProblemContent) : []));
  }
  return valuesOf(
    await workers.map(readJob(setup, DEFAULT_ROW_TIMEOUT, 'load', true), examples),
    'An example',
  ).map((problem) => {
    if ('reason' in problem)
      throw new UsageError(`An example is not valid: ${problem.reason}. ${problem.detail}`);
    return problem;
  });
}
