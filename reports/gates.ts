import { atSetting, messageOf, settingError } from '../schemas/errors.ts';
import type { GateRecord, Manifest } from '../schemas/manifest.ts';
import type { Gate } from '../schemas/pipeline.ts';
import { preview } from '../schemas/text.ts';
import { subquery } from '../store/sql.ts';
import type { Value } from '../store/values.ts';
import { queryRun, type Workspace } from './query.ts';

const dropGate = (): Promise<typeof import('./drop-gate.ts')> => import('./drop-gate.ts');

/** Binds a gate against the views of a run that has no rows yet. */
async function checkSql(sql: string, workspace: Workspace, planned: Manifest): Promise<void> {
  const [first] = await queryRun<{ column_type: string }>(
    workspace,
    planned,
    `describe select * from ${subquery(sql)}`,
  );
  if (first?.column_type === 'BOOLEAN') return;
  throw settingError(
    [],
    `Its first column is ${first?.column_type}, not true or false. Compare it, as in "select avg(reward) >= 0.6 from results".`,
  );
}

export async function checkGates(
  gates: readonly Gate[],
  workspace: Workspace,
  planned: Manifest,
): Promise<void> {
  for (const [index, gate] of gates.entries()) {
    if ('sql' in gate) await atSetting(['gates', index, 'sql'], () => checkSql(gate.sql, workspace, planned));
    else if (!planned.stages.some(({ view }) => view === 'results'))
      throw settingError(['gates', index], 'It compares rewards, and no stage gives any. Add a score stage.');
    else
      await atSetting(['gates', index, 'against'], async () =>
        (await dropGate()).baselineOf(gate, workspace.store, planned),
      );
  }
}

/** Why a gate failed, or nothing if it passed. */
async function failureOf(sql: string, workspace: Workspace, run: Manifest): Promise<string | null> {
  const ask = async (rest: string): Promise<Record<string, Value> | undefined> =>
    (
      await queryRun<Record<string, Value>>(
        workspace,
        run,
        `select * from ${subquery(sql)} _gate(_verdict) ${rest} limit 1`,
      )
    )[0];
  const row = await ask('order by _verdict nulls first');
  if (!row) return 'it gave no rows';
  const { _verdict: verdict, ...others } = row;
  if (verdict === true) return null;
  const shown = Object.entries(others).map(([name, value]) => `, ${name} = ${preview(String(value), 60)}`);
  return `it gave ${verdict === null ? 'null, as happens over no rows' : 'false'}${shown.join('')}`;
}

/** A gate passes if it gives at least one row, and the first column of every row is true. */
export async function runGates(
  gates: readonly Gate[],
  workspace: Workspace,
  run: Manifest,
  isNewBaseline = false,
): Promise<GateRecord[]> {
  const records: GateRecord[] = [];
  for (const gate of gates) {
    if ('sql' in gate) {
      const detail = await failureOf(gate.sql, workspace, run).catch(messageOf);
      records.push({ ...gate, passed: detail === null, detail });
    } else
      records.push({
        name: gate.name,
        ...(await (await dropGate()).judgeDrop(gate, workspace, run, isNewBaseline)),
      });
  }
  return records;
}
