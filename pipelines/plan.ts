import { relative, resolve } from 'node:path';
import { checkGates } from '../reports/gates.ts';
import { checkSections } from '../reports/sections.ts';
import { atSetting, settingError } from '../schemas/errors.ts';
import { type Manifest, modelBasis } from '../schemas/manifest.ts';
import type { Task } from '../schemas/task.ts';
import { stagePlanner } from '../stages/index.ts';
import type { Code, Workers } from '../stages/jobs/workers.ts';
import type { Input, StageContext } from '../stages/stage.ts';
import { Database } from '../store/database.ts';
import type { Shards } from '../store/shards.ts';
import { assertReportPath } from '../store/writable.ts';
import { loadTask, loadUserStage } from './code/load-code.ts';
import type { Pipeline } from './file/pipeline.ts';
import type { ModelSet } from './model-set.ts';
import type { StageRun } from './stage-run.ts';

export interface Services {
  shards: Shards;
  workers: Workers;
  models: ModelSet;
  stopped: AbortSignal;
  note(message: string): void;
}

const asInput = (run: StageRun): Input => ({ ...run.stage.shape, name: run.declared.name });

const isInside = (folder: string, path: string): boolean => !relative(folder, path).startsWith('..');

/** One export would wipe out whatever else is written inside it. */
async function checkOutputs({ report, folder }: Pipeline, runs: readonly StageRun[]): Promise<void> {
  const targets = runs.flatMap(({ stage, declared }) =>
    stage.mode === 'export' ? { name: declared.name, path: stage.target.path } : [],
  );
  for (const { name, path } of targets) {
    const outer = targets.find((other) => other.name !== name && isInside(other.path, path));
    if (outer)
      throw settingError(
        ['stages', name, 'to'],
        `It overlaps the folder of "${outer.name}". Give each export its own.`,
      );
  }
  if (report === undefined) return;
  const path = resolve(folder, report);
  const around = targets.find((target) => isInside(target.path, path));
  if (around)
    throw settingError(['report'], `It lies inside the export "${around.name}". Put it beside that folder.`);
  await atSetting(['report'], () => assertReportPath(path));
}

/** Finds every mistake that can be found without paying for a call, and leaves each run with its stage. */
export async function planStages(
  pipeline: Pipeline,
  runs: readonly StageRun[],
  manifest: Manifest,
  services: Services,
): Promise<void> {
  const { folder } = pipeline;
  const tasks = new Map<string, Promise<Code<Task>>>();
  let sealed: Promise<Database> | undefined;

  const contextOf = (run: StageRun): StageContext => ({
    ...services,
    name: run.declared.name,
    inputs: run.inputs.map(asInput),
    consulted: run.consulted.map(asInput),
    isScattered: run.hasScatteredInput,
    folder,
    seed: pipeline.seed,
    limit: manifest.limit ?? undefined,
    attempt: run.attempt,
    hasBudget: pipeline.budget !== undefined,
    models: pipeline.models,
    async model(name) {
      run.record.models = [...new Set([...(run.record.models ?? []), name])];
      const model = await services.models.get(name);
      if (model) run.restsOn(modelBasis(name), model.replyKey);
      if (model?.provider.revision) manifest.revisions[name] = model.provider.revision;
      return model;
    },
    async task(reference) {
      if (!tasks.has(reference)) tasks.set(reference, loadTask(reference, folder));
      const code = await (tasks.get(reference) as Promise<Code<Task>>);
      run.restsOn(`the code of "${code.value.name}"`, code.hash);
      return code;
    },
    async userStage(path) {
      const code = await loadUserStage(path, folder);
      run.restsOn(`the code of ${path}`, code.hash);
      return code;
    },
    restsOn: (name, content) => run.restsOn(name, content),
    sealedDatabase() {
      sealed ??= Database.open({ sealed: true });
      return sealed;
    },
    cached: (key, build) => run.cached(key, build),
    count: (answer, model) => run.count(answer, model),
    note: (message) => services.note(`${run.declared.name}: ${message}`),
  });

  try {
    for (const run of runs) {
      const { name, kind, settings } = run.declared;
      const plan = await stagePlanner(kind);
      run.stage = await atSetting(['stages', name], () => plan(settings, contextOf(run)));
    }
    await checkOutputs(pipeline, runs);
    await checkGates(pipeline.gates, services.shards, manifest);
    await checkSections(pipeline.sections, services.shards, manifest);
  } finally {
    (await sealed)?.close();
  }
}
