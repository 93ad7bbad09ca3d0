import { quoteName } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import { columnKey, unknownName } from '../../schemas/names.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { columnsFor, type ScoreFields } from '../../schemas/rows.ts';
import type { Built } from '../../store/cache.ts';
import { conform, quoteText } from '../../store/sql.ts';
import { Ledger } from '../ledger.ts';
import { keptName } from '../load/other-columns.ts';
import { columnsAs } from '../shape.ts';
import type { Shape, Slice, Stage, StageContext } from '../stage.ts';

/** Takes each reward from a column of the user's file, where it stands beside the reply that earned it. */
export function planRecorded(
  settings: SettingsOf<'score'>,
  column: string,
  given: Shape,
  { shards, restsOn }: StageContext,
): Stage {
  const idle = (['weights', 'models', 'options'] as const).find(
    (key) => Object.keys(settings[key]).length > 0,
  );
  if (idle || settings.control)
    throw settingError([idle ?? 'control'], 'With "column", no scorer runs. Remove it.');
  const columns = columnsAs('results', given);
  const theirs = Object.keys(columnsAs('table', given));
  const name = theirs.find((other) => other.toLowerCase() === keptName(columnKey(column)));
  if (name === undefined) throw settingError(['column'], unknownName('column', column, theirs));
  for (const { task } of Object.values(given.origins)) restsOn(`the reward column of "${task.name}"`, name);

  const value = `try_cast(${quoteName(name)} as double)`;
  const fault = `case when status = 'failed' then error
    when provider != 'column' then 'A recorded reward belongs to a logged reply, and this one is new.'
    when isfinite(${value}) is not true then ${quoteText(`There is no number in "${column}".`)} end`;
  const fields: Partial<Record<keyof ScoreFields, string>> = {
    reward: `if(_fault is null, ${value}, null)`,
    criteria: `if(_fault is null, map([${quoteText(name)}], [${value}]), null)`,
    error_type: "case when status = 'failed' then 'call_failed' when _fault is not null then 'bad_row' end",
    error: '_fault',
  };
  const rollouts = { ...columnsFor('rollouts'), ...columnsAs('table', given) };
  const selected = Object.entries(columns).map(([field, type]) =>
    field in fields
      ? `(${fields[field as keyof ScoreFields]})::${type} as ${field}`
      : conform(rollouts, { [field]: type }),
  );

  async function build({ input }: Slice): Promise<Built> {
    const rows = `(select *, ${fault} as _fault from (select ${conform(input.columns, rollouts)} from ${shards.relation(input)}))`;
    const ledger = new Ledger(shards);
    const failed = await shards.read<{ id: string; fault: string }>(
      `select rollout_id as id, _fault as fault from ${rows} where _fault is not null`,
    );
    for (const { id, fault: reason } of failed) ledger.fail(reason, `rollout ${id}`);
    ledger.keep(input.shards[0].rows - failed.length);
    return {
      shards: await shards.write(`select ${selected.join(', ')} from ${rows}`),
      ...(await ledger.close()),
    };
  }

  return {
    mode: 'each',
    view: 'results',
    shape: { kind: 'results', columns, origins: given.origins },
    key: name,
    fanOut: 1,
    build,
  };
}
