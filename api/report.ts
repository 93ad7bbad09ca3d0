import { resolve } from 'node:path';
import { UsageError } from '../schemas/errors.ts';
import { namedRun } from '../store/run-names.ts';
import { Store } from '../store/store.ts';
import { assertReportPath } from '../store/writable.ts';
import { openWorkspace, type QueryOptions } from './query.ts';

/** Writes a run's HTML report, and gives its path. */
export async function report(options: QueryOptions & { out?: string } = {}): Promise<string> {
  if (options.run === 'all')
    throw new UsageError('A report covers one run. Give its id, which "rollmill runs" lists.');
  const store = new Store(options.store);
  const run = namedRun(store, options.run ?? 'latest', options);
  const path = resolve(options.out ?? 'report.html');
  assertReportPath(path);
  const workspace = await openWorkspace(store);
  try {
    await (await import('../reports/html/report.ts')).writeReport(workspace, run, path);
    return path;
  } finally {
    workspace.database.close();
  }
}
