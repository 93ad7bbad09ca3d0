import { readJson } from '../../datasets/answers/strict.ts';
import { isPlainObject } from '../../schemas/hash.ts';
import { columnKey } from '../../schemas/names.ts';
import type { Rollout } from '../../schemas/rows.ts';
import { preview } from '../../schemas/text.ts';
import { cellOf, objectRow } from '../../store/files/file-row.ts';
import { parseExactly } from '../../store/files/json-row.ts';
import { BadRow } from '../jobs/read.ts';

const unreadable = (detail: string): BadRow => new BadRow('unreadable reply', detail);

/** Models put words around their JSON. One fenced block, or the stretch between the outer brackets, is taken. */
function jsonIn(reply: string): unknown {
  const blocks = reply.split(/^[ \t]*```.*$/m);
  const start = reply.search(/[[{]/);
  const end = Math.max(reply.lastIndexOf(']'), reply.lastIndexOf('}'));
  return readJson(blocks.length === 3 ? (blocks[1] as string) : reply.slice(start, end + 1), parseExactly);
}

/**
 * The items that a reply holds: its list, the list under the key `list`, or its only list.
 * An object that has one of the task's `columns` is itself one item.
 */
export function itemsOf(
  { reply, status }: Pick<Rollout, 'reply' | 'status'>,
  list: string | undefined,
  columns: readonly string[],
): unknown[] | BadRow {
  if (status !== 'ok')
    return new BadRow(`${status} reply`, status === 'truncated' ? 'Raise "maxTokens".' : '');
  const value = jsonIn(reply ?? '');
  if (Array.isArray(value)) return value;
  if (!isPlainObject(value))
    return unreadable(
      `"${preview(reply ?? '', 60)}" is no JSON list or object. Give the rollout a "schema".`,
    );
  const { cells, fault } = objectRow(value, '');
  if (!cells) return unreadable(fault);
  if (list !== undefined) {
    const items = cellOf(cells, columnKey(list));
    return Array.isArray(items) ? items : unreadable(`It has no list under "${list}".`);
  }
  const lists = Object.values(cells).filter(Array.isArray);
  if (lists.length === 0 || columns.some((name) => Object.hasOwn(cells, name))) return [value];
  return lists.length === 1
    ? (lists[0] as unknown[])
    : unreadable('It has several lists. Name one with "list".');
}

export interface Promised {
  /** The names of the properties anywhere in some JSON Schemas, and of those that are no list. */
  names: string[];
  scalars: string[];
  /** They allow a list of plain texts. */
  listsTexts: boolean;
}

export function promisedBy(schemas: unknown): Promised {
  const promised: Promised = { names: [], scalars: [], listsTexts: false };
  function visit(node: unknown): void {
    if (typeof node !== 'object' || node === null) return;
    const { properties, items } = node as Record<string, unknown>;
    for (const [name, schema] of Object.entries(isPlainObject(properties) ? properties : {})) {
      promised.names.push(columnKey(name));
      if (!isPlainObject(schema) || schema.type !== 'array') promised.scalars.push(columnKey(name));
    }
    promised.listsTexts ||= isPlainObject(items) && items.type === 'string';
    Object.values(node).forEach(visit);
  }
  visit(schemas);
  return promised;
}
