import { total } from '../../../schemas/lists.ts';
import { formatCount } from '../../../schemas/text.ts';
import { type Content, html, joined, type Markup } from '../markup.ts';
import { decimal, formatFor, isNumber, percent, soft, type Tone } from '../words.ts';
import type { Column } from './column.ts';
import { type Scale, scaleOf } from './scale.ts';

/** A mean, with half the width of its interval. */
export interface Estimate {
  value: number | null;
  margin?: number | null;
}

const span = (kind: string, at: Scale, from: number, to: number): Markup =>
  html`<line class="${kind}" x1="${at(from)}" x2="${at(to)}" y1="50%" y2="50%"/>`;

const zeroLine = (at: Scale): Markup => html`<line class="zero" x1="${at(0)}" x2="${at(0)}" y2="100%"/>`;

function meter(text: string, margin: Estimate['margin'], marks: Content, hasMargins: boolean): Markup {
  const plusMinus = isNumber(margin) && [' ', soft(`± ${decimal(margin)}`)];
  return html`<span class="meter"><span class="value${hasMargins && ' wide'}">${text}${plusMinus}</span><svg aria-hidden="true">${marks}</svg></span>`;
}

/** Bars start at zero. Values that look like shares, and all that are `outOfOne`, are drawn against 1. */
export function barColumn<Row>(
  title: string,
  rows: readonly Row[],
  estimateOf: (row: Row) => Estimate,
  outOfOne = false,
): Column<Row> {
  const estimates = rows.map(estimateOf);
  const values = estimates.map(({ value }) => value).filter(isNumber);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const isTiny = !outOfOne && most - least > 0 && most - least < 0.05;
  const hasMargins = estimates.some(({ margin }) => isNumber(margin));
  const room = hasMargins ? 1.2 : 1;
  const at = scaleOf([room * least, most > 1 || isTiny || (most === 0 && least < 0) ? room * most : 1]);
  const format = most > 1 && values.every(Number.isInteger) && !hasMargins ? formatCount : formatFor(values);
  function cell(row: Row): Content {
    const { value, margin } = estimateOf(row);
    if (!isNumber(value)) return soft('none');
    const marks = [
      html`<line class="track" x2="100%" y1="50%" y2="50%"/>`,
      span(value < 0 ? 'bar below' : 'bar', at, 0, value),
      least < 0 && zeroLine(at),
      isNumber(margin) && span('whisker', at, value - margin, value + margin),
    ];
    return meter(format(value), margin, marks, hasMargins);
  }
  return { title, kind: 'chart', cell };
}

/** A difference as a dot with its interval, to either side of zero. */
export function differenceMeter(
  text: string,
  { value, margin }: Estimate,
  reach: number,
  tone: Tone,
): Markup {
  const at = scaleOf([-reach, reach], [3, 97]);
  const middle = value ?? 0;
  const interval = isNumber(margin) && span('interval', at, middle - margin, middle + margin);
  const dot = html`<g class="${tone}">${interval}<circle cx="${at(middle)}" cy="50%" r="4.5"/></g>`;
  return meter(text, margin, [zeroLine(at), dot], true);
}

export interface Slice {
  label: Content;
  count: number;
  /** The class that colours it. */
  colour: string;
}

export const swatch = (colour: string): Markup => html`<i class="swatch ${colour}"></i>`;

/** One bar cut into shares of `whole`, with each count in words beneath it. */
export function stack(slices: readonly Slice[], whole = total(slices, ({ count }) => count)): Markup {
  const present = slices.filter(({ count }) => count > 0);
  const at = scaleOf([0, whole]);
  // A rare slice must still be seen.
  const widths = present.map(({ count }) => Math.max(count, whole / 150));
  const squeeze = Math.min(1, whole / total(widths, Number));
  const boxes = present.map(({ colour }, index) => {
    const [start, width] = [total(widths.slice(0, index), Number), widths[index] ?? 0];
    return html`<rect class="${colour}" x="${at(start * squeeze)}" width="${at(width * squeeze)}" height="100%"/>`;
  });
  const words = present.map(
    ({ label, count, colour }) =>
      html`<span>${swatch(colour)}${formatCount(count)} ${label} ${count < whole && soft(percent(count / whole))}</span>`,
  );
  return html`<svg class="stack" aria-hidden="true">${boxes}</svg><div class="legend">${joined(words, ' ')}</div>`;
}
