import { z } from 'zod';
import { TASK_NAMES } from '../datasets/index.ts';
import { loadTask } from '../pipelines/code/load-code.ts';
import { inMode } from '../schemas/modes.ts';
import type { Message } from '../schemas/rows.ts';
import { policyNames, sourceColumns, type Task } from '../schemas/task.ts';
import type { Trace } from '../schemas/trace.ts';
import { isRequired } from '../schemas/validate.ts';

import { type Needs, needsOf, TaskSetup } from '../stages/task-setup.ts';

const SAMPLE_LEVEL = 4;

export interface FieldDescription {
  name: string;
  type: string;
  required: boolean;
  default?: unknown;
  description?: string;
}

export interface TaskDescription {
  name: string;
  summary: string;
  /** Whether `generate` can make its problems. `load` can read those of any task. */
  generates: boolean;
  /** Whether it takes several turns. */
  episodic: boolean;
  /** Those that `generate` can be asked for. */
  kinds: readonly string[];
  columns: FieldDescription[];
  options: (FieldDescription & { shapes: string })[];
  weights: Record<string, number>;
  roles: readonly string[];
  policies: string[];
  sample?: { messages: Message[]; answer: string | null; trace?: Trace | null };
}

function typeName(schema: z.core.JSONSchema.BaseSchema): string {
  if (schema.enum) return schema.enum.join(' | ');
  const items = schema.items as z.core.JSONSchema.BaseSchema | undefined;
  return items ? `list of ${typeName(items)}` : String(schema.type ?? 'any');
}

function describeFields(fields: z.core.$ZodShape): FieldDescription[] {
  return Object.entries(fields).map(([name, field]) => {
    const schema = z.toJSONSchema(field, { io: 'input', unrepresentable: 'any' });
    const required = isRequired(field);
    return {
      name,
      type: typeName(schema),
      required,
      default: schema.default,
      description: schema.description,
    };
  });
}

/** Under the default options. With an option that has none, only what no option decides is known. */
function defaultNeeds(task: Task): Partial<Needs> {
  const { problem, prompt, score } = task.options ?? {};
  const defaults = z.object({ ...problem, ...prompt, ...score }).safeParse({}).data;
  if (defaults) return needsOf(task, defaults);
  const { weights, roles } = task;
  return {
    weights: typeof weights === 'function' ? {} : weights,
    roles: typeof roles === 'function' ? [] : roles?.slice(),
  };
}

function describe(task: Task): TaskDescription {
  const { weights = {}, roles = [], kinds = [] } = defaultNeeds(task);
  return {
    name: task.name,
    summary: task.summary,
    generates: task.generate !== undefined,
    episodic: task.environment !== undefined,
    kinds,
    columns: describeFields(sourceColumns(task)),
    options: Object.entries(inMode(task, { interactive: true }).options ?? {}).flatMap(([shapes, fields]) =>
      describeFields(fields).map((field) => ({ ...field, shapes })),
    ),
    weights,
    roles,
    policies: policyNames(task),
  };
}

export function listTasks(): Promise<TaskDescription[]> {
  return Promise.all(TASK_NAMES.map(async (name) => describe((await loadTask(name, '.')).value)));
}

/** A task by name or path, with a sample problem unless some option has no default. */
export async function describeTask(reference: string): Promise<TaskDescription> {
  const code = await loadTask(reference, '.');
  const description = describe(code.value);
  if (description.options.some((option) => option.required)) return description;
  const [{ Pool }, { sampleProblems }] = await Promise.all([
    import('../pipelines/workers/pool.ts'),

    import('./sample-problems.ts'),
  ]);
  const workers = new Pool(1);
  try {
    const [problem] = await sampleProblems(await TaskSetup.of(code, {}, '.'), workers, SAMPLE_LEVEL, 1);
    return {
      ...description,
      sample: problem && { messages: problem.messages, answer: problem.answer, trace: problem.trace },
    };
  } finally {
    await workers.close();
  }
}
