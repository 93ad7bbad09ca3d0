import { z } from 'zod';

const FILE_MARK = 'rollmillFile';
const PRIVATE_MARK = 'rollmillPrivate';

/**
 * An option that names a file. Code receives its absolute path, and its content is part of the cache key.
 * Files that code opens in any other way are not tracked.
 */
export function filePath(): z.ZodString {
  return z.string().meta({ [FILE_MARK]: true });
}

/** An option that no dataset card shows, such as a steering prompt. */
export const unpublished = <Schema extends z.ZodType>(schema: Schema): Schema =>
  schema.meta({ [PRIVATE_MARK]: true });

function isMarked(schema: z.core.$ZodType, mark: string): boolean {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  return (
    z.globalRegistry.get(schema)?.[mark] === true || ('innerType' in def && isMarked(def.innerType, mark))
  );
}

export const isFileOption = (schema: z.core.$ZodType): boolean => isMarked(schema, FILE_MARK);
export const isUnpublished = (schema: z.core.$ZodType): boolean => isMarked(schema, PRIVATE_MARK);

export type Options = Record<string, unknown>;
