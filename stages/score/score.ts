import { type Columns, columnsOf, mergeColumns } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import { contentId } from '../../schemas/hash.ts';
import { groupBy } from '../../schemas/lists.ts';
import { unknownName } from '../../schemas/names.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import {
  EPISODE_COLUMNS,
  type EpisodeFields,
  RESERVED_COLUMNS,
  type Result,
  ROW_SCHEMAS,
  type Rollout,
  type ScoreFields,
  scoreFieldsSchema,
} from '../../schemas/rows.ts';
import type { Played } from '../../schemas/score.ts';
import { countReason, FAILED_EARLIER } from '../../schemas/tally.ts';
import { rolesIn } from '../../schemas/task.ts';
import { type ToolFields, withCallsShown } from '../../schemas/tools.ts';
import type { Built } from '../../store/cache.ts';
import { Calls } from '../calls.ts';
import { byProblem, Extension, readColumns } from '../extend.ts';
import { Ledger } from '../ledger.ts';
import { checkRoleNames, Roles } from '../roles.ts';
import { columnsAs, episodicOrigins, inputShape, ofOrigin } from '../shape.ts';
import type { PlanStage, Slice } from '../stage.ts';
import type { TaskSetup } from '../task-setup.ts';
import { CONTROL_SECTION, unrelatedRows } from './control.ts';
import { planRecorded } from './recorded.ts';
import { type Scored, Scorer, unscored, weigh, weighStep } from './scorer.ts';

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
    output_tokens: true,
    error: true,
  }).shape,
);
const TO_CONTROL = columnsOf(results.pick({ group_id: true, model: true, sample: true }).shape);
const TO_WEIGH = columnsOf(results.pick({ origin: true, criteria: true }).shape);

/** A stage can score several tasks, so a name is a mistake only if none of them has it. */
function checkNames(settings: Settings, setups: TaskSetup[]): void {
  const checks = [
    ['options', 'score option', setups.flatMap((setup) => setup.optionNames('score'))],
    ['weights', 'criterion', setups.flatMap(({ needs }) => Object.keys(needs.weights))],
  ] as const;
  for (const [key, kind, valid] of checks) {
    const stray = Object.keys(settings[key]).find((name) => !valid.includes(name));
    if (stray !== undefined) throw settingError([key, stray], unknownName(kind, stray, [...new Set(valid)]));
  }
  checkRoleNames(
    settings.models,
    setups.flatMap(({ needs }) => rolesIn('score', needs.roles)),
  );
  const unfit = setups.find(({ task, needs }) => task.environment || needs.compares);
  if (settings.control && unfit) {
    throw settingError(
      ['control'],
      `"${unfit.task.name}" does not score each reply by itself, so another problem's cannot stand in. Remove it.`,
    );
  }
}

/** The columns that the tasks add to those which the rows have. */
function taskColumns(setups: TaskSetup[], present: Columns): Columns {
  const added = mergeColumns(setups.map(({ task }) => columnsOf(task.adds ?? {})));
  const names = [...RESERVED_COLUMNS, ...Object.keys(present)].map((name) => name.toLowerCase());
  const taken = Object.keys(added).find((name) => names.includes(name.toLowerCase()));
  if (taken !== undefined)
    throw settingError(
      [],
      `Its task adds the column "${taken}", which the rows already have. Rename one of them.`,
    );
  return added;
}

const replyOf = ({
  reply,
  reasoning,
  status,
  output_tokens,
  episode,
  tool_calls,
}: Rollout & EpisodeFields & ToolFields): Played => ({
  text: withCallsShown(reply ?? '', tool_calls),
  reasoning,
  status: status as Played['status'],
  steps: episode ?? [],
  outputTokens: output_tokens,
});

