import { z } from 'zod';
import type { Options } from './options.ts';
import type { Task } from './task.ts';

const interactive = z.boolean().default(false).describe('Solve it a move a turn, and not in one reply');

const modes = new WeakMap<Task, { single: Task; interactive: Task }>();

function modesOf(task: Task, { options: own, ...parts }: NonNullable<Task['interactive']>): [Task, Task] {
  const { policies, cheats, tools, adds, report, expertAtLeast, compares, ...shared } = task;
  const options = (added?: z.core.$ZodShape): Task['options'] => ({
    ...task.options,
    prompt: { ...task.options?.prompt, interactive, ...added },
  });
  return [
    { ...task, options: options() },
    { ...shared, ...parts, options: options(own) },
  ];
}

/** The task as these options have it played: in one reply, or by its `interactive` parts. */
export function inMode(task: Task, options: Options): Task {
  if (!task.interactive) return task;
  let known = modes.get(task);
  if (!known) {
    const [single, interactive] = modesOf(task, task.interactive);
    known = { single, interactive };
    modes.set(task, known);
  }
  return options.interactive === true ? known.interactive : known.single;
}
