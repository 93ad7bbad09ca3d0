import { asSpreadsheetText, formatCount, preview } from '../api/messages.ts';
import type { RowBatch, Value } from '../api/query.ts';
import { print, say, table, write } from './output.ts';

const TABLE_ROWS = 1000;
const CELL_LENGTH = 80;

/** JSON in which an integer past 2^53 keeps its digits. */
function toJson(value: Value): string {
  if (typeof value === 'bigint') return String(value);
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(',')}]`;
  return `{${Object.entries(value)
    .map(([key, field]) => `${JSON.stringify(key)}:${toJson(field)}`)
    .join(',')}}`;
}

function csvCell(value: Value): string {
  if (value === null) return '';
  const text =
    typeof value === 'string'
      ? asSpreadsheetText(value)
      : typeof value === 'object'
        ? toJson(value)
        : String(value);
  return /[",\r\n]|^$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function tableCell(value: Value): string {
  if (value === null) return 'NULL';
  if (typeof value === 'number' && !Number.isInteger(value)) return String(Number(value.toPrecision(6)));
  return preview(typeof value === 'object' ? toJson(value) : String(value), CELL_LENGTH);
}

type Batches = AsyncIterable<RowBatch>;

export const ROW_FORMATS = {
  async table(batches: Batches): Promise<void> {
    let header: string[] = [];
    const lines: string[][] = [];
    let count = 0;
    for await (const { columns, rows } of batches) {
      header = columns.map((column) => preview(column.name, CELL_LENGTH));
      lines.push(...rows.slice(0, TABLE_ROWS - lines.length).map((row) => row.map(tableCell)));
      count += rows.length;
    }
    await print(table(header, lines));
    if (count > lines.length)
      say(
        `These are the first ${formatCount(lines.length)} of ${formatCount(count)} rows. For all, use --format csv or jsonl.`,
      );
  },

  async csv(batches: Batches): Promise<void> {
    let isFirst = true;
    for await (const { columns, rows } of batches) {
      const lines = isFirst ? [columns.map((column) => column.name), ...rows] : rows;
      await write(lines.map((cells) => `${cells.map(csvCell).join(',')}\n`).join(''));
      isFirst = false;
    }
  },

  async jsonl(batches: Batches): Promise<void> {
    for await (const { columns, rows } of batches) {
      const keys = columns.map((column) => JSON.stringify(column.name));
      await write(
        rows
          .map((row) => `{${row.map((value, index) => `${keys[index]}:${toJson(value)}`).join(',')}}\n`)
          .join(''),
      );
    }
  },
};
