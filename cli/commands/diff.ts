import { type DiffOptions, diff } from '../../api/diff.ts';
import { DIFF_FORMATS } from '../diff-formats.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson } from '../output.ts';

const FLIPS_SHOWN = 5;

type Flags = DiffOptions & { format: keyof typeof DIFF_FORMATS | 'json'; json?: boolean };

export default async function diffCommand(
  { format, json, ...options }: Flags,
  a?: string,
  b?: string,
): Promise<number> {
  if (json || format === 'json') await printJson(await diff(a, b, options));
  else await print(DIFF_FORMATS[format](await diff(a, b, { flips: FLIPS_SHOWN, ...options })));
  return EXIT.done;
}
