import { z } from 'zod';
import type { Model } from '../../models/model.ts';
import { atSetting, describeFault, settingError, UsageError } from '../../schemas/errors.ts';
import type { EpisodeFields, ScoreFields } from '../../schemas/rows.ts';
import type { Played, Score } from '../../schemas/task.ts';
import { check } from '../../schemas/validate.ts';
import { type Calls, checkBudgeted, checkModelName, forTask } from '../calls.ts';
import type { Job, JobFailure, Workers } from '../jobs/workers.ts';
import type { StageContext } from '../stage.ts';
import type { TaskSetup } from '../task-setup.ts';

/** A problem with replies to it. Ids, where there are any, tie a judge's calls to their rollouts. */
export interface Answered {
  data: unknown;
  replies: Played[];
  rolloutIds?: string[];
}

export interface Scored {
  fields: ScoreFields;
  steps?: EpisodeFields['step_scores'];
  /** For a null reward: whether another try would end the same. */
  lasting?: boolean;
}

export function unscored(errorType: string, error: string | null): ScoreFields {
  return { reward: null, criteria: null, correct: null, extracted: null, error_type: errorType, error };
}

export function weigh(criteria: Record<string, number>, weights: Record<string, number>): number {
  return Object.keys(weights)
    .sort()
    .reduce((sum, name) => sum + (weights[name] ?? 0) * (criteria[name] ?? 0), 0);
}

/**
 * A step is weighed by the criteria that it has, scaled to make up for those that it lacks.
 * If none of its criteria counts, it has its episode's reward.
 */
export function weighStep(
  criteria: Record<string, number>,
  weights: Record<string, number>,
  episodeReward: number,
): number {
  const total = (names: string[]): number =>
    names.reduce((sum, name) => sum + Math.abs(weights[name] ?? 0), 0);
  const own = total(Object.keys(criteria));
  return own === 0 ? episodeReward : (weigh(criteria, weights) * total(Object.keys(weights))) / own;
}

/** The task's weights under its options. A slip in `weightsFor` must not pass for a low reward. */
function weightsOf(setup: TaskSetup): Record<string, number> {
  const { name, weights, weightsFor } = setup.task;
  if (!weightsFor) return weights;
  const fields = Object.keys(weights).map((criterion) => [criterion, z.number()] as const);
  const given = weightsFor(setup.options('problem', 'prompt', 'score').values);
  const checked = check(z.strictObject(Object.fromEntries(fields)), given);
  if (!checked.faults) return checked.value;
  const faults = checked.faults.map(describeFault).join(' ');
  throw new UsageError(`"weightsFor" of the task "${name}" must give a number for each criterion. ${faults}`);
}

const ERROR_TYPES: Record<JobFailure['type'], string> = {
  error: 'scorer_error',
  timeout: 'scorer_timeout',
  crash: 'scorer_crash',
  model: 'model_failed',
};

export type ModelSource = Pick<StageContext, 'models' | 'model' | 'hasBudget'>;

/** Finds the model for each of a task's roles. A role that is not bound takes the model of its own name. */
export async function bindRoles(
  setup: TaskSetup,
  bound: Record<string, string>,
  source: ModelSource,
): Promise<Map<string, Model>> {
  const models = new Map<string, Model>();
  for (const role of setup.task.roles ?? []) {
    const name = bound[role] ?? (Object.hasOwn(source.models, role) ? role : undefined);
    if (name === undefined) {
      throw settingError(
        [],
        `The task "${setup.task.name}" needs a model as its "${role}". Add "models: { ${role}: NAME }".`,
      );
    }
    await atSetting(['models', role], async () => {
      checkModelName(name, source);
      const model = await source.model(name);
      if (!model) throw settingError([], `"${name}" cannot be a ${role}. Give an openai or local model.`);
      if (source.hasBudget) checkBudgeted(model, undefined);
      models.set(role, model);
    });
  }
  return models;
}

/** The one way that replies are scored: by the stage, the command, the library and the audit. */
export class Scorer {
  readonly weights: Record<string, number>;

  constructor(
    readonly setup: TaskSetup,
    private readonly workers: Workers,
    private readonly settings: {
      timeout: number;
      weights?: Record<string, number>;
      roles?: Map<string, Model>;
    },
  ) {
    const entries = Object.entries(weightsOf(setup));
    this.weights = Object.fromEntries(
      entries.map(([name, weight]) => [name, settings.weights?.[name] ?? weight]),
    );
  }

  /** All that shapes the criteria. Weights are not part of it. */
  get key(): unknown {
    const roles = [...(this.settings.roles ?? [])].map(([role, model]) => [role, model.cacheKey]);
    return [this.setup.code.hash, this.setup.options('problem', 'prompt', 'score').key, roles];
  }

  /** One result for each reply, in order. */
  async score(problems: readonly Answered[], calls?: Calls): Promise<Scored[]> {
    const { setup, settings } = this;
    // A scorer of single replies gets them one at a time, so a reply that breaks it spoils no other.
    const items = setup.task.scoreGroup
      ? problems.filter(({ replies }) => replies.length > 0)
      : problems.flatMap(({ data, replies, rolloutIds }) =>
          replies.map((reply, index) => ({
            data,
            replies: [reply],
            rolloutIds: rolloutIds?.slice(index, index + 1),
          })),
        );
    const job: Job<'score'> = {
      name: 'score',
      code: setup.code,
      setup: setup.options('problem', 'prompt', 'score').values,
      timeout: settings.timeout,
    };
    if (calls && settings.roles?.size) {
      job.answer = async ({ role, request, repeat }, item) => {
        const model = settings.roles?.get(role) as Model;
        return forTask(await calls.ask(model, request, items[item]?.rolloutIds?.[0] ?? null, repeat), role);
      };
    }
    const results = await this.workers.map(
      job,
      items.map(({ data, replies }) => ({ data, replies })),
    );
    return results.flatMap((result, index): Scored[] => {
      if (!result.failure) return result.value.map((score) => this.scored(score));
      const { type, message, lasting } = result.failure;
      return (items[index]?.replies ?? []).map(() => ({
        fields: unscored(ERROR_TYPES[type], message),
        lasting,
      }));
    });
  }

  private scored(score: Score): Scored {
    const fields = { reward: weigh(score.criteria, this.weights), ...verdictOf(score), error: null };
    return {
      fields,
      steps: score.steps?.map((step) => ({
        reward: weighStep(step.criteria, this.weights, fields.reward),
        ...verdictOf(step),
        info: step.info,
      })),
    };
  }
}

function verdictOf({
  criteria,
  correct,
  extracted,
  errorType,
}: Score): Omit<ScoreFields, 'reward' | 'error'> {
  return { criteria, correct: correct ?? null, extracted: extracted ?? null, error_type: errorType ?? null };
}
