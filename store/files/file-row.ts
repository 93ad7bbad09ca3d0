import { isPlainObject } from '../../schemas/hash.ts';
import { MAX_NESTING } from '../../schemas/limits.ts';

/** One row of a user's file, or the reason that it could not be read. */
export type FileRow = { place: string } & (
  | { cells: Record<string, unknown>; fault?: undefined }
  | { cells?: undefined; fault: string }
);

export interface ReadOptions {
  /** The columns that must be there. They tell a table's header from the title above it. */
  required: readonly string[];
  /** The columns that the task reads, where a number spelled two ways would change a score. */
  used: readonly string[];
  decimal?: 'point' | 'comma';
}

/** Headers match whatever their letter case and the spaces around them. */
export const columnKey = (name: string): string => name.trim().toLowerCase().normalize();

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= MAX_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

export function objectRow(value: unknown, place: string): FileRow {
  if (!isPlainObject(value)) return { place, fault: 'The row is not a JSON object.' };
  if (isTooDeep(value, 1)) return { place, fault: `The row nests more than ${MAX_NESTING} levels deep.` };
  const entries = Object.entries(value);
  if (entries.every(([name]) => name === columnKey(name))) return { place, cells: value };
  const cells = Object.fromEntries(entries.map(([name, cell]) => [columnKey(name), cell]));
  if (Object.keys(cells).length === entries.length) return { place, cells };
  return { place, fault: 'Two of its keys differ only in letter case. Rename one.' };
}
