import type { Manifest, ResultSummary } from '../schemas/manifest.ts';
import { queryRun, type Workspace } from './query.ts';

/** The summary's query, cut finer by any further columns. */
export function summarySql(...finer: string[]): string {
  const keys = ['stage', 'task', 'model', 'provider', ...finer].join(', ');
  return `with groups as (
  select ${keys}, group_id, count(*) as rollouts, count(reward) as n, sum(reward) as total,
    count_if(status = 'truncated') as truncated, count(correct) as judged, count_if(correct) as passed
  from results group by all)
select ${keys},
  sum(rollouts) as rollouts, sum(n) as scored, sum(truncated) as truncated,
  sum(total) / sum(n) as reward, margin95(total, n) as margin, sum(passed) / nullif(sum(judged), 0) as accuracy
from groups group by all order by ${keys}`;
}

export async function summarize(workspace: Workspace, run: Manifest): Promise<ResultSummary[]> {
  return run.stages.some((stage) => stage.view === 'results') ? queryRun(workspace, run, summarySql()) : [];
}
