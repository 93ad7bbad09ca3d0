import type { z } from 'zod';
import { describeFault } from '../../schemas/errors.ts';
import { canonicalJson, isPlainObject } from '../../schemas/hash.ts';
import type { Options } from '../../schemas/options.ts';
import { ROW_SCHEMAS, type RowKind } from '../../schemas/rows.ts';
import { Dropped } from '../../schemas/set-aside.ts';
import type { StageRow, UserStage } from '../../schemas/user-stage.ts';
import { check } from '../../schemas/validate.ts';

export interface UserRowSetup {
  options: Options;
  kind: RowKind;
}

export type UserRowResult = { changes: Options } | { dropped: string } | { mistake: string };

/** Ids are hashes of these, so a change would leave rows under ids that no longer fit them. */
const IDENTITY = ['origin', 'task', 'problem_id', 'data', 'rollout_id'];

export async function userRow(stage: UserStage, setup: UserRowSetup, row: Options): Promise<UserRowResult> {
  const before = structuredClone(row);
  const returned = (await stage.row(row as StageRow, setup.options)) ?? row;
  if (returned instanceof Dropped) return { dropped: String(returned.reason) };
  if (!isPlainObject(returned))
    return { mistake: '"row" must return an object of fields, drop(reason) or nothing.' };

  const adds = stage.adds ?? {};
  const fields: z.core.$ZodShape = { ...ROW_SCHEMAS[setup.kind].shape, ...adds };
  const changes: Options = {};
  for (const name of new Set([...Object.keys(returned), ...Object.keys(adds)])) {
    const value = returned[name];
    const isAdded = Object.hasOwn(adds, name);
    if (!isAdded && (value === undefined || value === before[name] || isSameJson(value, before[name])))
      continue;
    if (IDENTITY.includes(name))
      return { mistake: `The field "${name}" identifies the row and cannot be changed.` };
    if (!Object.hasOwn(fields, name))
      return { mistake: `The field "${name}" is not declared. List it under "adds".` };
    const checked = check(fields[name] as z.ZodType, value);
    if (checked.faults) {
      return {
        mistake: checked.faults
          .map((fault) => describeFault({ ...fault, path: [name, ...fault.path] }))
          .join(' '),
      };
    }
    // This throws on what JSON would change in silence.
    canonicalJson(checked.value);
    changes[name] = checked.value ?? null;
  }
  return { changes };
}

function isSameJson(value: unknown, other: unknown): boolean {
  return typeof value === 'object' && value !== null && JSON.stringify(value) === JSON.stringify(other);
}
