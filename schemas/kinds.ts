import { z } from 'zod';
import { settingError } from './errors.ts';
import { unknownName } from './names.ts';

/** The share of each kind of problem; the shares add up to 1. */
export type KindMix = Record<string, number>;

/** One kind, a list of them, or a weighted mix, read as weights. */
export const kindsSchema = z
  .union(
    [z.string(), z.array(z.string()), z.record(z.string(), z.number().min(0))],
    'Give a kind, a list of kinds, or a weight of 0 or more for each.',
  )
  .transform(
    (setting): Record<string, number> =>
      typeof setting === 'string' || Array.isArray(setting)
        ? Object.fromEntries([setting].flat().map((kind) => [kind, 1]))
        : setting,
  )
  .refine(
    (weights) => Object.values(weights).some((weight) => weight > 0),
    'Give some kind a weight above 0.',
  );

/** Shares in the task's own order, so that the order of the weights changes no problem. By default all are alike. */
export function kindMix(kinds: readonly string[], weights?: Record<string, number>): KindMix {
  if (weights && kinds.length === 0)
    throw settingError(['kinds'], 'The task has no kinds of problem. Remove it.');
  const stray = Object.keys(weights ?? {}).find((kind) => !kinds.includes(kind));
  if (stray !== undefined) throw settingError(['kinds'], unknownName('kind', stray, kinds));
  const weightOf = (kind: string): number => (weights ? (weights[kind] ?? 0) : 1);
  const total = kinds.reduce((sum, kind) => sum + weightOf(kind), 0);
  return Object.fromEntries(kinds.map((kind) => [kind, weightOf(kind) / total]));
}
