import type { z } from 'zod';
import { loadTask } from '../pipelines/code/load-code.ts';
import { Pool } from '../pipelines/workers/pool.ts';
import { UsageError } from '../schemas/errors.ts';
import { STAGE_SCHEMAS } from '../schemas/pipeline.ts';
import { rolesIn } from '../schemas/task.ts';
import { formatCount, plural } from '../schemas/text.ts';
import { parseSettings } from '../schemas/validate.ts';
import { Candidates, type Taker } from '../stages/candidates.ts';
import { generateJob } from '../stages/generate.ts';
import { IdTable } from '../stages/id-table.ts';
import type { MadeProblem } from '../stages/jobs/generate.ts';
import { SHARD_SIZE } from '../stages/stage.ts';
import { TaskSetup } from '../stages/task-setup.ts';

const settingsSchema = STAGE_SCHEMAS.generate.pick({
  count: true,
  difficulty: true,
  kinds: true,
  seed: true,
  options: true,
  timeout: true,
});

/** As on a `generate` stage. */
export interface GenerateOptions extends z.input<typeof settingsSchema> {
  /** By default, one for each core. */
  workers?: number;
  onMessage?(message: string): void;
}

export type GeneratedProblem = MadeProblem;

export function checkGenerates({ task, needs }: TaskSetup): void {
  if (!task.generate) throw new UsageError(`The task "${task.name}" makes no problems.`);
  if (rolesIn('generate', needs.roles).length > 0)
    throw new UsageError(`A model writes the problems of "${task.name}". Make them with a generate stage.`);
}

/** Outside a run there is no count of failures, so the first one is thrown. */
export const problemsInto = (problems: GeneratedProblem[]): Taker => ({
  keep: (json) => problems.push(JSON.parse(json) as GeneratedProblem),
  drop: () => undefined,
  lose({ message }, place) {
    throw new UsageError(`"generate" failed for ${place}: ${message}`);
  },
});

/** The problems of `generate`, a batch at a time and in flat memory. */
export async function* generateBatches(
  task: string,
  { workers: size, onMessage, ...given }: GenerateOptions,
): AsyncGenerator<GeneratedProblem[]> {
  const { count, difficulty, kinds, seed = 0, options, timeout } = parseSettings(settingsSchema, given);
  const setup = await TaskSetup.of(await loadTask(task, '.'), options, '.');
  checkGenerates(setup);
  const job = generateJob(setup, seed, difficulty, timeout, kinds);
  const shardSize = setup.task.shardSize ?? SHARD_SIZE;
  const workers = new Pool(size);
  const supply = { make: (batch: number[]) => workers.map(job, batch), size: workers.size, isPaid: false };
  const candidates = new Candidates(supply, { candidate: 0, member: 0 }, new IdTable());
  try {
    for (let made = 0; made < count; ) {
      const wanted = Math.min(shardSize, count - made);
      const batch: GeneratedProblem[] = [];
      await candidates.take(wanted, Math.min(shardSize, count - made - wanted), problemsInto(batch));
      made += batch.length;
      if (batch.length > 0) yield batch;
      if (batch.length < wanted) {
        const name = setup.task.name;
        return onMessage?.(
          `"${name}" ran out after ${plural(made, 'distinct problem')} of ${formatCount(count)}.`,
        );
      }
    }
  } finally {
    await workers.close();
  }
}

/**
 * The problems that a `generate` stage with these settings makes, without a store. There are fewer if the task runs out.
 *
 *     await generate('fractions', { count: 100, difficulty: 'hard', seed: 7 })
 */
export async function generate(task: string, options: GenerateOptions): Promise<GeneratedProblem[]> {
  const batches: GeneratedProblem[][] = [];
  for await (const batch of generateBatches(task, options)) batches.push(batch);
  return batches.flat();
}
