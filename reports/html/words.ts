import type { ResultSummary } from '../../schemas/manifest.ts';
import { formatCount, preview } from '../../schemas/text.ts';
import { type Content, html, type Markup } from './markup.ts';

export type Player = Pick<ResultSummary, 'model' | 'provider'>;
export type Tone = 'good' | 'bad' | 'warn' | 'soft';

const PROVIDER_TAGS = new Map([
  ['scripted', 'scripted'],
  ['column', 'from file'],
]);

export const shortName = (name: string): string => preview(name, 120);

export const tag = (text: Content, tone: Tone = 'soft'): Markup =>
  html`<span class="tag ${tone}">${text}</span>`;

export const soft = (text: Content): Markup => html`<span class="soft">${text}</span>`;

export const note = (text: Content): Markup => html`<p class="soft">${text}</p>`;

export function playerName({ model, provider }: Player): Content {
  const label = PROVIDER_TAGS.get(provider);
  const name = model.length > 28 ? html`<span class="long">${shortName(model)}</span>` : shortName(model);
  return [name, label && [' ', tag(label)]];
}

export const isNumber = (value: unknown): value is number => Number.isFinite(value);

export function decimal(value: number): string {
  if (Math.abs(value) >= 1000) return formatCount(value);
  // What is smaller than this is the dust of floating-point sums.
  if (Math.abs(value) < 1e-12) return '0.000';
  return Math.abs(value) < 0.0005 ? value.toExponential(1) : value.toFixed(3);
}

/** How to show a column of numbers, so that small ones, such as costs, keep their digits. */
export function formatFor(values: readonly number[]): (value: number) => string {
  const largest = Math.max(...values.map(Math.abs));
  if (!(largest > 1e-9 && largest < 0.01)) return decimal;
  return (value) => value.toFixed(2 - Math.floor(Math.log10(largest)));
}

export const signed = (value: number): string => `${value >= 1e-12 ? '+' : ''}${decimal(value)}`;

/** A share that is not all or nothing never rounds to either. */
export function percent(share: number): string {
  if (share > 0 && share < 0.001) return '<0.1%';
  return share < 1 && share > 0.999 ? '>99.9%' : `${(100 * share).toFixed(1)}%`;
}

export const moment = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`;

/** A column's name as a heading. */
export const titleOf = (name: string): string =>
  shortName(name)
    .replaceAll('_', ' ')
    .replace(/^./, (letter) => letter.toUpperCase());
