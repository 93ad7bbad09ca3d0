import { messageOf } from '../../schemas/errors.ts';
import { preview } from '../../schemas/text.ts';
import { type FileRow, objectRow, oversized } from './file-row.ts';

export const NOT_JSON = 'The row is not JSON.';

/** A quick look for what `JSON.parse` would round or refuse. It may also match inside text. */
const SUSPECT = /[:[,]\s*-?(?:\d[\d.]{15}|[\d.]+[eE][-+]?\d{3}|NaN|Infinity)/g;
const NUMBER = /-?(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|Infinity)|NaN/y;
const TEXT_OR_NUMBER = new RegExp(String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?|${NUMBER.source}`, 'g');

const digitsOf = (number: string): string => number.replace(/e.*|\D/gi, '').replace(/^0+|(?<!0)0+$/g, '');

/** Whether a float holds a number to its last digit, as it does not for 9007199254740993. */
export function fitsFloat(text: string): boolean {
  const number = Number(text);
  if (!Number.isFinite(number)) return false;
  if (/^[-+]?\d+$/.test(text)) return Number.isSafeInteger(number);
  if (String(number) === text) return true;
  const digits = digitsOf(text);
  // C and Spark print a float with more digits than the shortest that would do.
  return digits === digitsOf(String(number)) || digits === digitsOf(number.toPrecision(17));
}

function needsMending(text: string): boolean {
  SUSPECT.lastIndex = 0;
  for (let match = SUSPECT.exec(text); match; match = SUSPECT.exec(text)) {
    NUMBER.lastIndex = match.index + match[0].search(/[^:[,\s]/);
    const number = NUMBER.exec(text)?.[0];
    if (number && !fitsFloat(number)) return true;
  }
  return false;
}

/** Python writes NaN for a missing value, which is no JSON. Numbers that a float would change become text. */
function mend(token: string): string {
  if (token === 'NaN') return 'null';
  return token.startsWith('"') || fitsFloat(token) ? token : `"${token}"`;
}

export const parseExactly = (text: string): unknown =>
  JSON.parse(needsMending(text) ? text.replace(TEXT_OR_NUMBER, mend) : text);

export function jsonRow(text: string, place: string): FileRow {
  try {
    // Joining files leaves a byte-order mark at the start of a line; `trim` takes it too.
    const json = text.trim();
    // Lines cut from a list keep their commas.
    return (
      oversized(text, place) ?? objectRow(parseExactly(json.endsWith('},') ? json.slice(0, -1) : json), place)
    );
  } catch (error) {
    return { place, fault: `${NOT_JSON} ${preview(messageOf(error), 160)}. Mend or remove it.` };
  }
}
