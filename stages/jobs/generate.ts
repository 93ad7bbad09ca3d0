import { type DifficultyMix, drawShare } from '../../schemas/difficulty.ts';
import { contentId } from '../../schemas/hash.ts';
import type { KindMix } from '../../schemas/kinds.ts';
import { Random } from '../../schemas/random.ts';
import type { Problem } from '../../schemas/rows.ts';
import { Dropped } from '../../schemas/set-aside.ts';
import type { Task } from '../../schemas/task.ts';
import { jsonLine } from '../../store/spool.ts';
import { lentModels } from './lent.ts';
import { contentOf, type ProblemContent, type ProblemSetup, parseOften } from './problems.ts';
import type { AskModel } from './workers.ts';

export interface GenerateSetup extends ProblemSetup {
  /** A hash of the seed, the task's name and, unless an author writes them, its problem options. */
  stream: string;
  mix: DifficultyMix;
  kinds: KindMix;
  roles: string[];
}

export type MadeProblem = ProblemContent & Pick<Problem, 'group_id' | 'difficulty'> & { kind?: string };

/**
 * What one candidate gives: its problems, or the reason that the task left it out.
 * Each is a `MadeProblem` as JSON, which crosses threads and reaches a shard much faster than an object.
 */
export type Generated = string[] | { dropped: string };

/** The id is a problem's first field. */
export const idOf = (json: string): string => json.slice('{"problem_id":"'.length, json.indexOf('",'));

function drawKind({ stream, kinds }: GenerateSetup, candidate: number): string | undefined {
  const [names, shares] = [Object.keys(kinds), Object.values(kinds)];
  if (names.length === 0) return undefined;
  return names[shares.indexOf(1)] ?? names[drawShare(shares, new Random(stream, 'kind', candidate))];
}

export async function generate(
  task: Task,
  setup: GenerateSetup,
  candidate: number,
  ask: AskModel,
): Promise<Generated> {
  const { stream, mix } = setup;
  const difficulty = mix.indexOf(1) + 1 || drawShare(mix, new Random(stream, 'level', candidate)) + 1;
  const kind = drawKind(setup, candidate);
  const context = { candidate, kind: kind ?? '', models: lentModels(setup.roles, ask) };
  const made = await task.generate?.(
    new Random(stream, difficulty, candidate),
    difficulty,
    setup.problemOptions,
    context,
  );
  if (made instanceof Dropped) return { dropped: String(made.reason) };
  const group = (Array.isArray(made) ? made : [made]).map(
    (data) => contentOf(task, parseOften(task.data, data, 'The generated problem'), setup) as MadeProblem,
  );
  const groupId =
    group.length === 1 ? group[0]?.problem_id : contentId(group.map(({ problem_id }) => problem_id));
  return group.map((problem) => {
    problem.group_id = groupId as string;
    problem.difficulty = difficulty;
    problem.kind = kind;
    return jsonLine(problem);
  });
}
