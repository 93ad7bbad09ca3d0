import { resolve } from 'node:path';
import { runGates } from '../reports/gates.ts';
import { summarize } from '../reports/summary.ts';
import { isDiskFull } from '../schemas/errors.ts';
import { type Manifest, type RunTotals, totalsOf } from '../schemas/manifest.ts';
import type { PipelineInput } from '../schemas/pipeline.ts';
import { KeyLog } from '../store/cache.ts';
import { saveRun } from '../store/runs.ts';
import { Store } from '../store/store.ts';
import { saveTag } from '../store/tags.ts';
import { saveViews } from '../store/views-script.ts';
import { type Build, withBuild } from './build.ts';
import { execute } from './execute.ts';
import type { RunOptions } from './options.ts';
import { progressOf } from './progress.ts';
import { discardExports, publishExports, surveyExports } from './publish.ts';
import { notesOn, tooManyFailures } from './verdict.ts';

/** Milliseconds between progress reports, between saves of the manifest, and for calls in flight to land after a stop. */
const PROGRESS_INTERVAL = 200;
const SAVE_INTERVAL = 2000;
const LANDING_GRACE = 10_000;

export interface RunResult extends Manifest, RunTotals {
  /** The path of the report, if the pipeline asks for one. */
  report: string | null;
}

/** One run, from planning to its manifest. */
class Run {
  private readonly keys: KeyLog;

  constructor(private readonly build: Build) {
    this.keys = new KeyLog(build.shards.store, build.manifest.id);
  }

  async complete(): Promise<RunResult> {
    const { build } = this;
    const { stages, manifest, models, stop } = build;
    const endWatch = this.watch();
    try {
      await build.plan();
      build.attempts.save();
      this.save();
      const saving = setInterval(() => this.guard(() => this.save()), SAVE_INTERVAL);
      await execute(build);
      await models.settled();
      clearInterval(saving);
      await this.conclude().catch((error: unknown) => stop.absorb(error));
      discardExports(stages);
    } finally {
      endWatch();
      await build.close();
    }
    if (stop.reason) Object.assign(manifest, { status: 'incomplete', reason: stop.reason });
    this.save();
    if (stop.fault) throw stop.fault.error;
    return { ...manifest, ...totalsOf(manifest), report: await this.announce() };
  }

  private async conclude(): Promise<void> {
    const { pipeline, stages, manifest, shards, stop, options, attempts, note } = this.build;
    for (const run of stages) run.snapshot();
    manifest.notes.push(...notesOn(stages));
    manifest.results = await summarize(shards, manifest);
    const shortfall = manifest.limit === null ? stages.find((run) => run.shortfall)?.shortfall : undefined;
    manifest.reason = stop.reason ?? tooManyFailures(stages, pipeline.maxFailureRate) ?? shortfall ?? null;
    const surveys = stop.interrupted.aborted ? undefined : await surveyExports(stages, manifest, note);
    if (manifest.reason) manifest.status = 'incomplete';
    else {
      // Gates may read this run in the views `runs` and `metrics`.
      if (pipeline.gates.length > 0) this.save();
      manifest.gates = await runGates(pipeline.gates, shards, manifest, options.newBaseline);
      manifest.status = manifest.gates.every((gate) => gate.passed) ? 'complete' : 'gates_failed';
    }
    await publishExports(stages, surveys, manifest, stop.interrupted, options.onMessage);
    if (!manifest.reason && manifest.limit === null) attempts.finish();
  }

  /** Writes what points to a saved run: its tags, its views and its report. Gives the report's path. */
  private async announce(): Promise<string | null> {
    const { pipeline, manifest, shards, stop, options } = this.build;
    if (manifest.status === 'complete')
      for (const tag of options.tag ?? [])
        saveTag(shards.store, { pipeline: pipeline.name, tag, run: manifest.id });
    if (stop.interrupted.aborted) return null;
    await saveViews(shards.store, manifest);
    if (!pipeline.report) return null;
    const path = resolve(pipeline.folder, pipeline.report);
    await (await import('../reports/html/report.ts')).writeReport(shards, manifest, path);
    return path;
  }

  /** Reports progress, and winds the work down after a stop. Gives the function that ends both. */
  private watch(): () => void {
    const { options, stages, models } = this.build;
    const report = (): void => options.onProgress?.(stages.map(progressOf));
    const reporting = setInterval(() => this.guard(report), PROGRESS_INTERVAL);
    const ended = new AbortController();
    const on = (signal: AbortSignal | undefined, react: () => void): void =>
      signal?.addEventListener('abort', react, { signal: ended.signal });
    let landing: NodeJS.Timeout | undefined;
    on(options.abandonSignal, () => void models.abandon());
    // After other stops, calls in flight are waited for: they are being paid for.
    on(options.signal, () => {
      landing = setTimeout(() => void models.abandon(), LANDING_GRACE);
    });
    return () => {
      ended.abort();
      clearInterval(reporting);
      clearTimeout(landing);
      this.guard(report);
    };
  }

  private save(): void {
    const { stages, manifest, shards, stop } = this.build;
    for (const run of stages) run.snapshot();
    manifest.seconds = (Date.now() - Date.parse(manifest.started)) / 1000;
    try {
      this.keys.add(stages.flatMap((run) => run.usedKeys.splice(0)));
      saveRun(shards.store, manifest);
    } catch (error) {
      // A run that the full disk has already stopped still ends with its summary.
      if (!(isDiskFull(error) && stop.reason)) throw error;
    }
  }

  private guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.build.stop.absorb(error);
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
  return withBuild(source, new Store(options.store), options, (build) => new Run(build).complete());
}
