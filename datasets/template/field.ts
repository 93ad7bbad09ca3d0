import { canonicalJson } from '../../schemas/hash.ts';
import { readJson } from '../answers/strict.ts';

const TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Numbers pass through JSON.parse as marked text, since it would round them. */
const MARK = '\u0000';
const MARKED = /"\\u0000([^"]*)"/g;

function plainNumber(written: string): string {
  return /e/i.test(written) ? String(Number(written)) : written.replace(/\.0+$|(\.\d*[1-9])0+$/, '$1');
}

function parseKeepingDigits(json: string): unknown {
  // What nests too deeply to be written back throws here, and so counts as no JSON.
  canonicalJson(JSON.parse(json));
  return JSON.parse(
    json.replace(TEXT_OR_NUMBER, (token) =>
      token.startsWith('"') ? token : JSON.stringify(MARK + plainNumber(token)),
    ),
  );
}

const spelled = (value: unknown): string => canonicalJson(value).replace(MARKED, '$1');

/** One spelling for equal JSON values: sorted keys, and no zeros that change nothing. */
export function plainJson(text: string): string | undefined {
  const value = readJson(text, parseKeepingDigits);
  return value === undefined ? undefined : spelled(value);
}

/** A field of a reply's JSON, by a path such as `items.0.name`. `text` is set if it is a text. */
export function readField(reply: string, path: string): { json: string; text?: string } | { fault: string } {
  let value = readJson(reply, parseKeepingDigits);
  if (value === undefined) return { fault: 'not_json' };
  for (const key of path.split('.')) {
    if (typeof value !== 'object' || value === null || !Object.keys(value).includes(key))
      return { fault: 'missing_field' };
    value = (value as Record<string, unknown>)[key];
  }
  return {
    json: spelled(value),
    text: typeof value === 'string' && !value.startsWith(MARK) ? value : undefined,
  };
}
