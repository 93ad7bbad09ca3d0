import { hash } from 'node:crypto';
import { MAX_NESTING } from './limits.ts';

/** Most texts have no character that JSON escapes, and need only their quotes. */
const NEEDS_CARE = /[^ !#-[\]-~]/;

/**
 * JSON with sorted keys, so that equal content gives equal text.
 * Values that JSON would change in silence (NaN, a Map, a Date) are refused.
 */
export function canonicalJson(value: unknown, depth = 0): string {
  if (typeof value === 'string')
    return NEEDS_CARE.test(value) ? JSON.stringify(value.toWellFormed()) : `"${value}"`;
  if (value === null || value === undefined) return 'null';
  if (typeof value === 'boolean' || Number.isFinite(value)) return String(value);
  if (depth > MAX_NESTING) throw new RangeError(`Values may nest at most ${MAX_NESTING} levels deep.`);
  if (Array.isArray(value)) {
    let items = '';
    for (const item of value) items += (items ? ',' : '') + canonicalJson(item, depth + 1);
    return `[${items}]`;
  }
  if (!isPlainObject(value)) {
    const kind = typeof value === 'number' ? String(value) : `A ${(value as object).constructor.name}`;
    throw new TypeError(`${kind} cannot be stored as JSON. Use text, numbers, lists and plain objects.`);
  }
  let fields = '';
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined)
      fields += `${fields ? ',' : ''}${canonicalJson(key)}:${canonicalJson(value[key], depth + 1)}`;
  }
  return `{${fields}}`;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** 128 bits of SHA-256 in hex: the keys of shards and calls. */
export function contentHash(value: unknown): string {
  return hash('sha256', canonicalJson(value), 'hex').slice(0, 32);
}

/** 64 bits, short enough to read in a table: the ids of problems, groups and rollouts. */
export function contentId(value: unknown): string {
  return contentHash(value).slice(0, 16);
}

/** The eight hex digits of a hash from `start`, as 32 bits with a sign. `parseInt` takes several times as long. */
export function hexWord(hex: string, start: number): number {
  let word = 0;
  for (let at = start; at < start + 8; at++) {
    const code = hex.charCodeAt(at);
    word = (word << 4) | (code > 57 ? code - 87 : code - 48);
  }
  return word;
}
