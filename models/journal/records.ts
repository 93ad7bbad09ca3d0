import { crc32 } from 'node:zlib';
import type { Call } from '../../schemas/rows.ts';

// Each line is plain JSON, so DuckDB reads the journal as it stands. It opens with a checksum of the rest.
const PREFIX_LENGTH = '{"crc":"00000000",'.length;

const prefixFor = (rest: Uint8Array): string => `{"crc":"${crc32(rest).toString(16).padStart(8, '0')}",`;

export function encodeCall(call: Call): Buffer {
  const line = Buffer.from(`${' '.repeat(PREFIX_LENGTH - 1)}${JSON.stringify(call)}\n`);
  line.write(prefixFor(line.subarray(PREFIX_LENGTH, -1)), 'latin1');
  return line;
}

/** Takes a line without its newline. A torn or altered one gives nothing. */
export function decodeCall(line: Buffer): Call | undefined {
  if (line.toString('latin1', 0, PREFIX_LENGTH) !== prefixFor(line.subarray(PREFIX_LENGTH))) return undefined;
  return JSON.parse(`{${line.toString('utf8', PREFIX_LENGTH)}`) as Call;
}

/** Where a record lies in its segment. */
export interface Span {
  offset: number;
  length: number;
}

export function* linesOf(bytes: Buffer): Generator<Span> {
  for (let offset = 0; offset < bytes.length; ) {
    const newline = bytes.indexOf('\n', offset);
    const end = newline < 0 ? bytes.length : newline;
    yield { offset, length: end - offset };
    offset = end + 1;
  }
}

/** The latest whole record of each key in a segment. */
export function scanSegment(bytes: Buffer): Map<string, Span> {
  const spans = new Map<string, Span>();
  for (const span of linesOf(bytes)) {
    const call = decodeCall(bytes.subarray(span.offset, span.offset + span.length));
    if (call) spans.set(call.key, span);
  }
  return spans;
}
