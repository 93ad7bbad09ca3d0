import { type Columns, quoteName } from '../../schemas/columns.ts';
import { settingError, UsageError } from '../../schemas/errors.ts';
import { columnKey, unknownName } from '../../schemas/names.ts';
import type { Options } from '../../schemas/options.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { columnsFor, RESERVED_COLUMNS, type Rollout } from '../../schemas/rows.ts';
import { FAILED_EARLIER } from '../../schemas/tally.ts';
import type { Built } from '../../store/cache.ts';
import { type FileRow, objectRow } from '../../store/files/file-row.ts';
import { parseExactly } from '../../store/files/json-row.ts';
import { missingColumn } from '../../store/files/read.ts';
import type { ShardSet } from '../../store/shards.ts';
import { conform } from '../../store/sql.ts';
import { BadRow } from '../jobs/read.ts';
import { Ledger } from '../ledger.ts';
import { columnsAs, inputShape } from '../shape.ts';
import { SHARD_SIZE, type Stage, type StageContext } from '../stage.ts';
import type { TaskSetup } from '../task-setup.ts';
import { Collector } from './collector.ts';
import { ProblemReader } from './problem-reader.ts';
import { itemsOf, promisedBy } from './written-items.ts';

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
  const ours = { ...columnsFor('problems'), written_by: 'VARCHAR' };
  const inherited: Columns = Object.fromEntries(
    Object.entries(columnsAs('table', given)).filter(([name]) => !Object.hasOwn(ours, name)),
  );
  const columns = { ...ours, ...inherited };
  // A parent's column must not stand in for a field that an item forgot, unless the user asked for it by name.
  const mapped = Object.values(settings.columns).map(columnKey);
  const lent = Object.keys(inherited).filter((name) =>
    reader.readsWholeRows ? !RESERVED_COLUMNS.has(name) : mapped.includes(columnKey(name)),
  );
  const { required, layouts = [], used } = reader.columns;
  const toWrite = [...required, ...(layouts[0] ?? [])].filter((name) => !lent.map(columnKey).includes(name));
  const textColumn = toWrite.length === 1 ? toWrite[0] : undefined;

  if (given.replySchemas) {
    const { names, listsTexts } = promisedBy(given.replySchemas);
    const present = [...names, ...lent.map(columnKey), ...(listsTexts && textColumn ? [textColumn] : [])];
    const missing = missingColumn(present, reader.columns);
    if (missing !== undefined && names.length > 0) {
      throw settingError(
        ['from'],
        `${unknownName('column', missing, present)} Add it to the rollout's "schema", or map it under "columns".`,
      );
    }
    if (names.length > 0) setup.columns = [...present, ...Object.keys(settings.columns)];
  }

  function rowOf(item: unknown, parent: Parent, place: string): FileRow {
    const row = objectRow(typeof item === 'string' && textColumn ? { [textColumn]: item } : item, place);
    if (!row.cells) return row;
    const fromParent = lent.map((name) => [columnKey(name), parent.inherited[name]]);
    return { place, cells: { ...Object.fromEntries(fromParent), ...row.cells } };
  }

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
    for await (const parents of parentsIn(inputs)) {
      const written: [Parent, FileRow][] = [];
      for (const parent of parents) {
        const place = `rollout ${parent.rollout_id}`;
        const items = itemsOf(parent, settings.list, [...required, ...used]);
        if (parent.status === 'failed') ledger.fail(FAILED_EARLIER, place, true);
        else if (items instanceof BadRow) ledger.drop(items.reason, place, items.detail);
        else if (items.length === 0) ledger.drop('empty list', place);
        else
          for (const [index, item] of items.entries())
            written.push([parent, rowOf(item, parent, `${place}, item ${index + 1}`)]);
      }
      for (const [index, row] of (await reader.read(written.map(([, row]) => row))).entries()) {
        const [{ group_id, rollout_id, inherited }] = written[index] as [Parent, FileRow];
        collector.take(row, () => ({ ...inherited, group_id, written_by: rollout_id }));
      }
    }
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
