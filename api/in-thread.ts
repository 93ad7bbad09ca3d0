import { describeThrown } from '../pipelines/code/describe-thrown.ts';
import { JOBS } from '../stages/jobs/index.ts';
import type { AskModel, Job, JobFailure, JobResult, Workers } from '../stages/jobs/workers.ts';

async function runItem(job: Job, item: unknown, index: number): Promise<JobResult<unknown>> {
  const asked: string[] = [];
  let failure: JobFailure | undefined;
  const ask: AskModel = async (role, request) => {
    const key = JSON.stringify([role, request]);
    const repeat = asked.filter((earlier) => earlier === key).length;
    asked.push(key);
    const result = await job.answer?.({ role, request, repeat }, index);
    if (result && !result.failure) return result.value;
    failure ??= result?.failure;
    throw new Error(failure?.message);
  };
  try {
    const work = JOBS[job.name] as (code: unknown, setup: unknown, item: unknown, ask: AskModel) => unknown;
    const value = await work(job.code.value, job.setup, item, ask);
    return failure ? { failure } : { value };
  } catch (error) {
    return {
      failure: failure ?? { type: 'error', message: describeThrown(error, job.code.url), lasting: true },
    };
  }
}

/** Runs jobs in the caller's own thread, with no deadline. It leaves nothing running that would keep a script from ending. */
export const IN_THREAD = {
  size: 1,
  map: (job: Job, items: unknown[]) => Promise.all(items.map((item, index) => runItem(job, item, index))),
} as Workers;
