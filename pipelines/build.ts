import type { CallContext } from '../models/model.ts';
import { runBasisChanges } from '../schemas/changes.ts';
import { diskFull, Halt, isDiskFull } from '../schemas/errors.ts';
import { type Manifest, modelBasis, totalsOf } from '../schemas/manifest.ts';
import type { PipelineInput } from '../schemas/pipeline.ts';
import { Attempts } from '../store/attempts.ts';
import { Database } from '../store/database.ts';
import { newRunId } from '../store/runs.ts';
import { Shards } from '../store/shards.ts';
import type { Store } from '../store/store.ts';
import { ownVersion, packageVersion } from './code/own-code.ts';
import { type Pipeline, readPipeline, signedStages } from './file/pipeline.ts';
import { ModelSet } from './model-set.ts';
import { firstStart, lastNight, onDate, resumedBy, today } from './night.ts';
import { checkOptions, type RunOptions } from './options.ts';
import { planStages } from './plan.ts';
import type { Loop } from './rounds/plan-loop.ts';
import { StageRun } from './stage-run.ts';
import { Stop } from './stop.ts';
import { Pool } from './workers/pool.ts';

/** What a dry run does otherwise. */
export interface Rehearsing {
  Stage: typeof StageRun;
  rehearse: CallContext['rehearse'];
}

/** Planning has found new weights, so last night's unfinished run is not this one's to finish. */
class NewNight extends Error {}

const hasOtherModels = (earlier: Manifest, planned: Manifest): boolean =>
  runBasisChanges(earlier, planned).some((name) =>
    Object.keys(planned.settings.models).map(modelBasis).includes(name),
  );

function newManifest(pipeline: Pipeline, store: Store, date: string, limit: number | null): Manifest {
  return {
    id: newRunId(store),
    pipeline: pipeline.name,
    status: 'running',
    reason: null,
    started: new Date().toISOString(),
    seconds: 0,
    date,
    resumes: null,
    limit,
    versions: {
      rollmill: ownVersion(),
      node: process.versions.node,
      duckdb: packageVersion('@duckdb/node-api') ?? '',
    },
    settings: pipeline.shown,
    revisions: {},
    sections: pipeline.sections,
    stages: [],
    results: [],
    gates: [],
    exports: [],
    notes: [],
  };
}

/** A pipeline with its stages, models and workers: what a run and a dry run share. */
export class Build {
  readonly pipeline: Pipeline;
  readonly manifest: Manifest;
  readonly stages: StageRun[] = [];
  readonly attempts: Attempts;
  readonly workers: Pool;
  readonly models: ModelSet;
  /** The sources that work in rounds. */
  loops = new Map<StageRun, Loop>();
  private readonly lastNight: Manifest | undefined;

  constructor(
    written: Pipeline,
    readonly shards: Shards,
    readonly stop: Stop,
    readonly options: RunOptions,
    { Stage, rehearse }: Rehearsing = { Stage: StageRun, rehearse: undefined },
  ) {
    const { store } = shards;
    const { retryFailed = false, limit = null, onMessage: notify = () => undefined } = options;
    this.lastNight = options.date === undefined ? lastNight(store, written.name, limit) : undefined;
    const date = options.date ?? this.lastNight?.date ?? today();
    const pipeline = onDate(written, date);
    this.pipeline = pipeline;
    this.manifest = newManifest(pipeline, store, date, limit);
    this.attempts = new Attempts(store, pipeline.name, signedStages(written), options.fresh ?? []);
    const named = (name: string): StageRun =>
      this.stages.find((run) => run.declared.name === name) as StageRun;
    for (const declared of pipeline.stages) {
      const [inputs, consulted] = [(declared.settings.from ?? []).map(named), declared.consults.map(named)];
      const run = new Stage(declared, inputs, consulted, this.attempts.of(declared.name), store, retryFailed);
      this.stages.push(run);
      this.manifest.stages.push(run.record);
    }
    this.workers = new Pool(options.workers);
    const { note, manifest } = this;
    this.models = new ModelSet(pipeline, store, {
      run: manifest.id,
      retryFailed,
      rehearse,
      stop,
      notify,
      note,
    });
  }

  readonly note = (message: string): void => void this.manifest.notes.push(message);

  async plan(): Promise<void> {
    const { pipeline, stages, manifest, shards, workers, models, stop, note } = this;
    this.loops = await planStages(pipeline, stages, manifest, {
      shards,
      workers,
      models,
      note,
      stopped: stop.halted,
    });
    if (this.lastNight && hasOtherModels(this.lastNight, manifest)) throw new NewNight();
    const resumed = resumedBy(shards.store, manifest);
    if (!resumed) return;
    const spent = models.goOnFrom(resumed.id, (resumed.resumes?.spent ?? 0) + totalsOf(resumed).cost);
    manifest.resumes = { run: resumed.id, since: firstStart(resumed), spent };
  }

  async close(): Promise<void> {
    await Promise.all([this.models.close(), this.workers.close()]);
  }
}

/** Reads a pipeline, and holds the store's lock while `work` builds it. */
export async function withBuild<Result>(
  source: string | PipelineInput,
  store: Store,
  options: RunOptions,
  work: (build: Build) => Promise<Result>,
  rehearsing?: Rehearsing,
): Promise<Result> {
  const pipeline = await readPipeline(source, options.set);
  checkOptions(options, pipeline);
  const stop = new Stop();
  const interrupt = (): void => stop.interrupt(new Halt('The run was interrupted.'));
  options.signal?.addEventListener('abort', interrupt);
  if (options.signal?.aborted) interrupt();
  let [release, database]: [(() => void)?, Database?] = [];
  try {
    release = await store.acquire(stop.interrupted, options.onMessage);
    database = await Database.open({ spill: store.path('tmp', 'spill') });
    const shards = new Shards(store, database);
    function buildOn(date: string | undefined): Promise<Result> {
      const build = new Build(pipeline, shards, stop, { ...options, date }, rehearsing);
      stop.interrupted.addEventListener(
        'abort',
        () => void build.workers.close(stop.interrupted.reason as Halt),
      );
      return pipeline.locating(() => work(build));
    }
    return await buildOn(options.date).catch((error: unknown) => {
      if (!(error instanceof NewNight)) throw error;
      return buildOn(today());
    });
  } catch (error) {
    throw isDiskFull(error) ? diskFull() : error;
  } finally {
    options.signal?.removeEventListener('abort', interrupt);
    database?.close();
    release?.();
  }
}
