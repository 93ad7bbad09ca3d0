import { resolve } from 'node:path';
import { runGates } from '../reports/gates.ts';
import { summarize } from '../reports/summary.ts';
import { diskFull, Halt, isDiskFull, UsageError } from '../schemas/errors.ts';
import { type Manifest, type RunTotals, totalsOf } from '../schemas/manifest.ts';
import { unknownName } from '../schemas/names.ts';
import type { PipelineInput } from '../schemas/pipeline.ts';
import { Attempts } from '../store/attempts.ts';
import { Database } from '../store/database.ts';
import { newRunId, saveRun } from '../store/runs.ts';
import { Shards } from '../store/shards.ts';
import { Store } from '../store/store.ts';
import { ownVersion, packageVersion } from './code/own-code.ts';
import { execute } from './execute.ts';
import { type Pipeline, readPipeline, signedStages } from './file/pipeline.ts';
import { ModelSet } from './model-set.ts';
import { planStages } from './plan.ts';
import { progressOf, type StageProgress } from './progress.ts';
import { discardExports, publishExports, surveyExports } from './publish.ts';
import { StageRun } from './stage-run.ts';
import { Stop } from './stop.ts';
import { notesOn, tooManyFailures } from './verdict.ts';
import { Pool } from './workers/pool.ts';

/** Milliseconds between progress reports, between saves of the manifest, and for calls in flight to land after a stop. */
const PROGRESS_INTERVAL = 200;
const SAVE_INTERVAL = 2000;
const LANDING_GRACE = 10_000;

export interface RunOptions {
  /** The store's folder. By default, `.rollmill` in the working folder. */
  store?: string;
  /** Settings to change, by dotted path: `{ 'stages.made.count': 100 }`. */
  set?: Record<string, unknown>;
  /** Takes this many problems from each source, and publishes no export. */
  limit?: number;
  /** Stages that start a new attempt, with new replies. */
  fresh?: string[];
  /** Also tries again the rows whose failure was a lasting one. */
  retryFailed?: boolean;
  /** Threads for task code. By default, one a core. */
  workers?: number;
  /** Stops the run. Calls in flight get ten seconds to land. */
  signal?: AbortSignal;
  /** Ends that wait. */
  abandonSignal?: AbortSignal;
  onProgress?(stages: StageProgress[]): void;
  /** Retries, downloads and waits, as they happen. */
  onMessage?(message: string): void;
}

export interface RunResult extends Manifest, RunTotals {
  /** The path of the report, if the pipeline asks for one. */
  report: string | null;
}

function checkOptions({ limit, workers, fresh = [] }: RunOptions, pipeline: Pipeline): void {
  for (const [name, value] of Object.entries({ limit, workers })) {
    if (value !== undefined && !(Number.isSafeInteger(value) && value > 0))
      throw new UsageError(`--${name} takes a whole number, 1 or more.`);
  }
  const names = pipeline.stages.map((stage) => stage.name);
  const stray = fresh.find((name) => !names.includes(name));
  if (stray !== undefined) throw new UsageError(`--fresh: ${unknownName('stage', stray, names)}`);
}

