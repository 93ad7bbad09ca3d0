import { z } from 'zod';
import { isPlainObject } from './hash.ts';
import { unknownName } from './names.ts';
import type { Random } from './random.ts';

export const LEVELS = [
  'very_easy',
  'easy',
  'pretty_easy',
  'medium',
  'hard',
  'pretty_hard',
  'very_hard',
] as const;

/** The share of each level, from level 1; the shares add up to 1. */
export type DifficultyMix = number[];

export function levelIndex(level: string): number {
  return /^[1-7]$/.test(level) ? Number(level) - 1 : (LEVELS as readonly string[]).indexOf(level);
}

export const difficultySchema = z
  .custom<(typeof LEVELS)[number] | number | Record<string, number>>()
  .transform((setting, context): DifficultyMix => {
    const weights = LEVELS.map(() => 0);
    const entries = isPlainObject(setting) ? Object.entries(setting) : [[String(setting), 1] as const];
    for (const [level, weight] of entries) {
      const index = levelIndex(level);
      if (index < 0)
        context.addIssue(`${unknownName('difficulty', level, LEVELS)} Or give its number, 1 to 7.`);
      else if (Number.isFinite(weight) && weight >= 0) weights[index] = weight;
      else context.addIssue(`The weight of "${level}" must be a number, 0 or more.`);
    }
    const total = weights.reduce((sum, weight) => sum + weight);
    if (total === 0 && context.issues.length === 0) context.addIssue('Give some level a weight above 0.');
    return weights.map((weight) => weight / total);
  });

/** The index of one of some shares that add up to 1. */
export function drawShare(mix: readonly number[], random: Random): number {
  let point = random.float();
  const index = mix.findIndex((share) => {
    point -= share;
    return point < 0;
  });
  // Rounding can leave the shares a hair short of 1.
  return index >= 0 ? index : mix.findLastIndex((share) => share > 0);
}
