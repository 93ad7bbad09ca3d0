import type { Manifest } from '../schemas/manifest.ts';
import { queryRun, type Workspace } from './query.ts';

/** How one model did on one task. Means leave out rollouts that have no score. */
export interface ResultSummary {
  stage: string;
  task: string;
  model: string;
  provider: string;
  rollouts: number;
  scored: number;
  truncated: number;
  reward: number | null;
  accuracy: number | null;
}

/** The summary's query, cut finer by any further columns. */
export function summarySql(...finer: string[]): string {
  const keys = ['stage', 'task', 'model', 'provider', ...finer].join(', ');
  return `select ${keys},
  count(*) as rollouts, count(reward) as scored, count_if(status = 'truncated') as truncated,
  avg(reward) as reward, avg(correct::int) as accuracy
from results group by all order by ${keys}`;
}

export async function summarize(workspace: Workspace, run: Manifest): Promise<ResultSummary[]> {
  return run.stages.some((stage) => stage.view === 'results') ? queryRun(workspace, run, summarySql()) : [];
}
