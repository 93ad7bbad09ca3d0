import { LEVELS } from '../../schemas/difficulty.ts';
import type { ResultSummary } from '../../schemas/manifest.ts';
import { formatCount } from '../../schemas/text.ts';
import { summarySql } from '../summary.ts';
import { type Column, type Content, html, type Markup, table } from './markup.ts';

export type Ask = <Row>(sql: string) => Promise<Row[]>;

type Player = Pick<ResultSummary, 'stage' | 'task' | 'model' | 'provider'>;

const TAGS: Record<string, string> = { scripted: 'scripted', column: 'from file' };

export function playerName({ model, provider }: Pick<Player, 'model' | 'provider'>): Markup {
  return html`<span class="name">${model} ${TAGS[provider] && html`<span class="tag">${TAGS[provider]}</span>`}</span>`;
}

export const countColumn = <Row>(title: string, count: (row: Row) => number): Column<Row> => ({
  title,
  cell: (row) => formatCount(count(row)),
  isNumber: true,
});

function playerColumns<Row extends Player>(rows: Row[]): (Column<Row> | false)[] {
  return [
    new Set(rows.map((row) => row.stage)).size > 1 && { title: 'Stage', cell: (row) => row.stage },
    { title: 'Task', cell: (row) => row.task },
    { title: 'Model', cell: playerName },
  ];
}

/** Bars start at zero, on a scale that holds 0 to 1 and every value. */
export function barColumn<Row>(
  title: string,
  rows: Row[],
  numberOf: (row: Row) => number | null,
): Column<Row> {
  const values = rows.map((row) => numberOf(row) ?? 0);
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const percent = (length: number): string => ((100 * length) / (high - low)).toFixed(1);
  function cell(row: Row): Markup {
    const value = numberOf(row);
    if (value === null) return html`<span class="soft">none scored</span>`;
    return html`<span class="meter">${value.toFixed(3)}<span class="track"><i style="left:${percent(Math.min(0, value) - low)}%;width:${percent(Math.abs(value))}%"></i></span></span>`;
  }
  return { title, cell };
}

const rewardColumn = <Row extends ResultSummary>(rows: Row[]): Column<Row> =>
  barColumn('Mean reward', rows, (row) => row.reward);

export function section(title: string, sql: string, content: Content): Markup {
  return html`<h2>${title}</h2>${content}<details class="query"><summary>SQL</summary><pre>${sql}</pre></details>`;
}

const MISTAKES = `select stage, task, model, provider, error_type, count(*) as rollouts
from results where error_type is not null
group by all order by stage, task, model, rollouts desc, error_type limit 200`;

export async function rewardSections(ask: Ask, ofTasks: Content): Promise<Content> {
  const overall = await ask<ResultSummary>(summarySql());
  if (overall.length === 0) return html`<h2>Rewards</h2><p class="soft">This run scored no rollouts.</p>`;
  const byLevel = (await ask<ResultSummary & { difficulty: number | null }>(summarySql('difficulty'))).filter(
    (row) => row.difficulty,
  );
  const mistakes = await ask<Player & { error_type: string; rollouts: number }>(MISTAKES);
  return [
    section(
      'Rewards by task and model',
      summarySql(),
      table(overall, [
        ...playerColumns(overall),
        rewardColumn(overall),
        {
          title: 'Correct',
          cell: ({ accuracy }) => (accuracy === null ? '' : `${(100 * accuracy).toFixed(1)}%`),
          isNumber: true,
        },
        countColumn('Rollouts', (row) => row.rollouts),
        countColumn('Truncated', (row) => row.truncated),
        countColumn('Not scored', (row) => row.rollouts - row.scored),
      ]),
    ),
    ofTasks,
    byLevel.length > 0 &&
      section(
        'Rewards by difficulty',
        summarySql('difficulty'),
        table(byLevel, [
          ...playerColumns(byLevel),
          {
            title: 'Difficulty',
            cell: ({ difficulty }) =>
              html`<span class="name">${difficulty} ${LEVELS[(difficulty ?? 0) - 1]}</span>`,
          },
          rewardColumn(byLevel),
          countColumn('Scored', (row) => row.scored),
        ]),
      ),
    mistakes.length > 0 &&
      section(
        'What went wrong',
        MISTAKES,
        table(mistakes, [
          ...playerColumns(mistakes),
          { title: 'Error type', cell: (row) => row.error_type },
          countColumn('Rollouts', (row) => row.rollouts),
        ]),
      ),
  ];
}
