import { writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { atSetting, settingError, UsageError } from '../../schemas/errors.ts';
import type { Manifest } from '../../schemas/manifest.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { countReason, emptyTally, type Tally } from '../../schemas/tally.ts';
import { ExportFolder } from '../../store/export-folder.ts';
import { PARQUET_OPTIONS, type ShardSet, type Shards, unionRelation } from '../../store/shards.ts';
import { conform, quoteText } from '../../store/sql.ts';
import { describeQuery, isAtLeast, uniformShape } from '../shape.ts';
import type { PlanStage, Shape } from '../stage.ts';
import { type CardFacts, datasetCard } from './card.ts';
import { FORMATS, type Format } from './formats.ts';

type Settings = SettingsOf<'export'>;

/** The most input that goes into one file. DuckDB may hold all of it at once, so bytes are counted unpacked. */
const FILE_ROWS = 100_000;
const FILE_BYTES = 128 * 1024 * 1024;

const COPY_OPTIONS = { parquet: PARQUET_OPTIONS, jsonl: 'format json' };

/** SQL that gives the reason to leave a row out, or null to keep it. */
function exclusion({ takes }: Format, { include }: Settings, { kind }: Shape): string {
  if (takes === 'all') return 'null';
  if (takes === 'problems')
    return "case when row_number() over (partition by problem_id order by origin, ordinal) > 1 then 'repeats a problem' end";
  const statuses = ['ok', ...include].map(quoteText).join(', ');
  const unscored =
    kind === 'results' && !include.includes('unscored') ? "when reward is null then 'unscored'" : '';
  return `case when status not in (${statuses}) then status ${unscored} when regexp_full_match(reply, '\\s*') then 'empty reply' end`;
}

/** Consecutive shards, in batches of a file's size. */
async function batches(inputs: ShardSet[], store: Shards): Promise<ShardSet[][]> {
  const sizes = await store.unpackedBytes(inputs.flatMap((input) => input.shards));
  const all: ShardSet[][] = [];
  let [rows, bytes] = [Infinity, 0];
  for (const { shards, columns } of inputs) {
    let set: (ShardSet & { shards: ShardSet['shards'][number][] }) | undefined;
    for (const shard of shards) {
      const size = sizes.get(shard.file) ?? 0;
      if (rows + shard.rows > FILE_ROWS || bytes + size > FILE_BYTES) {
        all.push([]);
        [rows, bytes, set] = [0, 0, undefined];
      }
      if (!set) {
        set = { shards: [], columns };
        all.at(-1)?.push(set);
      }
      set.shards.push(shard);
      [rows, bytes] = [rows + shard.rows, bytes + size];
    }
  }
  return all;
}

export const plan: PlanStage<Settings> = async (settings, context) => {
  const { shards } = context;
  const format = FORMATS[settings.format];
  const given = uniformShape(context, format.needs);
  const target = new ExportFolder(resolve(context.folder, settings.to));
  if (
    !relative(target.path, shards.store.root).startsWith('..') ||
    !relative(shards.store.root, target.path).startsWith('..')
  ) {
    throw settingError(
      ['to'],
      'An export and the store cannot lie inside each other. Choose another folder.',
    );
  }
  await atSetting(['to'], () => target.check());

  const isPerProblem = format.takes === 'problems';
  const judged = `(select *, (${exclusion(format, settings, given)})::varchar as _reason from input)`;
  const kept = `from ${judged} where _reason is null`;
  const selected = await atSetting(['format'], () => format.select(given));
  const rowsWhere = (condition: string): string =>
    `select ${selected} ${kept} and ${condition}${isPerProblem ? ' order by origin, ordinal' : ''}`;
  const split = 'split' in given.columns ? "coalesce(split::varchar, 'train')" : "'train'";
  const query = rowsWhere('true');
  const columns = await describeQuery(context, (empty) => `with input as ${empty(given.columns)} ${query}`);

  function over(inputs: ShardSet[], sql: string): string {
    // A batch may lack the inputs that some columns come from.
    const all = unionRelation(shards.store, [...inputs, { shards: [], columns: given.columns }]);
    return `with input as not materialized (select ${conform(given.columns, given.columns)} from ${all}) ${sql}`;
  }

  async function count(inputs: ShardSet[]): Promise<Tally> {
    const tally = emptyTally();
    const sql = `select _reason as reason, count(*) as count from ${judged} group by 1 order by 1`;
    for (const row of await shards.read<{ reason: string | null; count: number }>(over(inputs, sql))) {
      if (row.reason === null) tally.kept = row.count;
      else countReason(tally, { fate: 'dropped', reason: row.reason, count: row.count, examples: [] });
    }
    return tally;
  }

  async function write(inputs: ShardSet[], run: Manifest, tally: Tally): Promise<void> {
    const splits = new Map<string, number>();
    const filesOf = new Map<string, ShardSet[][]>();
    // Repeats of a problem can lie anywhere in the input.
    for (const batch of isPerProblem ? [inputs] : await batches(inputs, shards)) {
      const sql = `select ${split} as name, count(*) as rows ${kept} group by 1 order by 2 desc, 1`;
      for (const { name, rows } of await shards.read<{ name: string; rows: number }>(over(batch, sql))) {
        if (!/^\w+$/.test(name))
          throw new UsageError(`"${name}" cannot name a split. Use letters, digits and "_".`);
        splits.set(name, (splits.get(name) ?? 0) + rows);
        filesOf.set(name, [...(filesOf.get(name) ?? []), batch]);
      }
    }
    const padded = (number: number): string => String(number).padStart(5, '0');
    for (const [name, files] of filesOf) {
      for (const [index, batch] of files.entries()) {
        const path = join(
          target.staging,
          'data',
          `${name}-${padded(index)}-of-${padded(files.length)}.${settings.file}`,
        );
        const rows = over(batch, rowsWhere(`${split} = ${quoteText(name)}`));
        await shards.database.session((session) =>
          session.run(`copy (${rows}) to ${quoteText(path)} (${COPY_OPTIONS[settings.file]})`),
        );
      }
    }
    const players =
      !isPerProblem && isAtLeast(given.kind, 'rollouts')
        ? await shards.read<CardFacts['players'][number]>(
            over(inputs, `select model, provider, count(*) as rows ${kept} group by all order by 1`),
          )
        : [];
    const facts = {
      run,
      stage: context.name,
      format: settings.format,
      summary: format.summary,
      file: settings.file,
    };
    await writeFile(join(target.staging, 'README.md'), datasetCard({ ...facts, splits, players, tally }));
  }

  return {
    mode: 'export',
    shape: { kind: 'table', columns, origins: {} },
    key: [query, settings.file],
    target,
    query,
    count,
    write,
  };
};
