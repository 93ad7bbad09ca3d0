import { quoteText } from '../../../store/sql.ts';
import { lineCharts } from '../charts/lines.ts';
import { type Row, textOf } from '../charts/table.ts';
import { figure, type Subject } from '../figure.ts';
import type { Content } from '../markup.ts';
import { modelLines } from './rewards.ts';

const MAX_RUNS = 30;

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** The day, and the time too if another run shares that day. */
function startText({ run, started }: Row, all: readonly Row[]): string {
  const time = textOf(started);
  const isShared = all.some(
    (other) => other.run !== run && textOf(other.started).startsWith(time.slice(0, 10)),
  );
  return `${MONTHS[Number(time.slice(5, 7)) - 1]} ${Number(time.slice(8, 10))}${isShared ? ` ${time.slice(11, 16)}` : ''}`;
}

export async function trends(subject: Subject): Promise<Content[]> {
  const { run } = subject;
  const upToNow = `pipeline = ${quoteText(run.pipeline)} and run <= ${quoteText(run.id)}`;
  const axis = { x: 'run', xText: startText, xTitle: 'Runs, by their start in UTC' };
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
      return (
        rows.length > 1 && y.length > 0 && lineCharts(rows, { ...axis, y, by: [], isFromZero: true }, run)
      );
    },
  });
  return [rewards, spending];
}
