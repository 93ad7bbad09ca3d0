import { runBasisChanges, type SettingChange, settingChanges, settingsOf } from '../schemas/changes.ts';
import { assertHasRows } from '../store/runs.ts';
import { quoteText } from '../store/sql.ts';
import { type Cell, type Pairing, pairCells, type Side, scoringChanges } from './pairing.ts';
import { queryRuns, type Workspace } from './query.ts';

/** How two cells did on the problems that both scored. Each problem counts once, with the mean of its samples. */
export interface PairedResult {
  a: Cell;
  b: Cell;
  shared: number;
  /** The clusters among them, by `group_id`. */
  groups: number;
  rewardA: number | null;
  rewardB: number | null;
  /** A minus B, with its clustered standard error and 95% interval. */
  difference: number | null;
  standardError: number | null;
  low: number | null;
  high: number | null;
  /** Problems that A passes and B fails, and the other way round. */
  better: number;
  worse: number;
  /** Problems that the other side lacks. */
  onlyA: number;
  onlyB: number;
  /** Rollouts with no reward. */
  unscoredA: number;
  unscoredB: number;
  /** What differs between their scorers or judges. */
  scoring: string[];
}

export interface Flipped {
  task: string;
  /** The model of A, and its name in B. */
  model: string;
  modelB: string;
  problem_id: string;
  /** How A did, against B. */
  kind: 'worse' | 'better';
  rewardA: number;
  rewardB: number;
}

export interface Comparison<Flip = Flipped> {
  a: { run: string; model: string | null };
  b: { run: string; model: string | null };
  results: PairedResult[];
  /** The problems that flipped, those that got worse first. */
  flipped: Flip[];
  /** Tasks and models that only one side has. */
  unpaired: Pairing['unpaired'];
  settings: SettingChange[];
  /** The files, code and models that differ. */
  changed: string[];
  /** The query behind `results`, over the views of both runs. */
  sql: string;
}

/** The rows of one side, each with the number of its pair. */
export function sideSql({ run }: Side, cells: Cell[], columns: string): string {
  const listed = cells.map(
    ({ stage, task, model }, pair) => `(${pair}, ${[stage, task, model].map(quoteText).join(', ')})`,
  );
  return `select pair, ${columns}
  from (select * from results where run = ${quoteText(run.id)})
  join (values ${listed.join(', ')}) _cells(pair, stage, task, model) using (stage, task, model)`;
}

function pairedSql(a: Side, b: Side, pairs: Pairing['pairs'], flips: number): string {
  const means =
    'problem_id, min(group_id) as group_id, avg(reward) as reward, avg(correct::int) >= 0.5 as passes, count(*) - count(reward) as unscored';
  const side = (given: Side, at: 0 | 1): string =>
    `${sideSql(
      given,
      pairs.map((pair) => pair[at]),
      means,
    )} group by all`;
  const largest = (which: string): string =>
    `arg_min({'problem_id': problem_id, 'rewardA': a, 'rewardB': b}, (-abs(a - b), problem_id), ${Math.max(1, flips)}) filter (${which})`;
  return `with a as (${side(a, 0)}),
b as (${side(b, 1)}),
problems as materialized (
  select pair, problem_id, a.group_id, a.reward as a, b.reward as b, a.unscored as unscored_a, b.unscored as unscored_b,
    if(a.reward + b.reward is null, 0, coalesce(a.passes::int - b.passes::int, sign(trunc(2 * (a.reward - b.reward))))) as flip
  from a full join b using (pair, problem_id)),
groups as (select pair, sum(a - b) as total, count(*) as n from problems where a - b is not null group by pair, group_id)
select * from (
  select pair, count(a - b) as shared, avg(a + 0 * b) as "rewardA", avg(b + 0 * a) as "rewardB", avg(a - b) as difference,
    count_if(flip > 0) as better, count_if(flip < 0) as worse,
    count_if(unscored_b is null) as "onlyA", count_if(unscored_a is null) as "onlyB",
    sum(unscored_a) as "unscoredA", sum(unscored_b) as "unscoredB",
    ${largest('flip < 0')} as most_worse,
    ${largest('flip > 0')} as most_better
  from problems group by pair)
left join (
  select pair, count(*) as groups, clustered_se(total, n) as "standardError", margin95(total, n) as margin
  from groups group by pair) using (pair)
order by pair`;
}

type PairRow = Omit<PairedResult, 'a' | 'b' | 'low' | 'high' | 'scoring'> &
  Record<'most_worse' | 'most_better', Pick<Flipped, 'problem_id' | 'rewardA' | 'rewardB'>[] | null> & {
    pair: number;
    margin: number | null;
  };

function differingSettings(a: Side, b: Side): SettingChange[] {
  const [left, right] = [settingsOf(a.run), settingsOf(b.run)];
  if (a.model === undefined || b.model === undefined || a.model === b.model)
    return settingChanges(left, right);
  return [
    ...settingChanges(left.models[a.model], right.models[b.model], ['model']),
    ...settingChanges({ ...left, models: null }, { ...right, models: null }),
  ];
}

/** Pairs the problems of two runs, or of two models. It lists up to `flips` flipped problems each way for each pair. */
export async function compare(workspace: Workspace, a: Side, b: Side, flips: number): Promise<Comparison> {
  for (const { run } of [a, b]) assertHasRows(run);
  const { pairs, unpaired } = pairCells(a, b);
  const sql = pairs.length > 0 ? pairedSql(a, b, pairs, flips) : '';
  const runs = a.run.id === b.run.id ? [a.run] : [a.run, b.run];
  const rows = sql ? await queryRuns<PairRow>(workspace, runs, sql) : [];
  const results: PairedResult[] = [];
  const flipped: Flipped[] = [];
  for (const { pair, margin, most_worse: worse, most_better: better, groups, ...row } of rows) {
    const cells = pairs[pair] as [Cell, Cell];
    const bound = (sign: number): number | null =>
      margin === null ? null : (row.difference ?? 0) + sign * margin;
    const scoring = scoringChanges(a.run, b.run, cells);
    results.push({
      a: cells[0],
      b: cells[1],
      ...row,
      groups: groups ?? 0,
      low: bound(-1),
      high: bound(1),
      scoring,
    });
    const [{ task, model }, { model: modelB }] = cells;
    for (const [kind, found] of [
      ['worse', worse],
      ['better', better],
    ] as const)
      for (const flip of (found ?? []).slice(0, flips)) flipped.push({ task, model, modelB, kind, ...flip });
  }
  const named = ({ run, model }: Side): Comparison['a'] => ({ run: run.id, model: model ?? null });
  return {
    a: named(a),
    b: named(b),
    results,
    flipped,
    unpaired,
    settings: differingSettings(a, b),
    changed: runBasisChanges(a.run, b.run),
    sql,
  };
}
