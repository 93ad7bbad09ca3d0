import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Table } from 'apache-arrow';
import { streamQuery, toObjects, type Workspace } from '../reports/query.ts';
import type { Manifest } from '../schemas/manifest.ts';
import { Database } from '../store/database.ts';
import { namedRuns } from '../store/run-names.ts';
import { assertHasRows, noRunsYet } from '../store/runs.ts';
import { Store } from '../store/store.ts';
import type { RowBatch, Value } from '../store/values.ts';
import { Views } from '../store/views.ts';
import { viewsScript } from '../store/views-script.ts';

export type { RowBatch, Value };

export interface QueryOptions {
  /** The store's folder. By default, `.rollmill` in the working folder. */
  store?: string;
  /** A run's id or tag, `latest` (the default), `previous`, `last-good` or `all`. */
  run?: string;
  /** The name of the pipeline that those are looked for in. By default, that of the store's latest run. */
  pipeline?: string;
}

/** Readers take no lock and write nothing to the store, so they work beside a run and on a read-only copy. */
export async function openWorkspace(store: Store): Promise<Workspace> {
  return { store, database: await Database.open({ spill: join(tmpdir(), `rollmill-${randomUUID()}`) }) };
}

function runsWithRows(store: Store, { run = 'latest', pipeline }: QueryOptions): Manifest[] {
  const runs = namedRuns(store, run, { pipeline });
  if (run !== 'all') runs.forEach(assertHasRows);
  return runs;
}

/** A query's rows in batches, in flat memory. */
export async function* queryBatches(sql: string, options: QueryOptions = {}): AsyncGenerator<RowBatch> {
  const store = new Store(options.store);
  const runs = runsWithRows(store, options);
  // Empty views would pass for a run that found nothing.
  if (runs.length === 0 && new Views(store, runs).namedIn(sql).length > 0) throw noRunsYet(store);
  const workspace = await openWorkspace(store);
  try {
    yield* streamQuery(workspace, runs, sql);
  } finally {
    workspace.database.close();
  }
}

/**
 * Runs SQL over a run's views.
 *
 *     await query('select model, avg(reward) as reward from results group by model')
 */
export async function query<Row = Record<string, Value>>(
  sql: string,
  options: QueryOptions = {},
): Promise<Row[]> {
  const batches: Row[][] = [];
  for await (const batch of queryBatches(sql, options)) batches.push(toObjects(batch));
  return batches.flat();
}

async function* arrowTables(sql: string, options: QueryOptions): AsyncGenerator<Table> {
  const { toArrow } = await import('../store/arrow.ts');
  for await (const batch of queryBatches(sql, options)) yield toArrow(batch);
}

/** The same as an Arrow table. */
export async function queryArrow(sql: string, options: QueryOptions = {}): Promise<Table> {
  const tables: Table[] = [];
  for await (const table of arrowTables(sql, options)) tables.push(table);
  return (tables[0] as Table).concat(...tables.slice(1));
}

/** The same as the bytes of an Arrow IPC file. */
export async function queryArrowFile(sql: string, options: QueryOptions = {}): Promise<Uint8Array> {
  const { tableToIPC } = await import('apache-arrow');
  return tableToIPC(await queryArrow(sql, options), 'file');
}

/** SQL that makes a run's views in any DuckDB. */
export async function viewsSql(options: QueryOptions = {}): Promise<string> {
  const store = new Store(options.store);
  const runs = runsWithRows(store, options);
  if (runs.length === 0) throw noRunsYet(store);
  return viewsScript(store, runs);
}
