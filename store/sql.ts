import { type Columns, quoteName } from '../schemas/columns.ts';

export const quoteText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** DuckDB reads every path as a glob, so a folder named `runs[1]` needs its brackets escaped. */
export const quotePath = (path: string): string => quoteText(path.replace(/[*?[]/g, '[$&]'));

export const columnTypes = (columns: Columns): string =>
  `{${Object.entries(columns)
    .map(([name, type]) => `${quoteText(name)}: ${quoteText(type)}`)
    .join(', ')}}`;

/** Selects the columns of `wanted` from a relation that has those of `given`; the missing ones are null. */
export function conform(given: Columns, wanted: Columns, prefix = ''): string {
  return Object.entries(wanted)
    .map(([name, type]) => {
      const value = Object.hasOwn(given, name) ? `${prefix}${quoteName(name)}` : 'null';
      return `${given[name] === type ? value : `cast(${value} as ${type})`} as ${quoteName(name)}`;
    })
    .join(', ');
}

export const emptyRelation = (columns: Columns): string => `(select ${conform({}, columns)} where false)`;

/** Makes a user's query fit inside another. The newline ends any comment on its last line. */
export const subquery = (query: string): string => `(${query.trimEnd().replace(/;+$/, '')}\n)`;
