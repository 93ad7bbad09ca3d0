import type { DuckDBType } from '@duckdb/node-api';
import { messageOf, UsageError } from '../schemas/errors.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { unknownName } from '../schemas/names.ts';
import { type Database, sqlMistake } from '../store/database.ts';
import type { Store } from '../store/store.ts';
import { Views } from '../store/views.ts';
import { plainValue, type Value } from './values.ts';

export interface Workspace {
  store: Store;
  database: Database;
}

/** Some of a query's rows. A query with no rows gives one empty batch, which still has the columns. */
export interface RowBatch {
  columns: { name: string; type: DuckDBType }[];
  rows: Value[][];
}

function explain(error: unknown, views: Views): Error {
  const missing = /Table with name "?([^\s"]+)"? does not exist/.exec(messageOf(error))?.[1];
  return missing ? new UsageError(unknownName('view', missing, views.names)) : sqlMistake(error);
}

/** Streams a query over the views of some runs. */
export async function* streamQuery(
  { store, database }: Workspace,
  runs: readonly Manifest[],
  sql: string,
): AsyncGenerator<RowBatch> {
  const views = new Views(store, runs);
  const session = await database.connect();
  try {
    await views.create(session, sql);
    const result = await session.stream(sql);
    const columns = result
      .deduplicatedColumnNames()
      .map((name, index) => ({ name, type: result.columnType(index) }));
    let isEmpty = true;
    for await (const rows of result.yieldRows()) {
      isEmpty = false;
      yield {
        columns,
        rows: rows.map((row) => columns.map(({ type }, index) => plainValue(row[index] ?? null, type))),
      };
    }
    if (isEmpty) yield { columns, rows: [] };
  } catch (error) {
    throw explain(error, views);
  } finally {
    session.close();
  }
}

export function toObjects<Row>({ columns, rows }: RowBatch): Row[] {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])) as Row);
}

export async function queryRun<Row>(workspace: Workspace, run: Manifest, sql: string): Promise<Row[]> {
  const batches: Row[][] = [];
  for await (const batch of streamQuery(workspace, [run], sql)) batches.push(toObjects(batch));
  return batches.flat();
}
