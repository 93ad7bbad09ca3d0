import { settingError } from '../../schemas/errors.ts';
import type { Options } from '../../schemas/options.ts';
import type { EpisodeFields, ScoreFields } from '../../schemas/rows.ts';
import type { Played, Score, Verdict } from '../../schemas/score.ts';
import type { Calls } from '../calls.ts';
import type { Declined } from '../jobs/score.ts';
import type { Job, JobFailure, JobResult, Workers } from '../jobs/workers.ts';
import { Roles } from '../roles.ts';
import type { TaskSetup } from '../task-setup.ts';

/** A problem with replies to it. Ids, where there are any, tie a judge's calls to their rollouts. */
export interface Answered {
  data: unknown;
  replies: Played[];
  rolloutIds?: string[];
}

export interface Scored {
  /** With the columns that the task adds. */
  fields: ScoreFields & Options;
  steps?: EpisodeFields['step_scores'];
  /** For a failure: whether another try would end the same. */
  lasting?: boolean;
}

export function unscored(errorType: string, error: string | null): ScoreFields {
  return {
    reward: null,
    criteria: null,
    correct: null,
    extracted: null,
    error_type: errorType,
    error,
  };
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

const ERROR_TYPES: Record<JobFailure['type'], string> = {
  error: 'scorer_error',
  timeout: 'scorer_timeout',
  crash: 'scorer_crash',
  model: 'model_failed',
};

/** Whether a null reward is the task's own decision, and no fault of its code or a model. */
export const wasDeclined = ({ reward, error_type: type }: ScoreFields): boolean =>
  reward === null && !Object.values(ERROR_TYPES).includes(type ?? '');

/** The one way that replies are scored: by the stage, the command, the library and the audit. */
export class Scorer {
  readonly weights: Record<string, number>;
  readonly roles: Roles;
  private readonly job: Job<'score'>;

  constructor(
    readonly setup: TaskSetup,
    private readonly workers: Workers,
    settings: { timeout: number; weights?: Record<string, number>; roles?: Roles },
  ) {
    const entries = Object.entries(setup.needs.weights);
    if (entries.length === 0) {
      throw settingError(
        ['options'],
        `The task "${setup.task.name}" has no criteria to score by. "rollmill tasks" shows the options that give it some.`,
      );
    }
    this.weights = Object.fromEntries(
      entries.map(([name, weight]) => [name, settings.weights?.[name] ?? weight]),
    );
    this.roles = settings.roles ?? Roles.none;
    const options = setup.options('problem', 'prompt', 'score').values;
    this.job = {
      name: 'score',
      code: setup.code,
      setup: { options, criteria: Object.keys(this.weights), roles: this.roles.names },
      timeout: settings.timeout,
    };
  }

  /** All that shapes the criteria. Weights are not part of it. */
  get key(): unknown {
    return [this.setup.code.hash, this.setup.options('problem', 'prompt', 'score').key, this.roles.key];
  }

  /** One result for each reply, in order. Each is scored alone, so a reply that breaks the scorer spoils no other. */
  async score(
    problems: readonly Answered[],
    calls?: Calls,
    advance?: (rows: number) => void,
  ): Promise<Scored[]> {
    const { compares } = this.setup.needs;
    const asked = problems.map(({ data, replies, rolloutIds }) =>
      replies.map((reply, index) => ({
        item: compares ? { data, reply, group: replies } : { data, reply },
        rolloutId: rolloutIds?.[index],
      })),
    );
    const results = await this.roles.run(this.workers, this.job, asked, calls, advance);
    return results.map((result) => this.scored(result));
  }

  private scored(result: JobResult<Score | Declined>): Scored {
    if (result.failure) {
      const { type, message, lasting } = result.failure;
      return { fields: unscored(ERROR_TYPES[type], message), lasting };
    }
    const score = result.value;
    if ('declined' in score) {
      const { errorType, message, explanation } = score.declined;
      return { fields: { ...unscored(errorType, message), judge_explanation: explanation } };
    }
    const reward = weigh(score.criteria, this.weights);
    return {
      fields: {
        reward,
        ...verdictOf(score),
        error: null,
        ...(score.explanation && { judge_explanation: score.explanation }),
        ...score.columns,
      },
      steps: score.steps?.map((step) => ({
        reward: weighStep(step.criteria, this.weights, reward),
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
}: Verdict): Pick<ScoreFields, 'criteria' | 'correct' | 'extracted' | 'error_type'> {
  return { criteria, correct: correct ?? null, extracted: extracted ?? null, error_type: errorType ?? null };
}
