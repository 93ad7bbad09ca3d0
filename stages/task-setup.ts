import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { atSetting, settingError } from '../schemas/errors.ts';
import { fileHash } from '../schemas/file-hash.ts';
import { isFileOption, type Options } from '../schemas/options.ts';
import type { Task } from '../schemas/task.ts';
import { parseSettings } from '../schemas/validate.ts';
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

/** A task with its options. Each part of the task is given only the options that may shape it. */
export class TaskSetup {
  private constructor(
    readonly code: Code<Task>,
    private readonly given: Options,
    private readonly resolved: ResolvedOptions,
    private readonly folder: string,
  ) {}

  static async of(code: Code<Task>, given: Options, folder: string): Promise<TaskSetup> {
    const { problem, prompt, score } = code.value.options ?? {};
    const resolved = await atSetting(['options'], () =>
      resolveOptions({ ...problem, ...prompt, ...score }, given, folder),
    );
    return new TaskSetup(code, given, resolved, folder);
  }

  get task(): Task {
    return this.code.value;
  }

  optionNames(...kinds: OptionKind[]): string[] {
    return kinds.flatMap((kind) => Object.keys(this.task.options?.[kind] ?? {}));
  }

  options(...kinds: OptionKind[]): ResolvedOptions {
    const pick = (from: Options): Options =>
      Object.fromEntries(this.optionNames(...kinds).map((name) => [name, from[name]]));
    return { values: pick(this.resolved.values), key: pick(this.resolved.key) };
  }

  /** The same task, with those of `changes` that are its score options. */
  withScoreOptions(changes: Options): Promise<TaskSetup> {
    const own = Object.entries(changes).filter(([name]) => this.optionNames('score').includes(name));
    return TaskSetup.of(this.code, { ...this.given, ...Object.fromEntries(own) }, this.folder);
  }
}
