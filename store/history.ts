import type { Columns } from '../schemas/columns.ts';
import { liveRun, runIds } from './runs.ts';
import { columnTypes, emptyRelation, quotePath, quoteText } from './sql.ts';
import type { Store } from './store.ts';

// These views list every run, whichever is asked about. DuckDB reads the manifests as they stand.

const MAX_MANIFEST_BYTES = 32 * 1024 * 1024;

const RUN: Columns = {
  id: 'VARCHAR',
  pipeline: 'VARCHAR',
  status: 'VARCHAR',
  started: 'TIMESTAMP',
  date: 'DATE',
  limit: 'BIGINT',
};

function manifests(store: Store, wanted: Columns): string {
  const columns = { ...RUN, ...wanted };
  const options = `format = 'newline_delimited', hive_partitioning = false, ignore_errors = true, maximum_object_size = ${MAX_MANIFEST_BYTES}`;
  const files = `${quotePath(store.path('runs'))} || '/*.json'`;
  const read =
    runIds(store).length > 0
      ? `read_json(${files}, ${options}, columns = ${columnTypes(columns)})`
      : emptyRelation(columns);
  const status = `if(status = 'running' and id <> ${quoteText(liveRun(store) ?? '')}, 'killed', status)`;
  return `(select id as run, * exclude (id) replace (${status} as status) from ${read} where id is not null)`;
}

export function runsRelation(store: Store): string {
  const runs = manifests(store, {
    reason: 'VARCHAR',
    seconds: 'DOUBLE',
    calls: 'BIGINT',
    reused: 'BIGINT',
    failed: 'BIGINT',
    cost: 'DOUBLE',
    resumes: 'STRUCT(run VARCHAR)',
    revisions: 'MAP(VARCHAR, VARCHAR)',
    settings: 'JSON',
  });
  return `(select * replace (resumes.run as resumes) from ${runs})`;
}

export function metricsRelation(store: Store): string {
  const results =
    'STRUCT(stage VARCHAR, task VARCHAR, model VARCHAR, provider VARCHAR, rollouts BIGINT, scored BIGINT, truncated BIGINT, reward DOUBLE, margin DOUBLE, accuracy DOUBLE)[]';
  return `(select * exclude (results), unnest(results, recursive := true) from ${manifests(store, { results })})`;
}
