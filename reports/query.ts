import { messageOf, UsageError } from '../schemas/errors.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { unknownName } from '../schemas/names.ts';
import { type Database, sqlMistake } from '../store/database.ts';
import type { Store } from '../store/store.ts';
import { type RowBatch, rowBatches } from '../store/values.ts';
import { Views } from '../store/views.ts';

export interface Workspace {
  store: Store;
  database: Database;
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
    yield* rowBatches(await session.stream(sql));
  } catch (error) {
    throw explain(error, views);
  } finally {
    session.close();
  }
}

export function toObjects<Row>({ columns, rows }: RowBatch): Row[] {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]])) as Row);
}

export async function queryRuns<Row>(
  workspace: Workspace,
  runs: readonly Manifest[],
  sql: string,
): Promise<Row[]> {
  const batches: Row[][] = [];
  for await (const batch of streamQuery(workspace, runs, sql)) batches.push(toObjects(batch));
  return batches.flat();
}

export const queryRun = <Row>(workspace: Workspace, run: Manifest, sql: string): Promise<Row[]> =>
  queryRuns(workspace, [run], sql);
