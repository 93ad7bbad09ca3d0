import { columnsOf } from '../schemas/columns.ts';
import { atSetting, settingError, UsageError } from '../schemas/errors.ts';
import type { Options } from '../schemas/options.ts';
import type { UserStageSettings } from '../schemas/pipeline.ts';
import { columnsFor, RESERVED_COLUMNS } from '../schemas/rows.ts';
import type { Built } from '../store/cache.ts';
import { Extension, readColumns } from './extend.ts';
import { Ledger } from './ledger.ts';
import { uniformShape } from './shape.ts';
import type { PlanStage, Slice } from './stage.ts';
import { resolveOptions } from './task-setup.ts';

function placeOf(row: Options, position: number): string {
  if (row.rollout_id) return `rollout ${row.rollout_id}`;
  return row.problem_id ? `problem ${row.problem_id}` : `row ${position + 1} of its shard`;
}

export const plan: PlanStage<UserStageSettings> = async (settings, context) => {
  const { shards, workers } = context;
  const given = uniformShape(context, 'table');
  const code = await atSetting(['use'], () => context.userStage(settings.use));
  const options = await atSetting(['options'], () =>
    resolveOptions(code.value.options ?? {}, settings.options, context.folder),
  );
  const added = columnsOf(code.value.adds ?? {});
  const taken = Object.keys(added).find(
    (name) => name !== 'split' && RESERVED_COLUMNS.has(name.toLowerCase()),
  );
  if (taken)
    throw settingError(
      ['use'],
      `It adds "${taken}", which is one of rollmill's own columns. Choose another name.`,
    );
  const columns = { ...given.columns, ...added };
  const settable = { ...columnsFor(given.kind), ...added };
  const job = {
    name: 'userRow',
    code,
    setup: { options: options.values, kind: given.kind },
    timeout: settings.timeout,
  } as const;

  async function build({ input }: Slice): Promise<Built> {
    const rows = (await readColumns<Options>(shards, input, given.columns)).map(({ _row, ...row }) => row);
    const results = await workers.map(job, rows);
    // Only columns that some row changed pass through JSON; the rest stay as they are stored.
    const changed = new Set(
      results.flatMap((result) =>
        !result.failure && 'changes' in result.value ? Object.keys(result.value.changes) : [],
      ),
    );
    const rewritten = Object.entries(settable).filter(([name]) => changed.has(name));
    const output = new Extension<Options>(shards, input, Object.fromEntries(rewritten));
    const ledger = new Ledger(shards);
    for (const [position, result] of results.entries()) {
      const row = rows[position] as Options;
      const place = placeOf(row, position);
      if (result.failure) ledger.lose(result.failure, place);
      else if ('dropped' in result.value) ledger.drop(result.value.dropped, place);
      else if ('mistake' in result.value)
        throw new UsageError(`${settings.use}, ${place}: ${result.value.mistake}`);
      else {
        output.add(position, position, {
          ...Object.fromEntries(rewritten.map(([name]) => [name, row[name]])),
          ...result.value.changes,
        });
        ledger.keep();
      }
    }
    return { shards: await output.write(columns), ...(await ledger.close()) };
  }

  return { mode: 'each', shape: { ...given, columns }, key: [code.hash, options.key], build };
};
