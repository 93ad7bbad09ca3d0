import { messageOf } from '../../schemas/errors.ts';
import type { Manifest, ResultSummary } from '../../schemas/manifest.ts';
import { formatCount } from '../../schemas/text.ts';
import { subquery } from '../../store/sql.ts';
import { queryRun, type Workspace } from '../query.ts';
import { type Content, html, type Markup, render } from './markup.ts';
import { note, shortName } from './words.ts';

/** The run that a report is about, and where to ask about it. */
export interface Subject {
  workspace: Workspace;
  run: Manifest;
}

export const MAX_TABLE_ROWS = 200;
/** A table of long texts shows fewer rows. */
const MAX_FIGURE_BYTES = 700_000;

/** A row about one model on one task. */
export type CellRow = Pick<ResultSummary, 'stage' | 'task' | 'model' | 'provider'>;
export const CELL = 'stage, task, model, provider';

/** Names a row's task, and its stage too if the run scores in several. */
export function placeIn({ stages }: Manifest): (row: Pick<CellRow, 'stage' | 'task'>) => string {
  const hasSeveral = stages.filter(({ view }) => view === 'results').length > 1;
  return ({ stage, task }) => shortName(hasSeveral ? `${task} · ${stage}` : task);
}

/** `run` is what to give `--run`. The views of history need none. */
export function sqlBlock(sql: string, run?: string): Markup {
  const command = `rollmill sql${run ? ` --run ${run}` : ''}`;
  return html`<details class="query"><summary>SQL</summary>${note(html`Give it to <code>${command}</code>`)}<pre data-run="${run}">${sql}</pre></details>`;
}

export const part = (id: string, title: string, content: Content): Markup =>
  html`<section id="${id}"><h2>${title}</h2>${content}</section>`;

export const frame = (title: string, caption: Content, content: Content): Markup =>
  html`<section class="figure"><h3>${title}</h3>${caption && note(caption)}${content}</section>`;

export const cutShort = (shown: number): Markup =>
  note(`Only the first ${formatCount(shown)} rows are shown. The SQL gives all of them.`);

/** One failed query must not cost the rest of the report. */
export const queryFailure = (error: unknown): Markup =>
  html`<p class="bad">Its query failed: ${messageOf(error)}</p>`;

export interface Figure<Row> {
  title: string;
  caption?: Content;
  sql: string;
  maxRows?: number;
  /** Its query reads only the views that list every run. */
  isHistory?: boolean;
  /** What to say when there are no rows. Without it, the figure is left out. */
  whenEmpty?: string;
  draw(rows: Row[]): Content | Promise<Content>;
}

/** A chart with the query that made it. It is false if there is nothing to draw. */
export async function figure<Row>({ workspace, run }: Subject, given: Figure<Row>): Promise<Markup | false> {
  const { title, caption, sql, maxRows = MAX_TABLE_ROWS, isHistory, whenEmpty } = given;
  async function drawn(): Promise<Content> {
    const rows = await queryRun<Row>(workspace, run, `select * from ${subquery(sql)} limit ${maxRows + 1}`);
    if (rows.length === 0) return whenEmpty && note(whenEmpty);
    for (let shown = Math.min(rows.length, maxRows); ; shown = Math.ceil(shown / 2)) {
      const chart = await given.draw(rows.slice(0, shown));
      if (shown === 1 || Buffer.byteLength(render(chart)) <= MAX_FIGURE_BYTES)
        return chart && [chart, rows.length > shown && cutShort(shown)];
    }
  }
  const content = await drawn().catch(queryFailure);
  return !!content && frame(title, caption, [content, sqlBlock(sql, isHistory ? undefined : run.id)]);
}
