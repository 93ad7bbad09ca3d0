import { groupBy } from '../../../schemas/lists.ts';
import type { Manifest } from '../../../schemas/manifest.ts';
import { preview } from '../../../schemas/text.ts';
import { MAX_TABLE_ROWS } from '../figure.ts';
import { type Content, html, joined, type Markup } from '../markup.ts';
import { decimal, isNumber, note, titleOf } from '../words.ts';
import { swatch } from './bars.ts';
import { roundTicks, type Scale, scaleOf, tickText } from './scale.ts';
import { labelIn, marginName, numberIn, type Row, rowsTable, textOf } from './table.ts';

export const MAX_POINTS = 1500;
export const COLOURS = 8;
/** More lines than this cannot be told apart, so each gets a panel of its own. */
const MAX_LINES = 6;
/** The characters of labels that fit along the narrowest panel. */
const AXIS_CHARACTERS = 36;

export interface LineChart {
  x: string;
  y: string[];
  /** The columns that tell one line from another. */
  by: string[];
  /** Rows with different headings are drawn apart. */
  headingOf?(row: Row): string;
  xText?(row: Row, all: readonly Row[]): string;
  xTitle?: string;
  isLogarithmic?: boolean;
  isFromZero?: boolean;
}

interface Point {
  row: Row;
  y: number;
  margin: number;
}

interface Line {
  label: Content;
  colour: string;
  points: Point[];
}

interface XAxis {
  placeOf(row: Row): number;
  text(row: Row): string;
  at: Scale;
  ticks: [place: number, text: string][];
}

function xAxis(rows: readonly Row[], { x, xText, isLogarithmic }: LineChart): XAxis {
  const isNumeric = rows.every((row) => numberIn(row, x) !== null);
  const names = [...new Set(rows.map((row) => textOf(row[x])))];
  // Dates and run ids sort as text. Other names keep the query's order.
  if (names.every((name) => /^\d{4}-?\d\d/.test(name))) names.sort();
  const measure = isLogarithmic ? Math.log2 : Number;
  const placeOf = (row: Row): number =>
    isNumeric ? measure(numberIn(row, x) ?? 0) : names.indexOf(textOf(row[x]));
  const text = (row: Row): string =>
    xText?.(row, rows) ?? (isNumeric ? tickText(numberIn(row, x) ?? 0) : preview(textOf(row[x]), 19));
  const all = [...new Map(rows.map((row) => [placeOf(row), text(row)]))].sort(([a], [b]) => a - b);
  const [low, high] = [all[0]?.[0] ?? 0, all.at(-1)?.[0] ?? 0];
  const widest = Math.max(...all.map(([, label]) => label.length));
  const gap = ((high - low) * (widest + 1.5)) / AXIS_CHARACTERS;
  const ticks: XAxis['ticks'] = [];
  for (const tick of all.toReversed()) if ((ticks.at(-1)?.[0] ?? Infinity) - tick[0] >= gap) ticks.push(tick);
  const inset = Math.min(18, 2 + widest);
  return { placeOf, text, at: scaleOf([low, high], [inset, 100 - inset]), ticks };
}

/** The range of the points and their intervals. A huge interval is cut off, lest it flatten every line. */
function yTicks(points: readonly Point[], isFromZero = false): number[] {
  const values = points.map(({ y }) => y);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const slack = most - least || Math.abs(most);
  const [floor, ceiling] = [
    least >= 0 ? Math.max(0, least - Math.max(1, slack)) : least - slack,
    most <= 1 ? 1 : most + slack,
  ];
  const low = Math.max(floor, Math.min(...points.map(({ y, margin }) => y - margin)));
  const high = Math.min(ceiling, Math.max(...points.map(({ y, margin }) => y + margin)));
  return roundTicks(isFromZero ? 0 : low, high, (most > 1 || isFromZero) && values.every(Number.isInteger));
}

function marks({ colour, points }: Line, across: XAxis, up: Scale): Markup {
  const placed = points
    .toSorted((a, b) => across.placeOf(a.row) - across.placeOf(b.row))
    .map((point) => ({ ...point, x: across.at(across.placeOf(point.row)) }));
  const shapes = placed.map(({ row, x, y, margin }, index) => {
    const before = placed[index - 1];
    return [
      margin > 0 &&
        html`<line class="band" x1="${x}" x2="${x}" y1="${up(y - margin)}" y2="${up(y + margin)}"/>`,
      before && html`<line class="path" x1="${before.x}" y1="${up(before.y)}" x2="${x}" y2="${up(y)}"/>`,
      html`<circle cx="${x}" cy="${up(y)}" r="${placed.length > 40 ? 1.5 : 3}"><title>${across.text(row)}: ${decimal(y)}${margin > 0 && ` ± ${decimal(margin)}`}</title></circle>`,
    ];
  });
  return html`<g class="${colour}${points[0]?.row.provider === 'scripted' && ' dashed'}">${shapes}</g>`;
}

