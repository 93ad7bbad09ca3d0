import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Columns } from '../schemas/columns.ts';
import { atSetting, describeFault, settingError, UsageError } from '../schemas/errors.ts';
import { fileHash } from '../schemas/file-hash.ts';
import { inMode } from '../schemas/modes.ts';
import { columnKey, unknownName } from '../schemas/names.ts';
import { isFileOption, isUnpublished, type Options } from '../schemas/options.ts';
import type { Task } from '../schemas/task.ts';
import { GUIDE_COLUMNS } from '../schemas/trace.ts';
import { check, parseSettings } from '../schemas/validate.ts';
import type { Code } from './jobs/workers.ts';

export interface ResolvedOptions {
  values: Options;
  /** The same, with each file's content in place of its path. */
  key: Options;
}

export async function resolveOptions(
  fields: z.core.$ZodShape,
  given: Options,
  folder: string,
): Promise<ResolvedOptions> {
  const values: Options = parseSettings(z.strictObject(fields), given);
  const key = { ...values };
  for (const [name, schema] of Object.entries(fields)) {
    if (!isFileOption(schema) || typeof values[name] !== 'string') continue;
    const path = resolve(folder, values[name]);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile())
      throw settingError([name], `There is no file ${path}.`);
    values[name] = path;
    key[name] = await fileHash(path);
  }
  return { values, key };
}

type OptionKind = 'problem' | 'prompt' | 'score';

const needsSchema = z.object({
  weights: z.record(z.string(), z.number()).default({ score: 1 }),
  roles: z.array(z.string()).default([]),
  compares: z.boolean().default(false),
  kinds: z.array(z.string().min(1)).default([]),
});

/** The parts of a task that its options may decide. */
export type Needs = z.output<typeof needsSchema>;

/** A slip here must not pass for a low reward. */
export function needsOf(task: Task, options: Options): Needs {
  const parts = needsSchema.keyof().options.map((name) => {
    const part = task[name];
    return [name, typeof part === 'function' ? part(options) : part];
  });
  const checked = check(needsSchema, Object.fromEntries(parts));
  if (!checked.faults) return checked.value;
  throw new UsageError(
    `The task "${task.name}" is not valid. ${checked.faults.map(describeFault).join(' ')}`,
  );
}

/** A task with its options. Each part of the task is given only the options that may shape it. */
export class TaskSetup {
  /** In the mode that its options choose. */
  readonly task: Task;
  readonly needs: Needs;
  /** The columns of the rows that its problems were read from, once they are known. */
  columns: readonly string[] | undefined;

  private constructor(
    readonly code: Code<Task>,
    private readonly given: Options,
    private readonly resolved: ResolvedOptions,
    private readonly folder: string,
  ) {
    this.task = inMode(code.value, resolved.values);
    this.needs = needsOf(this.task, resolved.values);
  }

  static async of(code: Code<Task>, given: Options, folder: string): Promise<TaskSetup> {
    const { problem, prompt, score } = inMode(code.value, given).options ?? {};
    const idle = Object.keys(code.value.interactive?.options ?? {}).find(
      (name) => name in given && !prompt?.[name],
    );
    if (idle) throw settingError(['options', idle], 'It needs the option "interactive: true" beside it.');
    const resolved = await atSetting(['options'], () =>
      resolveOptions({ ...problem, ...prompt, ...score }, given, folder),
    );
    return new TaskSetup(code, given, resolved, folder);
  }

  /** The columns that the task works out for each problem, beyond those that all have. */
  get guideColumns(): Columns {
    const { trace, profile } = this.task;
    return {
      ...(trace && { trace: GUIDE_COLUMNS.trace }),
      ...(profile && { profile: GUIDE_COLUMNS.profile }),
    };
  }

  get unpublished(): string[] {
    const fields = Object.values(this.task.options ?? {}).flatMap((kind) => Object.entries(kind));
    return fields.flatMap(([name, schema]) => (isUnpublished(schema) ? name : []));
  }

  optionNames(...kinds: OptionKind[]): string[] {
    return kinds.flatMap((kind) => Object.keys(this.task.options?.[kind] ?? {}));
  }

  options(...kinds: OptionKind[]): ResolvedOptions {
    const pick = (from: Options): Options =>
      Object.fromEntries(this.optionNames(...kinds).map((name) => [name, from[name]]));
    return { values: pick(this.resolved.values), key: pick(this.resolved.key) };
  }

  /** The columns that these kinds of option name, for a task that reads whole rows. */
  namedColumns(...kinds: OptionKind[]): string[] | undefined {
    return this.task.source?.named?.(this.options(...kinds).values).map(columnKey);
  }

  /** The same task, with those of `changes` that are its score options. */
  async withScoreOptions(changes: Options): Promise<TaskSetup> {
    const own = Object.entries(changes).filter(([name]) => this.optionNames('score').includes(name));
    const setup = await TaskSetup.of(this.code, { ...this.given, ...Object.fromEntries(own) }, this.folder);
    const { columns } = this;
    const missing = setup
      .namedColumns('problem', 'prompt', 'score')
      ?.find((name) => columns?.includes(name) === false);
    if (missing !== undefined) throw settingError(['options'], unknownName('column', missing, columns ?? []));
    return setup;
  }
}
