import pLimit, { type LimitFunction } from 'p-limit';
import type { CallSite, Model } from '../models/model.ts';
import { atSetting, settingError } from '../schemas/errors.ts';
import { unknownName } from '../schemas/names.ts';
import { rolesIn } from '../schemas/task.ts';
import { type Calls, checkBudgeted, checkModelName, forTask } from './calls.ts';
import { allEnded } from './in-order.ts';
import type { Job, JobItem, JobName, JobResult, JobValue, Workers } from './jobs/workers.ts';
import type { StageContext } from './stage.ts';
import type { TaskSetup } from './task-setup.ts';

export type ModelSource = Pick<StageContext, 'name' | 'models' | 'model' | 'hasBudget' | 'count'>;

/** An item of a job, with the rollout that its calls are listed under. */
export interface Asked<Name extends JobName> {
  item: JobItem<Name>;
  rolloutId?: string;
  /** Sets its calls apart from the equal ones of other items. */
  turn?: CallSite['draw']['turn'];
}

/** A model may be lent to tasks that turn out to ask for none, which changes no row. */
export function checkRoleNames(bound: Record<string, string>, roles: readonly string[]): void {
  const stray = Object.keys(bound).find((name) => !roles.includes(name));
  if (stray !== undefined && roles.length > 0)
    throw settingError(['models', stray], unknownName('role', stray, [...new Set(roles)]));
}

async function modelFor(role: string, name: string, source: ModelSource): Promise<Model> {
  checkModelName(name, source);
  const model = await source.model(name);
  if (!model) throw settingError([], `"${name}" cannot be the ${role}. Give an openai or local model.`);
  const scoresTexts = role === 'reference';
  if (source.hasBudget) checkBudgeted(model, scoresTexts);
  const probe = scoresTexts && (await model.probe(source.name));
  if (probe && probe.source === 'new') source.count(probe, name);
  return model;
}

/** The models that a stage lends to a task. */
export class Roles {
  static readonly none = new Roles(new Map());
  private readonly open: LimitFunction;

  private constructor(private readonly models: Map<string, Model>) {
    const slots = [...models.values()].reduce((sum, model) => sum + model.window, 0);
    // Enough work to fill the slots. With a whole shard open, all its requests would sit in memory.
    this.open = pLimit(2 * slots + 1);
  }

  /** A role that is not bound takes the model of its own name. */
  static async bind(
    setup: TaskSetup,
    stage: 'generate' | 'score',
    bound: Record<string, string>,
    source: ModelSource,
  ): Promise<Roles> {
    const models = new Map<string, Model>();
    for (const role of rolesIn(stage, setup.needs.roles)) {
      const name = bound[role] ?? (Object.hasOwn(source.models, role) ? role : undefined);
      if (name === undefined) {
        throw settingError(
          [],
          `The task "${setup.task.name}" needs a model as its "${role}". Add "models: { ${role}: NAME }".`,
        );
      }
      models.set(role, await atSetting(['models', role], () => modelFor(role, name, source)));
    }
    return new Roles(models);
  }

  get names(): string[] {
    return [...this.models.keys()];
  }

  /** The most calls in a batch of one of its models, or 0. */
  get batchSize(): number {
    return Math.max(0, ...[...this.models.values()].map((model) => model.batchSize ?? 0));
  }

  /** All that shapes the replies of a role's model. */
  replyKey(role: string): unknown {
    return this.models.get(role)?.replyKey;
  }

  get key(): unknown {
    return [...this.models].map(([role, model]) => [role, model.cacheKey]);
  }

  /** Runs a job with these models, and gives one result an item, in order. The items of a batch start together. */
  async run<Name extends JobName>(
    workers: Workers,
    job: Job<Name>,
    batches: Asked<Name>[][],
    calls: Calls | undefined,
    advance?: (items: number) => void,
  ): Promise<JobResult<JobValue<Name>>[]> {
    const itemsOf = (batch: Asked<Name>[]): JobItem<Name>[] => batch.map(({ item }) => item);
    if (this.models.size === 0 || !calls) return workers.map(job, batches.flatMap(itemsOf));
    const runBatch = async (batch: Asked<Name>[]): Promise<JobResult<JobValue<Name>>[]> => {
      const answer: Job['answer'] = async ({ role, request, repeat, shared }, at) => {
        const { rolloutId = null, turn } = batch[at] as Asked<Name>;
        const model = this.models.get(role) as Model;
        return forTask(await calls.ask(model, request, rolloutId, repeat, shared ? undefined : turn), role);
      };
      const results = await workers.map({ ...job, answer }, itemsOf(batch));
      advance?.(batch.length);
      return results;
    };
    return (await allEnded(batches.map((batch) => this.open(runBatch, batch)))).flat();
  }
}
