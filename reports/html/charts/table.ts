import { groupBy } from '../../../schemas/lists.ts';
import { formatCount, preview } from '../../../schemas/text.ts';
import type { Value } from '../../../store/values.ts';
import { type Content, html, type Markup } from '../markup.ts';
import { formatFor, isNumber, type Player, playerName, soft, titleOf } from '../words.ts';
import { barColumn } from './bars.ts';
import type { Column } from './column.ts';

export type Row = Record<string, Value>;

export const MODEL_COLUMN: Column<Player> = { title: 'Model', kind: 'name', cell: playerName };

export const countColumn = <Row>(title: string, count: (row: Row) => number | null): Column<Row> => ({
  title,
  kind: 'number',
  cell: (row) => count(row) !== null && formatCount(count(row) ?? 0),
});

/** On a narrow screen each row becomes a card, whose cells carry their own labels. */
export function table<Row>(
  rows: readonly Row[],
  columns: (Column<Row> | false)[],
  headingOf?: (row: Row) => string,
): Markup {
  const shown = columns.filter((column) => column !== false);
  const line = (row: Row): Markup =>
    html`<tr>${shown.map(({ kind, title, cell }) => html`<td class="${kind}" data-label="${title}">${cell(row)}</td>`)}</tr>`;
  const bodies = [...groupBy(rows, headingOf ?? (() => ''))].map(
    ([heading, group]) =>
      html`<tbody>${heading && html`<tr><th class="group" scope="rowgroup" colspan="${shown.length}">${heading}</th></tr>`}${group.map(line)}</tbody>`,
  );
  const head = shown.map(({ kind, title }) => html`<th class="${kind}">${title}</th>`);
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead>${bodies}</table></div>`;
}

export function textOf(value: Value | undefined): string {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return String(value);
  return JSON.stringify(value, (_, inner: unknown) => (typeof inner === 'bigint' ? String(inner) : inner));
}

export const numberIn = (row: Row, name: string): number | null => {
  const value = typeof row[name] === 'bigint' ? Number(row[name]) : row[name];
  return isNumber(value) ? value : null;
};

export const marginName = (name: string): string => `${name}_margin`;

export function labelIn(row: Row, name: string): Content {
  if (name === 'model') return playerName({ model: textOf(row.model), provider: textOf(row.provider) });
  return row[name] === null ? soft('none') : preview(textOf(row[name]), 200);
}

function columnOf(name: string, rows: readonly Row[], isBar: boolean): Column<Row> {
  const title = titleOf(name);
  if (isBar)
    return barColumn(title, rows, (row) => ({
      value: numberIn(row, name),
      margin: numberIn(row, marginName(name)),
    }));
  const values = rows.map((row) => row[name]).filter((value) => value !== null);
  if (!values.every((value) => typeof value === 'number'))
    return { title, kind: name === 'model' ? 'name' : 'text', cell: (row) => labelIn(row, name) };
  const whole = /(^|_)(id|year|seed)$/.test(name) ? String : formatCount;
  const format = values.every(Number.isInteger) ? whole : formatFor(values);
  return { title, kind: 'number', cell: (row) => row[name] !== null && format(row[name] as number) };
}

/** The rows of any query, each column shown as its values suggest. */
export function rowsTable(rows: readonly Row[], bars: readonly string[] = []): Markup {
  const names = Object.keys(rows[0] ?? {});
  const drawnElsewhere = [...bars.map(marginName), ...(names.includes('model') ? ['provider'] : [])];
  return table(
    rows,
    names.map((name) => !drawnElsewhere.includes(name) && columnOf(name, rows, bars.includes(name))),
  );
}
