import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../schemas/errors.ts';
import { preview } from '../../schemas/text.ts';

const OUR_CODE = fileURLToPath(new URL('../../', import.meta.url));

/** An error of task code in one line, with the place in the user's files where it was thrown. */
export function describeThrown(error: unknown): string {
  const frames =
    error instanceof Error
      ? (error.stack ?? '').matchAll(/^\s+at (?:.*? \()?(?:file:\/\/)?(\/.*?):(\d+):\d+\)?$/gm)
      : [];
  const frame = [...frames].find(
    ([, file = '']) => !file.startsWith(OUR_CODE) && !file.includes('/node_modules/'),
  );
  const message = preview(messageOf(error).replace(/data:text\/javascript[^\s'"]*/g, 'your code'), 1000);
  return frame ? `${message} (${basename(frame[1] ?? '')}:${frame[2]})` : message;
}
