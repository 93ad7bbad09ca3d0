import { z } from 'zod';
import { drop } from '../../schemas/set-aside.ts';
import { readJson } from '../answers/strict.ts';

export const NO_SOLUTION = drop('no solution');
export const TOO_HARD = drop('too long a search to find a solution');

/** A column that holds text, or a list of lines. */
export const textOrLines = z.union([z.string(), z.array(z.string())], 'Expected text, or a list of texts.');

/** No puzzle takes more characters to write. */
const MAX_PUZZLE = 10_000;

/** Such a column as text. A list may also come as JSON, as it does in CSV. */
export function puzzleText(column: string, cell: string | string[]): string {
  const text = typeof cell === 'string' ? cell : cell.join('\n');
  if (text.length > MAX_PUZZLE) throw new Error(`"${column}" is over the limit of ${MAX_PUZZLE} characters.`);
  const lines = text.trimStart().startsWith('[') && z.array(z.string()).safeParse(readJson(text)).data;
  return (lines ? lines.join('\n') : text).normalize('NFKC');
}