function panel(
  title: string,
  lines: readonly Line[],
  across: XAxis,
  ticks: number[],
  xTitle: string,
): Markup {
  const up = scaleOf([ticks[0] ?? 0, ticks.at(-1) ?? 1], [100, 0]);
  const grid = ticks.map(
    (tick) =>
      html`<line class="${tick === 0 ? 'zero' : 'rule'}" x2="100%" y1="${up(tick)}" y2="${up(tick)}"/><text class="y" x="-6" y="${up(tick)}">${tickText(tick)}</text>`,
  );
  const labels = across.ticks.map(
    ([place, text]) => html`<text x="${across.at(place)}" y="100%" dy="17">${text}</text>`,
  );
  const legend = lines.map(({ label, colour }) => label && html`<span>${swatch(colour)}${label}</span> `);
  return html`<figure class="panel"><figcaption><b>${title}</b><div class="legend">${legend}</div></figcaption><div class="plot"><svg role="img" aria-label="A line chart, whose numbers follow">${grid}${labels}<text x="50%" y="100%" dy="34">${xTitle}</text>${lines.map((line) => marks(line, across, up))}</svg></div></figure>`;
}

const pointsOf = (rows: readonly Row[], x: string, y: string): Point[] =>
  rows.flatMap((row) => {
    const value = numberIn(row, y);
    return isNumber(value) && row[x] !== null
      ? { row, y: value, margin: numberIn(row, marginName(y)) ?? 0 }
      : [];
  });

function panels(
  heading: string,
  all: readonly Row[],
  y: string,
  chart: LineChart,
  models: string[],
): Content {
  const everywhere = pointsOf(all, chart.x, y);
  const points = everywhere.filter(({ row }) => (chart.headingOf?.(row) ?? '') === heading);
  // Panels side by side invite comparison, so shares get one scale.
  const areShares = everywhere.every((point) => point.y >= 0 && point.y <= 1);
  if (points.length === 0) return false;
  const groups = [...groupBy(points, ({ row }) => chart.by.map((name) => textOf(row[name])).join('\n'))];
  // A model has one colour all through the page, where there are enough to go round.
  const names =
    models.length <= COLOURS && groups.every(([key]) => models.includes(key))
      ? models
      : groups.map(([key]) => key);
  const isCrowded = groups.length > MAX_LINES;
  const lines = groups.map(([key, own]) => ({
    label:
      chart.by.length > 0 &&
      joined(
        chart.by.map((name) => labelIn(own[0]?.row ?? {}, name)),
        ' · ',
      ),
    colour: `c${isCrowded ? 0 : names.indexOf(key)}`,
    points: own,
  }));
  const [across, ticks] = [
    xAxis(
      points.map(({ row }) => row),
      chart,
    ),
    yTicks(areShares ? everywhere : points, chart.isFromZero),
  ];
  const title = [heading, (chart.y.length > 1 || !heading) && titleOf(y)].filter(Boolean).join(': ');
  const draw = (some: Line[]): Markup =>
    panel(isCrowded ? '' : title, some, across, ticks, chart.xTitle ?? titleOf(chart.x));
  return isCrowded
    ? html`<div class="crowd"><b>${title}</b><div class="strip">${lines.map((line) => draw([line]))}</div></div>`
    : draw(lines);
}

/** Line charts, with their numbers in a table for those who cannot hover or see them. */
export function lineCharts(rows: readonly Row[], chart: LineChart, { settings }: Manifest): Content {
  const drawn = [...new Set(rows.map(chart.headingOf ?? (() => '')))].flatMap((heading) =>
    chart.y.map((y) => panels(heading, rows, y, chart, Object.keys(settings.models))),
  );
  const numbers = [
    rowsTable(rows.slice(0, MAX_TABLE_ROWS)),
    rows.length > MAX_TABLE_ROWS && note(`These are the first ${MAX_TABLE_ROWS} rows.`),
  ];
  return html`<div class="panels">${drawn.some(Boolean) ? drawn : note('It has no numbers to draw.')}</div><details class="query"><summary>Numbers</summary>${numbers}</details>`;
}
