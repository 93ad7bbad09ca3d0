import type { Manifest } from '../../../schemas/manifest.ts';
import { sideSql } from '../../compare.ts';
import { queryRuns } from '../../query.ts';
import type { Move } from '../change.ts';
import type { Subject } from '../figure.ts';

export interface Flipped {
  task: string;
  problem_id: string;
  model: string;
  /** The model's name in the baseline. */
  earlierModel: string;
  kind: 'worse' | 'better';
}

const FLIPS_EACH = 30;
const MEANS = 'problem_id, avg(reward) as reward, avg(correct::int) >= 0.5 as passes';

/** The largest flips of each model and task. A comparison lists only the worst, and this needs both directions. */
export async function flipsOf(
  { workspace, run }: Subject,
  baseline: Manifest,
  all: readonly Move[],
): Promise<Flipped[]> {
  const moves = all.filter(({ paired }) => paired && paired.worse + paired.better > 0);
  if (moves.length === 0) return [];
  const found = await queryRuns<{ pair: number; flip: number; ids: string[] }>(
    workspace,
    [run, baseline],
    `with a as (${sideSql(
      { run },
      moves.map(({ now }) => now),
      MEANS,
    )} group by all),
    b as (${sideSql(
      { run: baseline },
      moves.map(({ before }) => before),
      MEANS,
    )} group by all)
    select pair, coalesce(a.passes::int - b.passes::int, sign(trunc(2 * (a.reward - b.reward)))) as flip,
      arg_min(problem_id, (-abs(a.reward - b.reward), problem_id), ${FLIPS_EACH}) as ids
    from a join b using (pair, problem_id) where flip <> 0 group by all order by pair, flip`,
  );
  return found.flatMap(({ pair, flip, ids }) => {
    const { now, before } = moves[pair] as Move;
    const kind = flip < 0 ? 'worse' : 'better';
    return ids.map((problem_id) => ({
      task: now.task,
      problem_id,
      model: now.model,
      earlierModel: before.model,
      kind,
    }));
  });
}
