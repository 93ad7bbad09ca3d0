import { resolve } from 'node:path';
import { z } from 'zod';
import { builtInTask, TASK_NAMES, taskModuleUrl } from '../../datasets/index.ts';
import { describeFault, UsageError } from '../../schemas/errors.ts';
import { unknownName } from '../../schemas/names.ts';
import { sectionSchema } from '../../schemas/report.ts';
import type { Task } from '../../schemas/task.ts';
import type { UserStage } from '../../schemas/user-stage.ts';
import { check } from '../../schemas/validate.ts';
import type { Code } from '../../stages/jobs/workers.ts';
import { ownCodeHash } from './own-code.ts';

export const isCodePath = (reference: string): boolean => /\.[cm]?[jt]s$/.test(reference);

const isSchema = (value: unknown): boolean => typeof value === 'object' && value !== null && '_zod' in value;
const callable = z.custom((value) => typeof value === 'function', 'Give a function.');
const fields = z.custom(
  (value) =>
    typeof value === 'object' && value !== null && !isSchema(value) && Object.values(value).every(isSchema),
  'Give a plain object of zod 4 schemas, as in { size: z.int().default(3) }.',
);

const objectSchema = z.custom(
  (value) => isSchema(value) && 'shape' in (value as object),
  "Give a z.object({ ... }), with z from 'rollmill'.",
);
const players = {
  policies: z.record(z.string(), callable).optional(),
  cheats: z.record(z.string(), z.strictObject({ reply: callable, atMost: z.number() })).optional(),
};

const environmentSchema = z.strictObject({
  reset: callable,
  seat: callable.optional(),
  render: callable,
  parse: callable,
  step: callable,
  forfeit: callable.optional(),
  maxSteps: callable,
  conversation: z.boolean().optional(),
  say: callable.optional(),
  ...players,
});

const taskSchema = z
  .strictObject({
    name: z.string().min(1),
    summary: z.string(),
    options: z
      .strictObject({ problem: fields.optional(), prompt: fields.optional(), score: fields.optional() })
      .optional(),
    data: objectSchema,
    generate: callable.optional(),
    trace: callable.optional(),
    profile: callable.optional(),
    interactive: z
      .looseObject({ prompt: callable, environment: environmentSchema, score: callable })
      .optional(),
    source: z
      .strictObject({
        columns: fields,
        layouts: z.array(z.array(z.string())).optional(),
        named: callable.optional(),
        read: callable,
        writes: z.record(z.string(), z.string()).optional(),
      })
      .optional(),
    examples: z.array(z.unknown()).optional(),
    prompt: callable,
    answer: callable.optional(),
    fingerprint: callable.optional(),
    score: callable,
    // Options may decide these, so they are checked once the options are known.
    weights: z.unknown().optional(),
    roles: z.unknown().optional(),
    kinds: z.unknown().optional(),
    compares: z.unknown().optional(),
    adds: fields.optional(),
    ...players,
    environment: environmentSchema.optional(),
    replay: z.strictObject({ recording: objectSchema, play: callable }).optional(),
    report: z.array(sectionSchema).optional(),
    expertAtLeast: z.number().optional(),
    shardSize: z.int().min(1).max(100_000).optional(),
    open: callable.optional(),
    close: callable.optional(),
  })

  .refine(
    (task) => !task.environment || !(task.policies || task.cheats),
    'Put "policies" and "cheats" inside "environment".',
  );

const stageSchema = z.strictObject({ options: fields.optional(), adds: fields.optional(), row: callable });

async function loadChecked<Value>(
  path: string,
  folder: string,
  schema: z.ZodType,
  kind: string,
): Promise<Code<Value>> {
  const code = await (await import('./user-code.ts')).loadUserCode(resolve(folder, path));
  const { faults } = check(schema, code.value);
  if (faults)
    throw new UsageError(`${path} does not export a ${kind}. ${faults.map(describeFault).join(' ')}`);
  return code as Code<Value>;
}

/** A built-in task by name, or a user's by path. */
export async function loadTask(reference: string, folder: string): Promise<Code<Task>> {
  if (isCodePath(reference)) return loadChecked(reference, folder, taskSchema, 'task');
  if (!TASK_NAMES.includes(reference)) {
    throw new UsageError(
      `${unknownName('task', reference, TASK_NAMES)} Or give a file, such as ./my-task.ts.`,
    );
  }
  const url = taskModuleUrl(reference);
  return { value: await builtInTask(reference), url, hash: ownCodeHash(url) };
}

export function loadUserStage(path: string, folder: string): Promise<Code<UserStage>> {
  return loadChecked(path, folder, stageSchema, 'stage');
}
