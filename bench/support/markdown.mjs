import { median } from './repeat.mjs';

export function figure(value, digits = 0) {
  return value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export const times = (ratio) => `${figure(ratio, 2)}x`;
export const percent = (share) => `${figure(share * 100, 1)}%`;

/** The median, and the range when there are several values. */
export function spread(values, format) {
  const range = ` (${format(Math.min(...values))} to ${format(Math.max(...values))})`;
  return format(median(values)) + (values.length > 1 ? range : '');
}

export function table(header, rows) {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Each target has a `name`, a `value`, and a bound: `atLeast` or `atMost`. */
export function targetTable(targets) {
  return table(
    ['Measure', 'Result', 'Target', 'Met'],
    targets.map(({ name, value, atLeast, atMost, format = times }) => {
      const [target, isMet] =
        atMost === undefined
          ? [`at least ${format(atLeast)}`, value >= atLeast]
          : [`at most ${format(atMost)}`, value <= atMost];
      return [name, format(value), target, isMet ? 'yes' : '**no**'];
    }),
  );
}
