import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Columns, quoteName } from '../schemas/columns.ts';
import { atSetting, settingError } from '../schemas/errors.ts';
import { fileHash } from '../schemas/file-hash.ts';
import type { Shard } from '../schemas/manifest.ts';
import type { SettingsOf } from '../schemas/pipeline.ts';
import { columnsFor, EPISODE_COLUMNS } from '../schemas/rows.ts';
import { countReason, emptyTally } from '../schemas/tally.ts';
import type { Built } from '../store/cache.ts';
import { sqlMistake } from '../store/database.ts';
import { type ShardSet, unionRelation } from '../store/shards.ts';
import { conform, quotePath, subquery } from '../store/sql.ts';
import { writeShards } from './cut.ts';
import { describeQuery, kindOf, mergeShapes } from './shape.ts';
import type { PlanStage, StageContext } from './stage.ts';

interface Table {
  name: string;
  relation: string;
  columns: Columns;
  hash: string;
}

async function fileTable(name: string, file: string, { folder, shards }: StageContext): Promise<Table> {
  const path = resolve(folder, file);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw settingError([], `There is no file ${path}.`);
  const relation = `(select * from ${quotePath(path)})`;
  const columns = await shards.database
    .session((session) => session.describe(relation))
    .catch((error: unknown) => {
      throw sqlMistake(error);
    });
  return { name, relation, columns, hash: await fileHash(path) };
}

export const plan: PlanStage<SettingsOf<'sql'>> = async (settings, context) => {
  const { shards, inputs } = context;
  const given = mergeShapes(inputs);
  const files: Table[] = [];
  for (const [name, file] of Object.entries(settings.files)) {
    const table = await atSetting(['files', name], () => fileTable(name, file, context));
    context.restsOn(`the file ${file}`, table.hash);
    files.push(table);
  }

  /** The user's query, with each input under its own name and all of them together as `input`. */
  function bound(all: string, each: string[], fileRelations: string[]): string {
    const tables = new Map([
      ['input', all],
      ...inputs.map(({ name }, index) => [name, each[index]] as const),
      ...files.map(({ name }, index) => [name, fileRelations[index]] as const),
    ]);
    const named = [...tables].map(
      ([name, relation]) => `${quoteName(name)} as not materialized (select * from ${relation})`,
    );
    return `with ${named.join(', ')} select * from ${subquery(settings.query)}`;
  }

  const described = await atSetting(['query'], () =>
    describeQuery(context, (empty) =>
      bound(
        empty(given.columns),
        inputs.map((input) => empty(input.columns)),
        files.map((file) => empty(file.columns)),
      ),
    ),
  );
  const kind = kindOf(described);
  // Our columns keep their types, and Parquet has no integer as wide as a sum's.
  const theirs = Object.entries(described).map(([name, type]) => [
    name,
    type.replace(/\bU?HUGEINT\b/g, 'BIGINT'),
  ]);
  const episodic = Object.entries(EPISODE_COLUMNS).filter(
    ([name]) => kind !== 'table' && name in described && name in given.columns,
  );
  const columns: Columns = { ...Object.fromEntries([...theirs, ...episodic]), ...columnsFor(kind) };

  async function build(sets: ShardSet[]): Promise<Built> {
    const query = bound(
      unionRelation(shards.store, sets),
      sets.map((set) => shards.relation(set)),
      files.map((file) => file.relation),
    );
    const written = await writeShards(
      shards,
      `select ${conform(described, columns)} from (${query})`,
      kind !== 'table',
    ).catch((error: unknown) => {
      throw sqlMistake(error);
    });
    const count = (list: readonly Shard[]): number => list.reduce((sum, shard) => sum + shard.rows, 0);
    const tally = { ...emptyTally(), kept: count(written) };
    const fewer = Math.max(0, count(sets.flatMap((set) => set.shards)) - tally.kept);
    countReason(tally, { fate: 'dropped', reason: 'the query gave fewer rows', count: fewer, examples: [] });
    return { shards: written, tally };
  }

  const key = [
    settings.query,
    inputs.map((input) => input.name),
    files.map(({ name, hash }) => [name, hash]),
  ];
  return { mode: 'all', shape: { ...given, kind, columns }, key, build };
};
