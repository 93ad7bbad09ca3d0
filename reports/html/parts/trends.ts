import { quoteText } from '../../../store/sql.ts';
import { lineCharts } from '../charts/lines.ts';
import { type Row, textOf } from '../charts/table.ts';
import { figure, type Subject } from '../figure.ts';
import type { Content } from '../markup.ts';
import { modelLines } from './rewards.ts';

const MAX_RUNS = 30;

export async function trends(subject: Subject): Promise<Content[]> {
  const { run } = subject;
  const upToNow = `pipeline = ${quoteText(run.pipeline)} and run <= ${quoteText(run.id)}`;
  const xText = ({ started }: Row): string => textOf(started).slice(5, 16);
  const axis = { x: 'run', xText, xTitle: 'Runs, by their start in UTC' };
  const rewards = await modelLines(
    subject,
    {
      title: 'Reward over runs',
      caption: `The last ${MAX_RUNS} runs that finished with no limit. Each is shown as it was scored at the time.`,
      isHistory: true,
      sql: `select stage, task, model, provider, run, started, reward, margin as reward_margin
from metrics
where ${upToNow} and status in ('complete', 'gates_failed') and "limit" is null
qualify dense_rank() over (order by run desc) <= ${MAX_RUNS} order by all`,
    },
    { ...axis, y: ['reward'] },
  );
  const spending = await figure<Row>(subject, {
    title: 'Cost and failures over runs',
    caption: `The last ${MAX_RUNS} runs, finished or not.`,
    isHistory: true,
    sql: `select run, started, status, cost as dollars, calls as calls_made, failed as failed_rows
from runs where ${upToNow}
qualify rank() over (order by run desc) <= ${MAX_RUNS} order by run`,
    draw(rows) {
      const [spent] = ['dollars', 'calls_made'].filter((name) => rows.some((row) => row[name]));
      const y = [spent ?? [], rows.some((row) => row.failed_rows) ? 'failed_rows' : []].flat();
      return rows.length > 1 && y.length > 0 && lineCharts(rows, { ...axis, y, by: [] }, run);
    },
  });
  return [rewards, spending];
}
