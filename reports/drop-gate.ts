import { contentId } from '../schemas/hash.ts';
import { ATTEMPT, type GateRecord, type Manifest, modelBasis, shardsOf } from '../schemas/manifest.ts';
import { samplingKey, samplingOf } from '../schemas/model.ts';
import type { DropGate } from '../schemas/pipeline.ts';
import { plural } from '../schemas/text.ts';
import { findRun, namedRun } from '../store/run-names.ts';
import { isPresent } from '../store/shards.ts';
import type { Store } from '../store/store.ts';
import { compare, type PairedResult, sideSql } from './compare.ts';
import { queryRuns, type Workspace } from './query.ts';
import { isBeyondChance, LEAST_GROUPS } from './significance.ts';

const MOVING = ['last-good', 'previous'];

type Verdict = Pick<GateRecord, 'passed' | 'detail'>;

/** A tag or an id stays the baseline after a run has passed, so the next night would fail again. */
function remedyFor({ against }: DropGate, baseline: Manifest): string {
  const repeat = 'To go on from this run, repeat it with --new-baseline';
  if (MOVING.includes(against)) return `${repeat}.`;
  return against === baseline.id ? `${repeat}, and change "against".` : `${repeat} --tag ${against}.`;
}

/** A first run has no baseline, but a tag or an id that names nothing is a mistake. */
export function baselineOf(
  { against }: DropGate,
  store: Store,
  { pipeline, id }: Manifest,
): Manifest | undefined {
  const find = MOVING.includes(against) ? findRun : namedRun;
  return find(store, against, { pipeline, before: id });
}

/** All that makes a model's replies new although its prompts are the same. */
function askingOf({ stages, settings }: Manifest, model: string): string[] {
  return stages
    .filter((stage) => stage.view === 'rollouts' && stage.basis[modelBasis(model)])
    .map(({ name, basis }) =>
      contentId([
        basis[modelBasis(model)],
        basis[ATTEMPT],
        samplingKey(samplingOf(settings.stages[name] ?? {})),
      ]),
    );
}

/**
 * The pairs in which some sample that both runs have a reply to is not the baseline's own.
 * Old weights also answer a call that had failed, or a further sample, so those tell nothing.
 */
async function measuredAnew(
  workspace: Workspace,
  run: Manifest,
  baseline: Manifest,
  results: PairedResult[],
): Promise<PairedResult[]> {
  const columns =
    'problem_id, sample, status, hash(problem_id, sample, system, messages, reply, reasoning, status) as content';
  const rows = await queryRuns<{ pair: number }>(
    workspace,
    [run, baseline],
    `with a as (${sideSql(
      { run },
      results.map(({ a }) => a),
      columns,
    )}),
      b as materialized (${sideSql(
        { run: baseline },
        results.map(({ b }) => b),
        columns,
      )})
    select distinct pair from (from a where status <> 'failed')
    semi join (from b where status <> 'failed') using (pair, problem_id, sample)
    anti join b using (pair, content)`,
  );
  return results.filter(({ a, b }, pair) => {
    const before = askingOf(baseline, b.model);
    return (
      rows.some((row) => row.pair === pair) ||
      (!askingOf(run, a.model).some((asking) => before.includes(asking)) && before.length > 0)
    );
  });
}

function isRealDrop({ difference, high, groups }: PairedResult, tolerance: number, tests: number): boolean {
  return (
    difference !== null &&
    high !== null &&
    difference < -tolerance &&
    isBeyondChance(difference, high - difference, groups, tests)
  );
}

const nameOf = ({ a }: PairedResult): string => `${a.model} on ${a.task}`;

function fall(result: PairedResult): string {
  const [from, to, low, high] = [result.rewardB, result.rewardA, result.low, result.high].map((value) =>
    value?.toFixed(3),
  );
  return `${nameOf(result)} fell from ${from} to ${to} over ${plural(result.shared, 'problem')} (95% interval of the change: ${low} to ${high})`;
}

async function verdictOn(
  gate: DropGate,
  workspace: Workspace,
  run: Manifest,
  baseline: Manifest,
): Promise<Verdict> {
  const since = `since run ${baseline.id}`;
  const remedy = remedyFor(gate, baseline);
  const fails = (detail: string): Verdict => ({ passed: false, detail });
  const scored = baseline.stages.filter(({ view }) => view === 'results');
  if (baseline.freed || !shardsOf(scored).every((shard) => isPresent(workspace.store, shard)))
    return fails(`the rows of run ${baseline.id} are no longer in the store. ${remedy}`);
  const { results, unpaired } = await compare(workspace, { run }, { run: baseline }, 0);
  const scoring = [...new Set(results.flatMap((result) => result.scoring))];
  if (scoring.length > 0)
    return fails(
      `the scorer or judge has changed ${since}, so rewards cannot be compared: ${scoring.join(', ')}. ${remedy}`,
    );
  const judged = results.filter(({ groups }) => groups >= LEAST_GROUPS);
  // A trial publishes nothing, and can be no baseline.
  if (judged.length === 0 && run.limit !== null)
    return { passed: true, detail: 'with this --limit there are too few problems to compare' };
  if (judged.length === 0)
    return fails(
      `too few problems are shared with run ${baseline.id} to compare. Keep a fixed set beside the new ones. ${remedy}`,
    );

  const anew = await measuredAnew(workspace, run, baseline, judged);
  // A scripted player's new replies must not cover for a model whose weights never changed.
  const isReal = ({ a }: PairedResult): boolean => a.provider !== 'scripted';
  if (!anew.some((result) => isReal(result) || !judged.some(isReal)))
    return fails(
      `nothing new was measured: every reply to the shared problems came from run ${baseline.id}. If the weights have changed, set "revision".`,
    );
  const drops = anew.filter((result) => isRealDrop(result, gate.tolerance, anew.length));
  if (drops.length > 0) return fails(`${since}, ${drops.map(fall).join('; ')}. ${remedy}`);

  const passedOver = [
    ...judged.filter((result) => !anew.includes(result)).map((result) => `${nameOf(result)} (no new reply)`),
    ...results
      .filter((result) => !judged.includes(result))
      .map((result) => `${nameOf(result)} (too few shared problems)`),
    ...unpaired.map(({ model, task }) => `${model} on ${task} (in one run only)`),
  ];
  const left = passedOver.length > 0 ? `. Not compared: ${passedOver.join(', ')}` : '';
  return { passed: true, detail: `no real drop ${since} in ${plural(anew.length, 'comparison')}${left}` };
}

/** Judges each task and model apart, on the problems that this run shares with its baseline. */
export async function judgeDrop(
  gate: DropGate,
  workspace: Workspace,
  run: Manifest,
  isNewBaseline: boolean,
): Promise<Verdict> {
  if (run.results.length === 0) return { passed: false, detail: 'the run has no results' };
  const baseline = baselineOf(gate, workspace.store, run);
  if (!baseline) return { passed: true, detail: 'there is no earlier run to compare with' };
  const { passed, detail } = await verdictOn(gate, workspace, run, baseline);
  return passed || !isNewBaseline
    ? { passed, detail }
    : {
        passed: true,
        detail: `by --new-baseline, although ${detail?.replace(` ${remedyFor(gate, baseline)}`, '')}`,
      };
}