/** One run, from planning to its manifest. It holds the store's lock throughout. */
class Run {
  private readonly started = Date.now();
  private readonly manifest: Manifest;
  private readonly stages: StageRun[] = [];
  private readonly attempts: Attempts;
  private readonly workers: Pool;
  private readonly models: ModelSet;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly shards: Shards,
    private readonly stop: Stop,
    private readonly options: RunOptions,
  ) {
    const { store } = shards;
    const { retryFailed = false, onMessage: notify = () => undefined } = options;
    this.attempts = new Attempts(store, pipeline.name, signedStages(pipeline), options.fresh ?? []);
    for (const declared of pipeline.stages) {
      const named = (name: string): StageRun =>
        this.stages.find((run) => run.declared.name === name) as StageRun;
      const [inputs, consulted] = [(declared.settings.from ?? []).map(named), declared.consults.map(named)];
      this.stages.push(
        new StageRun(declared, inputs, consulted, this.attempts.of(declared.name), store, retryFailed),
      );
    }
    this.manifest = {
      id: newRunId(store),
      pipeline: pipeline.name,
      status: 'running',
      reason: null,
      started: new Date(this.started).toISOString(),
      seconds: 0,
      date: new Date().toISOString().slice(0, 10),
      resumes: null,
      limit: options.limit ?? null,
      versions: {
        rollmill: ownVersion(),
        node: process.versions.node,
        duckdb: packageVersion('@duckdb/node-api') ?? '',
      },
      settings: pipeline.shown,
      revisions: {},
      sections: pipeline.sections,
      stages: this.stages.map((run) => run.record),
      results: [],
      gates: [],
      exports: [],
      notes: [],
    };
    this.workers = new Pool(options.workers);
    this.models = new ModelSet(pipeline, store, {
      run: this.manifest.id,
      retryFailed,
      stop,
      notify,
      note: this.note,
    });
  }

  private readonly note = (message: string): void => void this.manifest.notes.push(message);

  async complete(): Promise<RunResult> {
    const { pipeline, stages, manifest, shards, workers, models, stop, note } = this;
    const endWatch = this.watch();
    try {
      await planStages(pipeline, stages, manifest, { shards, workers, models, note, stopped: stop.halted });
      this.attempts.save();
      this.save();
      const saving = setInterval(() => this.guard(() => this.save()), SAVE_INTERVAL);
      await execute(stages, stop, workers.size);
      await models.settled();
      clearInterval(saving);
      await this.conclude().catch((error: unknown) => stop.absorb(error));
      discardExports(stages);
    } finally {
      endWatch();
      await Promise.all([models.close(), workers.close()]);
    }
    if (stop.reason) Object.assign(manifest, { status: 'incomplete', reason: stop.reason });
    this.guard(() => this.save());
    if (stop.fault) throw stop.fault.error;
    const report =
      pipeline.report && !stop.interrupted.aborted ? resolve(pipeline.folder, pipeline.report) : null;
    if (report) await (await import('../reports/html/report.ts')).writeReport(shards, manifest, report);
    return { ...manifest, ...totalsOf(manifest), report };
  }

  private async conclude(): Promise<void> {
    const { pipeline, stages, manifest, shards, stop } = this;
    for (const run of stages) run.snapshot();
    manifest.notes.push(...notesOn(stages));
    manifest.results = await summarize(shards, manifest);
    manifest.reason = stop.reason ?? tooManyFailures(stages, pipeline.maxFailureRate) ?? null;
    const surveys = stop.interrupted.aborted ? undefined : await surveyExports(stages, manifest, this.note);
    if (manifest.reason) manifest.status = 'incomplete';
    else {
      manifest.gates = await runGates(pipeline.gates, shards, manifest);
      manifest.status = manifest.gates.every((gate) => gate.passed) ? 'complete' : 'gates_failed';
    }
    await publishExports(stages, surveys, manifest, stop.interrupted, this.options.onMessage);
    if (!manifest.reason && manifest.limit === null) this.attempts.finish();
  }

  /** Reports progress, and winds the work down after a stop. Gives the function that ends both. */
  private watch(): () => void {
    const { stop, options } = this;
    const report = (): void => options.onProgress?.(this.stages.map(progressOf));
    const reporting = setInterval(() => this.guard(report), PROGRESS_INTERVAL);
    const ended = new AbortController();
    const on = (signal: AbortSignal | undefined, react: () => void): void =>
      signal?.addEventListener('abort', react, { signal: ended.signal });
    let landing: NodeJS.Timeout | undefined;
    on(options.abandonSignal, () => void this.models.abandon());
    // After other stops, calls in flight are waited for: they are being paid for.
    on(options.signal, () => {
      landing = setTimeout(() => void this.models.abandon(), LANDING_GRACE);
    });
    on(stop.interrupted, () => void this.workers.close(stop.interrupted.reason as Halt));
    return () => {
      ended.abort();
      clearInterval(reporting);
      clearTimeout(landing);
      this.guard(report);
    };
  }

  private save(): void {
    for (const run of this.stages) run.snapshot();
    this.manifest.seconds = (Date.now() - this.started) / 1000;
    saveRun(this.shards.store, this.manifest);
  }

  private guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.stop.absorb(error);
    }
  }
}

/**
 * Builds what a pipeline is missing. A run that stops early or fails a gate still resolves: see its `status`.
 * A mistake throws a `UsageError`, and a stop before planning has ended throws a `Halt`.
 */
export async function runPipeline(
  source: string | PipelineInput,
  options: RunOptions = {},
): Promise<RunResult> {
  const pipeline = await readPipeline(source, options.set);
  checkOptions(options, pipeline);
  const store = new Store(options.store);
  const stop = new Stop();
  const interrupt = (): void => stop.interrupt(new Halt('The run was interrupted.'));
  options.signal?.addEventListener('abort', interrupt);
  if (options.signal?.aborted) interrupt();
  let [release, database]: [(() => void)?, Database?] = [];
  try {
    release = await store.acquire(stop.interrupted, () =>
      options.onMessage?.(`Waiting for another run on ${store.root} to end.`),
    );
    database = await Database.open({ spill: store.path('tmp', 'spill') });
    const run = new Run(pipeline, new Shards(store, database), stop, options);
    return await pipeline.locating(() => run.complete());
  } catch (error) {
    throw isDiskFull(error) ? diskFull() : error;
  } finally {
    options.signal?.removeEventListener('abort', interrupt);
    database?.close();
    release?.();
  }
}
