import { SourceMap, type SourceMapPayload, type SourceOrigin } from 'node:module';
import { basename } from 'node:path';
import { messageOf } from '../../schemas/errors.ts';
import { preview } from '../../schemas/text.ts';

/** Stack traces call every bundle of users' code by this name, in place of its long address. */
export const BUNDLE_NAME = 'your-code';
const FRAME = new RegExp(`[( ]${BUNDLE_NAME}:(\\d+):(\\d+)\\)?$`, 'm');

const maps = new Map<string, SourceMap>();

const decode = (text: string): string =>
  Buffer.from(text.slice(text.lastIndexOf('base64,') + 'base64,'.length), 'base64').toString();

/** Node applies no source map to a module that is imported by content. */
function mapOf(url: string): SourceMap {
  if (!maps.has(url)) maps.set(url, new SourceMap(JSON.parse(decode(decode(url))) as SourceMapPayload));
  return maps.get(url) as SourceMap;
}

/** An error of the code at `url` in one line, with the place in the user's files where it was thrown. */
export function describeThrown(error: unknown, url: string): string {
  const message = preview(messageOf(error).replace(/data:text\/javascript[^\s'"]*/g, 'your code'), 1000);
  const frame = error instanceof Error && url.startsWith('data:') && FRAME.exec(error.stack ?? '');
  if (!frame) return message;
  const origin: Partial<SourceOrigin> = mapOf(url).findOrigin(Number(frame[1]), Number(frame[2]));
  return origin.fileName ? `${message} (${basename(origin.fileName)}:${origin.lineNumber})` : message;
}
