import type { Pipeline } from '../pipelines/file/pipeline.ts';
import type { ModelSet } from '../pipelines/model-set.ts';
import { Stop } from '../pipelines/stop.ts';
import { Halt, UsageError } from '../schemas/errors.ts';
import type { PipelineInput, SettingsOf } from '../schemas/pipeline.ts';
import { rolesIn } from '../schemas/task.ts';
import { Calls } from '../stages/calls.ts';
import { Roles } from '../stages/roles.ts';
import type { TaskSetup } from '../stages/task-setup.ts';

export interface LendingOptions {
  /** A pipeline whose models fill the task's roles, as its score stages bind them or by the role's own name. */
  pipeline?: string | PipelineInput;
  /** The store whose journal keeps those models' replies. */
  store?: string;
  onMessage?(message: string): void;
}

const SITE = { name: 'score', attempt: 0, count: () => undefined };

/** The task needs a model, and no pipeline lends one. */
export class NoLender extends UsageError {}

/**
 * A pipeline's models, outside a run. Their calls are journaled and budgeted like any other.
 * Nothing is loaded or locked until a task needs a model.
 */
export class LentModels {
  private readonly stop = new Stop();
  private read: Promise<Pipeline> | undefined;
  private opened: Promise<{ models: ModelSet; release(): void }> | undefined;

  constructor(
    private readonly options: LendingOptions,
    /** For a server: a model that stops working is tried again by the next request. */
    private readonly outlastsFailures = false,
  ) {}

  get pipeline(): Promise<Pipeline> | undefined {
    const { pipeline } = this.options;
    if (pipeline)
      this.read ??= import('../pipelines/file/pipeline.ts').then(({ readPipeline }) =>
        readPipeline(pipeline),
      );
    return this.read;
  }

  /** Why no call can be made any more. */
  get fault(): string | undefined {
    return this.stop.reason;
  }

  async rolesFor(setup: TaskSetup, bound?: Record<string, string>): Promise<Roles> {
    const [role] = rolesIn('score', setup.needs.roles);
    if (role === undefined) return Roles.none;
    const pipeline = await this.pipeline;
    if (!pipeline)
      throw new NoLender(
        `The task "${setup.task.name}" needs a model as its "${role}". Lend it one with --pipeline.`,
      );
    this.opened ??= this.open(pipeline);
    const { models } = await this.opened;
    const bindings = pipeline.stages
      .filter(({ kind }) => kind === 'score')
      .map(({ settings }) => (settings as SettingsOf<'score'>).models);
    return pipeline.locating(() =>
      Roles.bind(setup, 'score', bound ?? Object.assign({}, ...bindings), {
        ...SITE,
        models: pipeline.models,
        model: (name) => models.get(name),
        hasBudget: pipeline.budget !== undefined,
      }),
    );
  }

  /** For one batch of rows. */
  calls(): Calls {
    return new Calls(SITE);
  }

  async close(): Promise<void> {
    this.stop.interrupt(new Halt('Scoring has ended.'));
    const opened = await this.opened?.catch(() => undefined);
    await opened?.models.settled();
    await opened?.models.close().finally(opened.release);
  }

  private async open(pipeline: Pipeline): Promise<{ models: ModelSet; release(): void }> {
    const [{ ModelSet }, { newRunId }, { Store }] = await Promise.all([
      import('../pipelines/model-set.ts'),
      import('../store/runs.ts'),
      import('../store/store.ts'),
    ]);
    const { stop, outlastsFailures } = this;
    const notify = this.options.onMessage ?? (() => undefined);
    const store = new Store(this.options.store);
    const release = await store.acquire(stop.interrupted, notify);
    const run = `score-${newRunId(store)}`;
    const settings = { run, retryFailed: outlastsFailures, outlastsFailures, stop, notify, note: notify };
    return { models: new ModelSet(pipeline, store, settings), release };
  }
}
