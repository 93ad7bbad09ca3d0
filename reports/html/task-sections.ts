import { messageOf } from '../../schemas/errors.ts';
import type { Manifest, ReportSection } from '../../schemas/manifest.ts';
import { formatCount, preview } from '../../schemas/text.ts';
import { subquery } from '../../store/sql.ts';
import type { Value } from '../../store/values.ts';
import { type Column, type Content, html, table } from './markup.ts';
import { type Ask, barColumn, playerName, section } from './rewards.ts';

type Row = Record<string, Value>;

const MAX_ROWS = 200;

function columnOf(name: string, rows: Row[], bars: readonly string[]): Column<Row> {
  const title = name.replaceAll('_', ' ').replace(/^./, (letter) => letter.toUpperCase());
  const values = rows.map((row) => row[name] ?? null).filter((value) => value !== null);
  const numberOf = (row: Row): number | null => (row[name] ?? null) as number | null;
  if (name === 'model')
    return { title, cell: (row) => playerName({ model: String(row.model), provider: String(row.provider) }) };
  if (!values.every((value) => typeof value === 'number'))
    return {
      title,
      cell: (row) => preview(typeof row[name] === 'string' ? row[name] : JSON.stringify(row[name]), 200),
    };
  if (bars.includes(name)) return barColumn(title, rows, numberOf);
  const format = values.every(Number.isInteger) ? formatCount : (value: number): string => value.toFixed(3);
  return { title, isNumber: true, cell: (row) => numberOf(row) !== null && format(numberOf(row) ?? 0) };
}

async function taskSection({ title, note, sql, bars = [] }: ReportSection, ask: Ask): Promise<Content> {
  try {
    const rows = await ask<Row>(`select * from ${subquery(sql)} limit ${MAX_ROWS}`);
    const names = Object.keys(rows[0] ?? {}).filter((name) => name !== 'provider');
    const columns = names.map((name) => columnOf(name, rows, [bars].flat()));
    return (
      rows.length > 0 &&
      section(title, sql, [note && html`<p class="soft">${note}</p>`, table(rows, columns)])
    );
  } catch (error) {
    // A slip in one task's query must not cost the rest of the report.
    return section(title, sql, html`<p class="bad">Its query failed: ${messageOf(error)}</p>`);
  }
}

/** The sections that the run's tasks ask for, each once. */
export async function taskSections({ stages }: Manifest, ask: Ask): Promise<Content> {
  const sections = new Map(
    stages.flatMap((stage) => stage.sections ?? []).map((given) => [given.sql, given]),
  );
  const shown: Content[] = [];
  for (const given of sections.values()) shown.push(await taskSection(given, ask));
  return shown;
}
