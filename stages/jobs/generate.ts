import { type DifficultyMix, drawShare } from '../../schemas/difficulty.ts';
import { contentId } from '../../schemas/hash.ts';
import type { KindMix } from '../../schemas/kinds.ts';
import { Random } from '../../schemas/random.ts';
import type { Problem } from '../../schemas/rows.ts';
import { Dropped } from '../../schemas/set-aside.ts';
import type { Task } from '../../schemas/task.ts';
import { parseOutput } from '../../schemas/validate.ts';
import { jsonLine } from '../../store/spool.ts';
import { lentModels } from './lent.ts';
import { contentOf, type ProblemContent, type ProblemSetup } from './problems.ts';
import type { AskModel } from './workers.ts';

export interface GenerateSetup extends ProblemSetup {
  /** A hash of the seed, the task's name and, unless an author writes them, its problem options. */
  stream: string;
  mix: DifficultyMix;
  kinds: KindMix;
  roles: string[];
}

export type MadeProblem = ProblemContent & Pick<Problem, 'group_id' | 'difficulty'> & { kind?: string };

/** What one candidate gives: its problems, or the reason that the task left it out. */
export interface Generated {
  /** Each is a `MadeProblem` as JSON, which crosses threads and reaches a shard much faster than an object. */
  group?: { id: string; json: string }[];
  dropped?: string;
}

export async function generate(
  task: Task,
  setup: GenerateSetup,
  candidate: number,
  ask: AskModel,
): Promise<Generated> {
  const { stream, mix } = setup;
  const difficulty = mix.indexOf(1) + 1 || drawShare(mix, new Random(stream, 'level', candidate)) + 1;
  const kinds = Object.keys(setup.kinds);
  const kind =
    kinds[0] && kinds[drawShare(Object.values(setup.kinds), new Random(stream, 'kind', candidate))];
  const made = await task.generate?.(
    new Random(stream, difficulty, candidate),
    difficulty,
    setup.problemOptions,
    {
      candidate,
      kind: kind ?? '',
      models: lentModels(setup.roles, ask),
    },
  );
  if (made instanceof Dropped) return { dropped: String(made.reason) };
  const group = [made]
    .flat()
    .map((data) => contentOf(task, parseOutput(task.data, data, 'The generated problem'), setup));
  const ids = group.map((problem) => problem.problem_id);
  const groupId = ids.length === 1 ? (ids[0] as string) : contentId(ids);
  return {
    group: group.map((problem) => ({
      id: problem.problem_id,
      json: jsonLine(Object.assign(problem, { group_id: groupId, difficulty, kind }) satisfies MadeProblem),
    })),
  };
}
