import { LEVELS } from '../../../schemas/difficulty.ts';
import { groupBy } from '../../../schemas/lists.ts';
import type { ResultSummary } from '../../../schemas/manifest.ts';
import { quoteText } from '../../../store/sql.ts';
import { summarySql } from '../../summary.ts';
import { barColumn } from '../charts/bars.ts';
import { type LineChart, lineCharts, MAX_POINTS } from '../charts/lines.ts';
import { countColumn, MODEL_COLUMN, type Row, table } from '../charts/table.ts';
import {
  CELL,
  type CellRow,
  cutShort,
  type Figure,
  figure,
  frame,
  MAX_TABLE_ROWS,
  placeIn,
  type Subject,
  sqlBlock,
} from '../figure.ts';
import { type Content, html } from '../markup.ts';
import { percent, shortName } from '../words.ts';

/** Means that were kept in the manifest, so that they outlast the rows. */
export function overall({ run }: Subject): Content {
  const place = placeIn(run);
  const rows = [...groupBy(run.results, place).values()]
    .flatMap((group) =>
      group.toSorted((a, b) => (b.reward ?? -Number.MAX_VALUE) - (a.reward ?? -Number.MAX_VALUE)),
    )
    .slice(0, MAX_TABLE_ROWS);
  const chart = table<ResultSummary>(
    rows,
    [
      MODEL_COLUMN,
      barColumn('Mean reward', rows, ({ reward, margin }) => ({ value: reward, margin }), true),
      rows.some(({ accuracy }) => accuracy !== null) && {
        title: 'Correct',
        kind: 'number',
        cell: ({ accuracy }) => accuracy !== null && percent(accuracy),
      },
      countColumn('Rollouts', (row) => row.rollouts),
      countColumn('Truncated', (row) => row.truncated),
      countColumn('Not scored', (row) => row.rollouts - row.scored),
    ],
    place,
  );
  return frame(
    'By task and model',
    'Intervals are 95%, and count the samples of one problem, or the problems of one group, as one draw. Means leave out what was not scored.',
    [
      chart,
      run.results.length > rows.length && cutShort(rows.length),
      run.freed
        ? sqlBlock(`select * from metrics where run = ${quoteText(run.id)}`)
        : sqlBlock(summarySql(), run.id),
    ],
  );
}

/** A panel for each task and a line for each model. A task with only one value of `x` is left out. */
export function modelLines(
  subject: Subject,
  about: Omit<Figure<Row>, 'draw'>,
  chart: Omit<LineChart, 'by'>,
): Promise<Content> {
  const place = placeIn(subject.run);
  const headingOf = (row: Row): string => place(row as CellRow);
  return figure<Row>(subject, {
    ...about,
    maxRows: MAX_POINTS,
    draw(all) {
      const rows = [...groupBy(all, headingOf).values()]
        .filter((group) => new Set(group.map((row) => row[chart.x])).size > 1)
        .flat();
      return rows.length > 0 && lineCharts(rows, { by: ['model'], headingOf, ...chart }, subject.run);
    },
  });
}

const BY_DIFFICULTY = `with groups as (
  select ${CELL}, difficulty, group_id, count(*) as n, sum(reward) as total
  from results where reward is not null and difficulty is not null group by all)
select ${CELL}, difficulty, sum(n) as scored, sum(total) / sum(n) as reward, margin95(total, n) as reward_margin
from groups group by all order by all`;

export const byDifficulty = (subject: Subject): Promise<Content> =>
  modelLines(
    subject,
    {
      title: 'By difficulty',
      caption: `Mean reward, from level 1 (${LEVELS[0]}) to 7 (${LEVELS[6]}).`,
      sql: BY_DIFFICULTY,
    },
    { x: 'difficulty', y: ['reward'] },
  );

const PASS_AT_K = `with tried as (
  select ${CELL}, group_id, problem_id, count(correct) as n, count(*) filter (correct) as c
  from results where correct is not null group by all),
ks as (select distinct unnest([1, 2, 4, 8, 16, 32, 64, 128, 256, max(n)]) as k from tried),
groups as (
  select ${CELL}, k, group_id, count(*) as n, sum(pass_at_k(tried.n, c, k)) as total
  from tried join ks on k <= tried.n group by all)
select ${CELL}, k, sum(n) as problems, sum(total) / sum(n) as pass, margin95(total, n) as pass_margin
from groups group by all order by all`;

export const passAtK = (subject: Subject): Promise<Content> =>
  modelLines(
    subject,
    {
      title: 'pass@k',
      caption:
        'The chance that at least one of k samples is correct, over the problems that have k scored samples.',
      sql: PASS_AT_K,
    },
    { x: 'k', y: ['pass'], xTitle: 'k', isLogarithmic: true },
  );

const CRITERIA = `select ${CELL}, criterion, avg(score) as mean, count(*) as scored
from (select ${CELL}, unnest(map_keys(criteria)) as criterion, unnest(map_values(criteria)) as score from results)
group by all order by all`;

type Criterion = CellRow & { criterion: string; mean: number };

/** Past this many, criteria no longer fit side by side. */
const MAX_ACROSS = 4;

function criteriaTable(rows: Criterion[], heading: string): Content {
  const names = [...new Set(rows.map(({ criterion }) => criterion))];
  if (names.length > MAX_ACROSS) {
    const bars = barColumn('Mean', rows, ({ mean }) => ({ value: mean }), true);
    return table<Criterion>(
      rows,
      [MODEL_COLUMN, bars],
      ({ criterion }) => `${heading}: ${shortName(criterion)}`,
    );
  }
  const models = [...new Map(rows.map((row) => [row.model, row])).values()];
  const bars = names.map((name) =>
    barColumn(
      shortName(name),
      models,
      ({ model }) => ({
        value: rows.find((row) => row.model === model && row.criterion === name)?.mean ?? null,
      }),
      true,
    ),
  );
  return table<Criterion>(models, [MODEL_COLUMN, ...bars], () => heading);
}

export const criteria = (subject: Subject): Promise<Content> =>
  figure<Criterion>(subject, {
    title: 'Criteria',
    caption: 'The mean of each part of the reward, before its weight.',
    sql: CRITERIA,
    maxRows: MAX_POINTS,
    draw: (rows) =>
      html`<div class="panels">${[...groupBy(rows, placeIn(subject.run))].map(([heading, group]) => criteriaTable(group, heading))}</div>`,
  });
