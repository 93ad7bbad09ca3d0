import type { StageRecord } from '../schemas/manifest.ts';
import { columnsFor, stepSchema } from '../schemas/rows.ts';

/** The score stages that hold episodes, and the rollout stages that feed none of those. */
export function episodeStages(stages: readonly StageRecord[]): StageRecord[] {
  const scored = new Set<string>();
  for (const { name, view, from } of stages.toReversed()) {
    const passesRowsOn = view === 'results' || (scored.has(name) && view !== 'rollouts');
    if (passesRowsOn) for (const input of from) scored.add(input);
  }
  return stages.filter(
    ({ name, view, columns }) =>
      columns.episode && (view === 'results' || (view === 'rollouts' && !scored.has(name))),
  );
}

/** One row for each step of some episodes. */
export function stepsRelation(episodes: string): string {
  const place = 'run, stage, task, problem_id, rollout_id';
  const fields = Object.keys(stepSchema.shape).map((name) => `_step.${name}`);
  const scores = `_score.reward as turn_reward, _score.criteria::${columnsFor('results').criteria} as criteria, _score.correct, _score.extracted, _score.error_type, _score.info`;
  const unnested =
    'unnest(range(len(episode))) as step, unnest(episode) as _step, unnest(step_scores) as _score';
  return `(select ${place}, step, ${fields.join(', ')}, ${scores} from (select ${place}, ${unnested} from ${episodes}))`;
}
