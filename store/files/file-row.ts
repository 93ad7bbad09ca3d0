import { z } from 'zod';
import { UsageError } from '../../schemas/errors.ts';
import { isPlainObject } from '../../schemas/hash.ts';
import { inMebibytes, MAX_NESTING, MAX_ROW_BYTES } from '../../schemas/limits.ts';
import { columnKey } from '../../schemas/names.ts';
import { callsOf, loggedCallSchema, type ToolCall } from '../../schemas/tools.ts';

/** One row of a user's file, or the reason that it could not be read. */
export type FileRow = { place: string } & (
  | { cells: Record<string, unknown>; fault?: undefined }
  | { cells?: undefined; fault: string }
);

export interface ReadOptions {
  /** The columns that must be there. They tell a table's header from the title above it. */
  required: readonly string[];
  /** All the columns of one of these lists must be there too. */
  layouts?: readonly (readonly string[])[];
  /** The task's columns and the replies, where a number spelled two ways would change a score. */
  used: readonly string[];
  decimal?: 'point' | 'comma';
}

export function checkDistinct(keys: readonly string[], place: string): void {
  const repeated = keys.find((key, index) => key !== '' && keys.indexOf(key) !== index);
  if (repeated) throw new UsageError(`${place}: two columns are named "${repeated}". Rename one.`);
}

/** A cell, or null. A column may be named "constructor", which every object inherits. */
export const cellOf = (cells: Record<string, unknown>, column: string): unknown =>
  (Object.hasOwn(cells, column) ? cells[column] : null) ?? null;

/** A logged reply as text. A list or an object is no text, and must not be scored as one. */
export const replyText = (cell: unknown): string | null => (typeof cell === 'object' ? null : String(cell));

const loggedReplySchema = z.object({
  role: z.literal('assistant'),
  content: z.string().nullish(),
  tool_calls: z.array(loggedCallSchema).nullish(),
  reasoning: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  thinking: z.string().nullish(),
});

/** What a `column` model reads: text, an assistant's message, or a conversation that ends in one. */
export function loggedReply(cell: unknown): { text: string; calls?: ToolCall[] } | undefined {
  if (typeof cell !== 'object') return { text: String(cell) };
  const messages = [cell].flat();
  const last = loggedReplySchema.safeParse(messages.at(-1)).data;
  const reasoning = last?.reasoning || last?.reasoning_content || last?.thinking;
  const text = `${reasoning ? `<think>${reasoning}</think>` : ''}${last?.content ?? ''}`;
  return last && { text, calls: callsOf(last.tool_calls, messages.length - 1) };
}

export function oversized(text: string, place: string): FileRow | undefined {
  if (text.length * 3 <= MAX_ROW_BYTES || Buffer.byteLength(text) <= MAX_ROW_BYTES) return undefined;
  return { place, fault: `The row is over the limit of ${inMebibytes(MAX_ROW_BYTES)}. Shorten it.` };
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > MAX_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

/** Rows nearly always have the keys of the row before, so those are worked out once. */
let last = { names: [] as string[], keys: [] as string[], areSame: true, areDistinct: true };

function keysFor(names: string[]): typeof last {
  if (names.length === last.names.length && names.every((name, index) => name === last.names[index]))
    return last;
  const keys = names.map(columnKey);
  const areSame = keys.every((key, index) => key === names[index]);
  last = { names, keys, areSame, areDistinct: new Set(keys).size === keys.length };
  return last;
}

export function objectRow(value: unknown, place: string): FileRow {
  if (!isPlainObject(value))
    return { place, fault: 'The row is not a JSON object. Write it as {"column": value}.' };
  if (isTooDeep(value, 1))
    return { place, fault: `The row nests more than ${MAX_NESTING} levels deep. Flatten it.` };
  const { names, keys, areSame, areDistinct } = keysFor(Object.keys(value));
  if (areSame) return { place, cells: value };
  if (!areDistinct) return { place, fault: 'Two of its keys differ only in letter case. Rename one.' };
  return { place, cells: Object.fromEntries(names.map((name, index) => [keys[index], value[name]])) };
}
