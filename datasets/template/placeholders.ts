import { z } from 'zod';
import { columnKey } from '../../schemas/names.ts';
import { Unscorable } from '../../schemas/set-aside.ts';

/** A file's row, with every cell that is not blank as text. */
export type Row = Record<string, string>;

/** A backslash before the braces keeps them as they are. */
const PLACEHOLDER = /(\\?)\{\{([^{}\n]+)\}\}/g;

export const templateText = z.string('Give text, in quotes if it starts with "{{".');

export const columnsIn = (template = ''): string[] =>
  [...template.matchAll(PLACEHOLDER)].flatMap(([, backslash, name = '']) =>
    backslash ? [] : columnKey(name),
  );

export function cell(row: Row, column: string): string {
  const name = columnKey(column);
  if (Object.hasOwn(row, name)) return row[name] as string;
  throw new Unscorable('blank_column', `The row has nothing in "${name}". Fill it in, or leave the row out.`);
}

/** It takes one pass, so braces inside a cell stay text. */
export function fill(template: string, row: Row): string {
  return template.replace(PLACEHOLDER, (whole, backslash: string, name: string) =>
    backslash ? whole.slice(1) : cell(row, name),
  );
}