export const plan: PlanStage<Settings> = async (settings, context) => {
  const { shards, workers } = context;
  const given = inputShape(context, 'rollouts');
  if (settings.column !== undefined) return planRecorded(settings, settings.column, given, context);
  const turns = context.inputs.find((input) => Object.keys(input.origins).length === 0);
  if (turns)
    throw settingError(
      ['from'],
      `"${turns.name}" holds single turns, which no task can score. Score the episodes, and put the turns stage after that.`,
    );
  const setups: [string, TaskSetup][] = [];
  for (const [origin, source] of Object.entries(given.origins))
    setups.push([origin, await source.withScoreOptions(settings.options)]);
  const tasks = setups.map(([, setup]) => setup);
  checkNames(settings, tasks);
  const comparing = setups.flatMap(([origin, { needs }]) =>
    needs.compares && needs.roles.includes('judge') ? origin : [],
  );
  const lone = context.inputs.find(
    (input) => input.isOneEach && comparing.some((origin) => origin in input.origins),
  );
  if (lone) {
    throw settingError(
      ['from'],
      `"${lone.name}" has one reply to each problem, and the judge compares them. Give its rollout "samples: 2" or a second model.`,
    );
  }
  const scorers: Record<string, Scorer> = {};
  let batchRows = 0;
  for (const [origin, setup] of setups) {
    const roles = await Roles.bind(setup, 'score', settings.models, context);
    batchRows = Math.max(batchRows, 2 * roles.batchSize);
    scorers[origin] = new Scorer(setup, workers, {
      timeout: settings.timeout,
      weights: settings.weights,
      roles,
    });
  }
  for (const [task, own] of groupBy(Object.values(scorers), ({ setup }) => setup.task.name)) {
    // One more source of the same task changes no scorer.
    const each = (part: (scorer: Scorer) => unknown): string[] =>
      [...new Set(own.map((scorer) => contentId(part(scorer))))].sort();
    context.restsOn(
      `the code of "${task}"`,
      each(({ setup }) => setup.code.hash),
    );
    context.restsOn(
      `the score options of "${task}"`,
      each(({ setup }) => setup.options('score').key),
    );
    context.restsOn(
      `the weights of "${task}"`,
      each(({ weights }) => weights),
    );
    for (const role of new Set(own.flatMap(({ roles }) => roles.names)))
      context.restsOn(
        `the ${role} of "${task}"`,
        each(({ roles }) => roles.replyKey(role) ?? null),
      );
  }

  const hasEpisodes = Object.keys(episodicOrigins(given)).length > 0;
  const { episode, step_scores } = EPISODE_COLUMNS;
  const kept = columnsAs('results', given);
  const own = { ...taskColumns(tasks, kept), ...(settings.control && { control_reward: 'DOUBLE' }) };
  const columns = { ...kept, ...own, ...(hasEpisodes && EPISODE_COLUMNS) };
  const { tool_calls } = given.columns;
  const reads = {
    ...TO_SCORE,
    ...(settings.control && TO_CONTROL),
    ...(hasEpisodes && { episode }),
    ...(tool_calls && { tool_calls }),
  };
  const stepColumns = { ...(hasEpisodes && { step_scores }) };
  const adds = { ...columnsOf(scoreFieldsSchema.shape), ...own, ...stepColumns };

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
      const problems = byProblem(answered);
      const donors = settings.control ? unrelatedRows(problems) : [];
      // A problem's controls follow its own replies, while a model still has their shared context in hand.
      const asked = problems.map((group, index) => {
        const controlled = group.filter((_, at) => donors[index]?.[at]);
        const replies = [...group, ...(donors[index] ?? []).filter((row) => row !== undefined)].map(replyOf);
        const rolloutIds = [...group, ...controlled].map((row) => row.rollout_id);
        return { data: group[0].data, replies, rolloutIds, group, controlled };
      });
      const share = answered.length / asked.reduce((sum, { replies }) => sum + replies.length, 0);
      const scores = (
        await ofOrigin(scorers, origin).score(asked, calls, (count) => slice.advance(count * share))
      ).values();
      const next = (): Scored => scores.next().value as Scored;
      for (const { group, controlled } of asked) {
        const results = group.map(next);
        const controls = new Map(controlled.map((row) => [row, next()]));
        for (const [at, row] of group.entries()) {
          const { fields, steps, lasting } = results[at] as Scored;
          const control = controls.get(row);
          if (steps) fields.step_scores = steps;
          if (control) fields.control_reward = control.fields.reward;
          if (control?.lasting === false) ledger.retryLater();
          output.add(row._row, row._row, fields);
          if (fields.reward === null) ledger.fail(fields.error ?? '', `rollout ${row.rollout_id}`, lasting);
          else ledger.keep();
        }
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
    shape: {
      kind: 'results',
      columns,
      origins: given.origins,
      scoreColumns: Object.keys(own),
      replySchemas: given.replySchemas,
    },
    sections: [
      ...tasks.flatMap(({ task }) => task.report ?? []),
      ...(settings.control ? [CONTROL_SECTION] : []),
    ],
    // A control's criteria are not stored, so new weights must score it again.
    key: [
      Object.entries(scorers).map(([origin, scorer]) => [origin, scorer.key]),
      settings.control && weights,
    ],
    fanOut: 1,
    batchRows,
    build: async (slice) => ({ ...(await score(slice)), detail: weights }),
    refine: (scored) =>
      scored.detail === weights ? undefined : { key: weights, build: () => reweigh(scored) },
  };
};
