import { z } from 'zod';
import { isPlainObject } from '../../schemas/hash.ts';
import { fitsFloat, parseExactly } from '../../store/files/json-row.ts';

const accepts = (schema: z.core.$ZodType, value: unknown): boolean => z.safeParse(schema, value).success;

/** The number, flag, list or object that text spells, or else the text. */
function spelledBy(cell: string): unknown {
  const text = cell.trim();
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  // A long fraction may be rounded, but a rounded whole number is another number.
  if (/^[-+]?\d+$/.test(text)) return fitsFloat(text) ? Number(text) : cell;
  if (/^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text)) return Number(text);
  try {
    return /^[[{]|^null$/.test(text) ? parseExactly(text) : cell;
  } catch {
    return cell;
  }
}

/** Parquet gives every struct all its fields, with null for those that were left out. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isPlainObject(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([name, field]) => [name, withoutNulls(field)]));
}

/** Files spell values loosely: CSV has only text, and JSON has numbers where text is meant. */
export function fitCell(schema: z.core.$ZodType, cell: unknown): unknown {
  if (cell === null || (typeof cell === 'string' && cell.trim() === ''))
    return !accepts(schema, undefined) && accepts(schema, null) ? null : undefined;
  // The commonest case needs no trial, which would run the task's checks a second time.
  if (schema._zod.def.type === 'string') return typeof cell === 'object' ? cell : String(cell);
  if (accepts(schema, cell)) return cell;
  const other =
    typeof cell === 'string' ? spelledBy(cell) : typeof cell === 'object' ? withoutNulls(cell) : String(cell);
  const issues = z.safeParse(schema, other).error?.issues ?? [];
  return issues.some((issue) => issue.code === 'invalid_type' && issue.path.length === 0) ? cell : other;
}
