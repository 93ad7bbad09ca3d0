import type { ExportRecord, Manifest } from '../schemas/manifest.ts';
import { rowsIn } from '../schemas/tally.ts';
import { formatCount, plural } from '../schemas/text.ts';
import { recipeOf, stepsOf } from '../stages/export/lineage.ts';
import type { Survey } from '../stages/export/survey.ts';
import type { ExportStage } from '../stages/stage.ts';
import type { ShardSet } from '../store/shards.ts';
import { inputSets } from './execute.ts';
import type { StageRun } from './stage-run.ts';

type ExportRun = StageRun & { stage: ExportStage };
type Surveys = Map<StageRun, Survey>;

const exportsOf = (runs: readonly StageRun[]): ExportRun[] =>
  runs.filter((run): run is ExportRun => run.stage.mode === 'export');

function inputsOf(run: ExportRun): ShardSet[] {
  const { prepare } = run.stage;
  return prepare ? [{ shards: run.output.inOrder(), columns: prepare.shape.columns }] : inputSets(run);
}

/** Counts each export's rows, so that gates can read them. If only a gate can still hold them back, it also stages them. */
export async function surveyExports(
  runs: readonly StageRun[],
  { reason, limit }: Manifest,
  note: (message: string) => void,
): Promise<Surveys> {
  const surveys: Surveys = new Map();
  for (const run of exportsOf(runs)) {
    const inputs = inputsOf(run);
    const built = await run.cached<Survey>([run.stage.key, inputs], async () => {
      const survey = await run.stage.survey(inputs, reason === null && limit === null);
      return { shards: [], tally: survey.tally, detail: survey };
    });
    run.emit(built, []);
    run.record.done = true;
    surveys.set(run, built.detail as Survey);
    for (const message of built.detail?.notes ?? []) note(`${run.record.name}: ${message}`);
  }
  return surveys;
}

/** The stages in which the last rows were lost, each with its commonest reason. */
function emptiers({ record, inputs }: StageRun): string[] {
  const { name, tally } = record;
  const isStarved = inputs.length > 0 && inputs.every((input) => input.record.shards.length === 0);
  if (isStarved) return [...new Set(inputs.flatMap(emptiers))];
  const [commonest] = tally.reasons.toSorted((a, b) => b.count - a.count);
  if (!commonest) return [`"${name}" gave none`];
  const { count, fate, reason } = commonest;
  return [
    `"${name}" kept none of ${plural(rowsIn(tally), 'row')} (${formatCount(count)} ${fate}: ${reason})`,
  ];
}

function obstacle(run: StageRun, manifest: Manifest, rows: number): string | undefined {
  if (manifest.status === 'incomplete') return 'the run is incomplete';
  if (manifest.status === 'gates_failed') return 'a gate failed';
  if (manifest.limit !== null) return 'the run was limited';
  return rows === 0 ? `it has no rows, since ${emptiers(run).join(' and ')}` : undefined;
}

/** Writes every export beside its target, and only then moves them into place. Trainers are fed last. */
export async function publishExports(
  runs: readonly StageRun[],
  surveys: Surveys | undefined,
  manifest: Manifest,
  interrupted: AbortSignal,
  notify: (message: string) => void = () => undefined,
): Promise<void> {
  const staged: { run: ExportRun; key: string; record: ExportRecord }[] = [];
  const due: ExportRun[] = [];
  for (const run of exportsOf(runs)) {
    const { target } = run.stage;
    const { name } = run.record;
    const survey = surveys?.get(run);
    const rows = survey?.rows ?? 0;
    const record = {
      stage: name,
      path: target.path,
      rows,
      published: false,
      reason: obstacle(run, manifest, rows),
    };
    manifest.exports.push(record);
    if (record.reason || !survey) continue;
    due.push(run);
    const inputs = inputsOf(run);
    const counts = stepsOf(manifest, name).map(({ tally }) => [tally.kept, tally.dropped, tally.failed]);
    // The card tells of settings and counts that may change while the rows do not.
    const key = run.hashKey([run.stage.key, inputs, recipeOf(manifest, name), counts]);
    record.published = target.isCurrent(key);
    if (record.published) continue;
    staged.push({ run, key, record });
    await run.stage.write(inputs, manifest, survey);
    interrupted.throwIfAborted();
  }
  // The run may have taken hours since the first check, and one refusal must hold back every export.
  for (const { run } of staged) run.stage.target.check();
  for (const { run, key, record } of staged) {
    await run.stage.target.publish(key);
    record.published = true;
  }
  for (const run of due) await run.stage.feed?.(inputsOf(run), notify);
}

/** Removes whatever was staged and not published. */
export function discardExports(runs: readonly StageRun[]): void {
  for (const { stage } of exportsOf(runs)) stage.target.discard();
}
