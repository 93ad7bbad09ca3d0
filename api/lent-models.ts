import { readPipeline } from '../pipelines/file/pipeline.ts';
import { ModelSet } from '../pipelines/model-set.ts';
import { Stop } from '../pipelines/stop.ts';
import { Halt } from '../schemas/errors.ts';
import type { PipelineInput, SettingsOf } from '../schemas/pipeline.ts';
import { Calls } from '../stages/calls.ts';
import { Roles } from '../stages/roles.ts';
import type { TaskSetup } from '../stages/task-setup.ts';
import { newRunId } from '../store/runs.ts';
import { Store } from '../store/store.ts';

export interface LendingOptions {
  /** A pipeline whose models fill the task's roles, as its score stages bind them or by the role's own name. */
  pipeline?: string | PipelineInput;
  /** The store whose journal keeps those models' replies. */
  store?: string;
  onMessage?(message: string): void;
}

export interface LentModels {
  roles: Roles;
  /** For one batch of rows. */
  calls(): Calls;
  close(): Promise<void>;
}

/** A pipeline's models, outside a run. Their calls are journaled and budgeted like any other. */
export async function lendModels(
  setup: TaskSetup,
  source: string | PipelineInput,
  options: LendingOptions,
): Promise<LentModels> {
  const pipeline = await readPipeline(source);
  const notify = options.onMessage ?? (() => undefined);
  const store = new Store(options.store);
  const stop = new Stop();
  const release = await store.acquire(stop.interrupted, () =>
    notify(`Waiting for another run on ${store.root} to end.`),
  );
  const models = new ModelSet(pipeline, store, {
    run: `score-${newRunId(store)}`,
    retryFailed: false,
    stop,
    notify,
    note: notify,
  });
  async function close(): Promise<void> {
    stop.interrupt(new Halt('Scoring has ended.'));
    await models.settled();
    await models.close().finally(release);
  }
  const bindings = pipeline.stages
    .filter(({ kind }) => kind === 'score')
    .map(({ settings }) => (settings as SettingsOf<'score'>).models);
  try {
    const source = {
      name: 'score',
      attempt: 0,
      count: () => undefined,
      models: pipeline.models,
      model: (name: string) => models.get(name),
      hasBudget: pipeline.budget !== undefined,
    };
    const roles = await pipeline.locating(() =>
      Roles.bind(setup, 'score', Object.assign({}, ...bindings), source),
    );
    return { roles, calls: () => new Calls(source), close };
  } catch (error) {
    await close();
    throw error;
  }
}
