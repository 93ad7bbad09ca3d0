import { columnsOf } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import { unknownName } from '../../schemas/names.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import {
  EPISODE_COLUMNS,
  type EpisodeFields,
  type Result,
  ROW_SCHEMAS,
  type Rollout,
  type ScoreFields,
  scoreFieldsSchema,
} from '../../schemas/rows.ts';
import { countReason, FAILED_EARLIER } from '../../schemas/tally.ts';
import type { Played } from '../../schemas/task.ts';
import type { Built } from '../../store/cache.ts';
import { Calls } from '../calls.ts';
import { byProblem, Extension, groupBy, type Numbered, readColumns } from '../extend.ts';
import { Ledger } from '../ledger.ts';
import { columnsAs, episodicOrigins, inputShape, ofOrigin } from '../shape.ts';
import type { PlanStage, Slice } from '../stage.ts';
import type { TaskSetup } from '../task-setup.ts';
import { bindRoles, Scorer, unscored, weigh, weighStep } from './scorer.ts';

type Settings = SettingsOf<'score'>;

const { results } = ROW_SCHEMAS;
const TO_SCORE = columnsOf(
  results.pick({
    origin: true,
    problem_id: true,
    rollout_id: true,
    data: true,
    reply: true,
    reasoning: true,
    status: true,
    error: true,
  }).shape,
);
const TO_WEIGH = columnsOf(results.pick({ origin: true, criteria: true }).shape);

/** A stage can score several tasks, so a name is a mistake only if none of them has it. */
function checkNames(settings: Settings, setups: TaskSetup[]): void {
  const checks = [
    ['weights', 'criterion', setups.flatMap(({ task }) => Object.keys(task.weights))],
    ['options', 'score option', setups.flatMap((setup) => setup.optionNames('score'))],
    ['models', 'role', setups.flatMap(({ task }) => task.roles ?? [])],
  ] as const;
  for (const [key, kind, valid] of checks) {
    const stray = Object.keys(settings[key]).find((name) => !valid.includes(name));
    // A judge may be lent to tasks that turn out to ask for none, which changes no score.
    if (stray !== undefined && (key !== 'models' || valid.length > 0)) {
      throw settingError([key, stray], unknownName(kind, stray, [...new Set(valid)]));
    }
  }
}

const replyOf = ({ reply, reasoning, status, episode }: Rollout & EpisodeFields): Played => ({
  text: reply ?? '',
  reasoning,
  status: status as Played['status'],
  steps: episode ?? [],
});

export const plan: PlanStage<Settings> = async (settings, context) => {
  const { shards, workers } = context;
  const given = inputShape(context, 'rollouts');
  const turns = context.inputs.find((input) => Object.keys(input.origins).length === 0);
  if (turns)
    throw settingError(
      ['from'],
      `"${turns.name}" holds single turns, which no task can score. Score the episodes, and put the turns stage after that.`,
    );
  checkNames(settings, Object.values(given.origins));
  const scorers: Record<string, Scorer> = {};
  for (const [origin, source] of Object.entries(given.origins)) {
    const setup = await source.withScoreOptions(settings.options);
    const roles = await bindRoles(setup, settings.models, context);
    scorers[origin] = new Scorer(setup, workers, {
      timeout: settings.timeout,
      weights: settings.weights,
      roles,
    });
  }
  const hasEpisodes = Object.keys(episodicOrigins(given)).length > 0;
  const { episode, step_scores } = EPISODE_COLUMNS;
  const columns = { ...columnsAs('results', given), ...(hasEpisodes && EPISODE_COLUMNS) };
  const reads = { ...TO_SCORE, ...(hasEpisodes && { episode }) };
  const stepColumns = { ...(hasEpisodes && { step_scores }) };
  const adds = { ...columnsOf(scoreFieldsSchema.shape), ...stepColumns };
  const criteriaKey = Object.entries(scorers).map(([origin, scorer]) => [origin, scorer.key]);

  async function score(slice: Slice): Promise<Built> {
    const rows = await readColumns<Rollout>(shards, slice.input, reads);
    const output = new Extension<ScoreFields & EpisodeFields>(shards, slice.input, adds);
    const ledger = new Ledger(shards);
    const calls = new Calls(context);
    const failed = rows.filter((row) => row.status === 'failed');
    for (const row of failed) output.add(row._row, row._row, unscored('call_failed', row.error));
    countReason(ledger.tally, { fate: 'failed', reason: FAILED_EARLIER, count: failed.length, examples: [] });

    for (const [origin, answered] of groupBy(
      rows.filter((row) => row.status !== 'failed'),
      (row) => row.origin,
    )) {
      const problems = byProblem(answered).map((group) => ({
        data: group[0].data,
        replies: group.map(replyOf),
        rolloutIds: group.map((row) => row.rollout_id),
      }));
      for (const [index, { fields, steps, lasting }] of (
        await ofOrigin(scorers, origin).score(problems, calls)
      ).entries()) {
        const { _row: position, rollout_id: id } = answered[index] as Numbered<Rollout>;
        output.add(position, position, steps ? { ...fields, step_scores: steps } : fields);
        if (fields.reward === null) ledger.fail(fields.error ?? '', `rollout ${id}`, lasting ?? false);
        else ledger.keep();
      }
    }
    return { shards: await output.write(columns), ...(await ledger.close()), replies: calls.replies };
  }

  /** New weights over criteria that are already stored. */
  async function reweigh(scored: Built): Promise<Built> {
    const [shard] = scored.shards;
    if (!shard) return scored;
    const input: Slice['input'] = { shards: [shard], columns };
    const output = new Extension<Pick<Result, 'reward'> & EpisodeFields>(shards, input, {
      reward: 'DOUBLE',
      ...stepColumns,
    });
    for (const row of await readColumns<Result & EpisodeFields>(shards, input, {
      ...TO_WEIGH,
      ...stepColumns,
    })) {
      const { weights } = ofOrigin(scorers, row.origin);
      const reward = row.criteria && weigh(row.criteria, weights);
      const steps = row.step_scores?.map((step) => ({
        ...step,
        reward: weighStep(step.criteria as Record<string, number>, weights, reward ?? 0),
      }));
      output.add(row._row, row._row, { reward, step_scores: steps });
    }
    return { shards: await output.write(columns), tally: scored.tally };
  }

  const weights = JSON.stringify(Object.values(scorers).map((scorer) => scorer.weights));
  return {
    mode: 'each',
    view: 'results',
    shape: { kind: 'results', columns, origins: given.origins },
    sections: Object.values(given.origins).flatMap(({ task }) => task.report ?? []),
    key: criteriaKey,
    fanOut: 1,
    build: async (slice) => ({ ...(await score(slice)), detail: weights }),
    refine: (scored) =>
      scored.detail === weights ? undefined : { key: weights, build: () => reweigh(scored) },
  };
};
