import { resolve } from 'node:path';
import { UsageError } from '../schemas/errors.ts';
import { namedRun } from '../store/run-names.ts';
import { Store } from '../store/store.ts';
import { assertReportPath } from '../store/writable.ts';
import { openWorkspace, type QueryOptions } from './query.ts';

export interface ReportOptions extends QueryOptions {
  /** Where to write it. By default, `report.html`. */
  out?: string;
  /** A file whose `sections` take the place of the run's own, such as the pipeline file. */
  sections?: string;
}

/** Writes a run's HTML report, and gives its path. */
export async function report(options: ReportOptions = {}): Promise<string> {
  if (options.run === 'all')
    throw new UsageError('A report covers one run. Give its id, which "rollmill runs" lists.');
  const store = new Store(options.store);
  const run = namedRun(store, options.run ?? 'latest', options);
  const path = resolve(options.out ?? 'report.html');
  assertReportPath(path);
  const workspace = await openWorkspace(store);
  try {
    if (options.sections !== undefined)
      run.sections = await (await import('./report-sections.ts')).readSections(
        options.sections,
        workspace,
        run,
      );
    await (await import('../reports/html/report.ts')).writeReport(workspace, run, path);
    return path;
  } finally {
    workspace.database.close();
  }
}
