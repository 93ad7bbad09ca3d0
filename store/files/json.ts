import { Tokenizer, TokenParser } from '@streamparser/json';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { isPlainObject } from '../../schemas/hash.ts';
import { inMebibytes, MAX_ROW_BYTES } from '../../schemas/limits.ts';
import { type FileRow, objectRow } from './file-row.ts';
import { peek } from './text.ts';

const TOO_LARGE = `The row is over the limit of ${inMebibytes(MAX_ROW_BYTES)}.`;

/** A JSON number with more digits than a float holds. */
const LONG_NUMBER = /[:[,]\s*-?[\d.]{16}/;

/** Keeps a number as text where a float would change it, as with 9007199254740993. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    const number = Number(text);
    const losesDigits = /^-?\d{16,}$/.test(text) ? !Number.isSafeInteger(number) : /[\d.]{20}/.test(text);
    return losesDigits || !Number.isFinite(number) ? (text as unknown as number) : number;
  }
}

function exactParser(path: string, onValue: (value: unknown) => void): Tokenizer {
  const tokenizer = new ExactTokenizer({ stringBufferSize: 0 });
  const parser = new TokenParser({ paths: [path], keepStack: false, separator: '' });
  tokenizer.onToken = (token) => parser.write(token);
  tokenizer.onEnd = () => parser.end();
  parser.onValue = ({ value }) => onValue(value);
  return tokenizer;
}

function parseExactly(line: string): unknown {
  // Python writes NaN for a missing value, which is no JSON.
  const text = line.includes('NaN')
    ? line.replace(/"(?:[^"\\]|\\.)*"|\bNaN\b/g, (token) => (token === 'NaN' ? 'null' : token))
    : line;
  let value: unknown = JSON.parse(text);
  if (LONG_NUMBER.test(text) && isPlainObject(value)) {
    exactParser('$', (exact) => {
      value = exact;
    }).write(text);
  }
  return value;
}

export function jsonRow(line: string, place: string): FileRow {
  if (line.length * 3 > MAX_ROW_BYTES && Buffer.byteLength(line) > MAX_ROW_BYTES)
    return { place, fault: TOO_LARGE };
  try {
    // Joining files leaves a byte-order mark at the start of a line; `trim` takes it too.
    return objectRow(parseExactly(line.trim()), place);
  } catch (error) {
    return { place, fault: `The line is not JSON. ${messageOf(error)}` };
  }
}

async function* readLines(text: AsyncIterable<string>, name: string): AsyncGenerator<FileRow[]> {
  let number = 0;
  let partial = '';
  const rowsOf = (lines: string[]): FileRow[] =>
    lines.flatMap((line) => {
      number++;
      return /\S/.test(line) ? jsonRow(line, `${name}:${number}`) : [];
    });
  for await (const piece of text) {
    const lines = piece.split('\n');
    // Past the limit the rest of a line is let go, since only its excess matters.
    lines[0] = partial.length > MAX_ROW_BYTES ? partial : partial + lines[0];
    partial = lines.pop() ?? '';
    yield rowsOf(lines);
  }
  yield rowsOf([partial]);
}

/** `path` picks the rows: the items of one list, or each of several values. */
async function* readDocument(
  text: AsyncIterable<string>,
  name: string,
  path: string,
): AsyncGenerator<FileRow[]> {
  const rows: FileRow[] = [];
  let count = 0;
  let sinceLastRow = 0;
  const parser = exactParser(path, (value) => {
    rows.push(objectRow(value, `${name}, item ${++count}`));
    sinceLastRow = 0;
  });
  const step = (work: () => void): void => {
    try {
      work();
      if (sinceLastRow > MAX_ROW_BYTES) throw new Error(TOO_LARGE);
    } catch (error) {
      throw new UsageError(`${name}, item ${count + 1}: the JSON cannot be read. ${messageOf(error)}`);
    }
  };
  for await (const piece of text) {
    sinceLastRow += piece.length;
    step(() => parser.write(piece));
    yield rows.splice(0);
  }
  step(() => parser.end());
}

/** One object a line, one list of objects, or objects spread over lines, whatever the file is called. */
export async function* readJson(text: AsyncGenerator<string>, name: string): AsyncGenerator<FileRow[]> {
  const [start, whole] = await peek(text, (seen) => seen.length > 4096);
  if (/^\s*\[\s*(?:[{\]]|$)/.test(start)) yield* readDocument(whole, name, '$.*');
  else if (/^\s*\{\s*\n/.test(start) && !/^\s*\{\s*\n\s*\{/.test(start))
    yield* readDocument(whole, name, '$');
  else yield* readLines(whole, name);
}
