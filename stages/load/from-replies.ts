import { crc32 } from 'node:zlib';
import { quoteName } from '../../schemas/columns.ts';
import { settingError, UsageError } from '../../schemas/errors.ts';
import type { Options } from '../../schemas/options.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { Rollout } from '../../schemas/rows.ts';
import { FAILED_EARLIER } from '../../schemas/tally.ts';
import type { Built } from '../../store/cache.ts';
import type { FileRow } from '../../store/files/file-row.ts';
import { parseExactly } from '../../store/files/json-row.ts';
import type { ShardSet } from '../../store/shards.ts';
import { conform } from '../../store/sql.ts';
import { IdTable } from '../id-table.ts';
import { BadRow } from '../jobs/read.ts';
import { Ledger } from '../ledger.ts';
import { inputShape } from '../shape.ts';
import { SHARD_SIZE, type Stage, type StageContext } from '../stage.ts';
import type { TaskSetup } from '../task-setup.ts';
import { Collector } from './collector.ts';
import { Heritage } from './heritage.ts';
import { ProblemReader } from './problem-reader.ts';
import { itemsOf } from './written-items.ts';

/** A reply, with the columns that its problems inherit. */
type Parent = Pick<Rollout, 'rollout_id' | 'group_id' | 'reply' | 'status'> & { inherited: Options };

/** Turns structured replies into problems, one for each item of their lists. */
export async function planReplies(
  settings: SettingsOf<'load'>,
  setup: TaskSetup,
  context: StageContext,
): Promise<Stage> {
  const { name: origin, shards, workers } = context;
  const given = inputShape(context, 'rollouts');
  const reader = new ProblemReader(setup, workers, { ...settings, replies: [], purpose: 'load' });
  const heritage = new Heritage(given, reader, settings.columns, setup.guideColumns);
  const { inherited, columns } = heritage;
  const present = heritage.checkSchema();
  setup.columns = present && [...present, ...Object.keys(settings.columns)];
  const { required, used } = reader.columns;

  async function* parentsIn(inputs: ShardSet[]): AsyncGenerator<Parent[]> {
    const fields = [
      '_none := null',
      ...Object.keys(inherited).map((name) => `${quoteName(name)} := ${quoteName(name)}`),
    ];
    for (const input of inputs) {
      for (const shard of input.shards) {
        const rows = `(select ${conform(input.columns, given.columns)} from ${shards.relation({ ...input, shards: [shard] })})`;
        // As text, so that no large whole number is rounded on the way.
        const parents = await shards.read<Omit<Parent, 'inherited'> & { json: string }>(
          `select rollout_id, group_id, reply, status, to_json(struct_pack(${fields.join(', ')}))::varchar as json from ${rows}`,
        );
        yield parents.map(({ json, ...parent }) => ({ ...parent, inherited: parseExactly(json) as Options }));
      }
    }
  }

  async function build(inputs: ShardSet[]): Promise<Built> {
    const ledger = new Ledger(shards);
    const collector = new Collector(shards, ledger, setup.task.shardSize ?? SHARD_SIZE);
    const ties = new IdTable();
    for await (const parents of parentsIn(inputs)) {
      const written: { parent: Parent; row: FileRow; fields: Options }[] = [];
      for (const parent of parents) {
        const place = `rollout ${parent.rollout_id}`;
        const items = itemsOf(parent, settings.list, [...required, ...used]);
        if (parent.status === 'failed') ledger.fail(FAILED_EARLIER, place);
        else if (items instanceof BadRow) ledger.drop(items.reason, place, items.detail);
        else if (items.length === 0) ledger.drop('empty list', place);
        else
          for (const [index, item] of items.entries())
            written.push({ parent, ...heritage.of(item, parent.inherited, `${place}, item ${index + 1}`) });
      }
      for (const [index, row] of (await reader.read(written.map((one) => one.row))).entries()) {
        const { parent, fields } = written[index] as (typeof written)[number];
        const { group_id, rollout_id } = parent;
        // What its task ties together must share a split, which two parents' groups need not.
        const tie = row.kind === 'problem' && row.problem.groupId;
        const [firstGroup = crc32(group_id)] = (tie && ties.add(tie, crc32(group_id))) || [];
        if (firstGroup === crc32(group_id))
          collector.take(row, () => ({ ...fields, group_id, written_by: rollout_id }));
        else ledger.drop('duplicate', row.place, 'A problem of another group asks the same.');
      }
    }
    if (collector.usesTools)
      throw settingError(
        ['task'],
        'These problems use tools. Export the replies, and load them from that file.',
      );
    const pages = await collector.write(columns, { origin, task: setup.task.name });
    const built = { shards: pages.map(({ shard }) => shard), ...(await ledger.close()) };
    const { kept, failed, reasons } = built.tally;
    const [first] = reasons;
    if (kept === 0 && failed === 0 && first)
      throw new UsageError(`No reply gave a problem. ${first.examples[0]} (${first.reason}).`);
    return built;
  }

  return {
    mode: 'all',
    view: 'problems',
    shape: { kind: 'problems', columns, origins: { [origin]: setup } },
    key: [origin, setup.code.hash, setup.options('problem', 'prompt').key, settings.columns, settings.list],
    build,
  };
}
