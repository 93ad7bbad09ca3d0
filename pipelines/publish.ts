import type { ExportRecord, Manifest } from '../schemas/manifest.ts';
import type { ExportStage } from '../stages/stage.ts';
import { inputSets } from './execute.ts';
import type { StageRun } from './stage-run.ts';

type ExportRun = StageRun & { stage: ExportStage };

const exportsOf = (runs: readonly StageRun[]): ExportRun[] =>
  runs.filter((run): run is ExportRun => run.stage.mode === 'export');

/** Counts each export's rows, so that gates can read them. */
export async function countExports(runs: readonly StageRun[]): Promise<void> {
  for (const run of exportsOf(runs)) {
    const inputs = inputSets(run);
    const counted = await run.cached([run.stage.key, inputs], async () => ({
      shards: [],
      tally: await run.stage.count(inputs),
    }));
    run.emit(counted, []);
    run.record.done = true;
  }
}

function obstacle(manifest: Manifest, rows: number): string | undefined {
  if (manifest.status === 'incomplete') return 'the run is incomplete';
  if (manifest.status === 'gates_failed') return 'a gate failed';
  if (manifest.limit !== null) return 'the run was limited';
  return rows === 0 ? 'it has no rows' : undefined;
}

/** Writes every export beside its target, and only then moves them into place. */
export async function publishExports(
  runs: readonly StageRun[],
  manifest: Manifest,
  interrupted: AbortSignal,
): Promise<void> {
  const staged: { run: ExportRun; key: string; record: ExportRecord }[] = [];
  try {
    for (const run of exportsOf(runs)) {
      const { target } = run.stage;
      const { name, tally } = run.record;
      const record = {
        stage: name,
        path: target.path,
        rows: tally.kept,
        published: false,
        reason: obstacle(manifest, tally.kept),
      };
      manifest.exports.push(record);
      if (record.reason) continue;
      const inputs = inputSets(run);
      // The card tells of the pipeline, the seed and each stage's counts.
      const card = [
        manifest.pipeline,
        manifest.settings.seed,
        manifest.stages.map((stage) => [stage.name, stage.tally.kept, stage.tally.dropped]),
      ];
      const key = run.hashKey([run.stage.key, inputs, card]);
      record.published = target.isCurrent(key);
      if (record.published) continue;
      staged.push({ run, key, record });
      target.begin();
      await run.stage.write(inputs, manifest, tally);
      interrupted.throwIfAborted();
    }
    // The run may have taken hours since the first check, and one refusal must hold back every export.
    for (const { run } of staged) run.stage.target.check();
    for (const { run, key, record } of staged) {
      await run.stage.target.publish(key);
      record.published = true;
    }
  } finally {
    for (const { run } of staged) run.stage.target.discard();
  }
}
