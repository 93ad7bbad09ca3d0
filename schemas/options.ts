import { z } from 'zod';

const FILE_MARK = 'rollmillFile';

/**
 * An option that names a file. Code receives its absolute path, and its content is part of the cache key.
 * Files that code opens in any other way are not tracked.
 */
export function filePath(): z.ZodString {
  return z.string().meta({ [FILE_MARK]: true });
}

export function isFileOption(schema: z.core.$ZodType): boolean {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  return (
    z.globalRegistry.get(schema)?.[FILE_MARK] === true || ('innerType' in def && isFileOption(def.innerType))
  );
}

export type Options = Record<string, unknown>;
