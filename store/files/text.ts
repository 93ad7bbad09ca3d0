import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf, UsageError } from '../../schemas/errors.ts';

export const isGzipped = (path: string): boolean => /\.gz$/i.test(path);

export function byteStream(path: string): AsyncIterable<Buffer> {
  const file = path === '-' ? process.stdin : createReadStream(path, { highWaterMark: 256 * 1024 });
  // Errors reach the reader through the stream that `pipeline` returns.
  return isGzipped(path) ? pipeline(file, createGunzip(), () => undefined) : file;
}

/** A file's text in pieces, without any byte-order mark. */
export async function* textOf(path: string, name: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const bytes of byteStream(path)) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    if (codeOf(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new UsageError(`${name} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").`);
  }
}

/** Reads ahead until `isEnough`, and gives that start together with the whole text. */
export async function peek(
  text: AsyncGenerator<string>,
  isEnough: (start: string) => boolean,
): Promise<[start: string, whole: AsyncGenerator<string>]> {
  let start = '';
  while (!isEnough(start)) {
    const next = await text.next();
    if (next.done) break;
    start += next.value;
  }
  async function* whole(): AsyncGenerator<string> {
    yield start;
    yield* text;
  }
  return [start, whole()];
}
