import { z } from 'zod';
import { samplingSchema } from '../../schemas/model.ts';
import type { Options } from '../../schemas/options.ts';
import { messageSchema } from '../../schemas/rows.ts';
import type { Played, RoleModel, Score, Task } from '../../schemas/task.ts';
import { parseOutput } from '../../schemas/validate.ts';
import type { AskModel } from './workers.ts';

export interface ScoreItem {
  data: unknown;
  replies: Played[];
}

const requestSchema = samplingSchema.extend({ messages: z.array(messageSchema).min(1) });
const verdict = {
  correct: z.boolean().optional(),
  extracted: z.string().nullish(),
  errorType: z.string().nullish(),
};
const scoreSchemas = new WeakMap<Task, z.ZodType<Score>>();

/** Every criterion must be there and finite, or a scorer's slip would pass for a low reward. */
function scoreSchema(task: Task): z.ZodType<Score> {
  let schema = scoreSchemas.get(task);
  if (!schema) {
    const criteria = z.strictObject(
      Object.fromEntries(Object.keys(task.weights).map((name) => [name, z.number()])),
    );
    const step = z.strictObject({
      criteria: z.partialRecord(criteria.keyof(), z.number()),
      ...verdict,
      info: z.json().optional(),
    });
    schema = z.strictObject({ criteria, ...verdict, steps: z.array(step).optional() }) as z.ZodType<Score>;
    scoreSchemas.set(task, schema);
  }
  return schema;
}

function roleModel(role: string, ask: AskModel): RoleModel {
  return {
    chat: (request) =>
      ask(
        role,
        typeof request === 'string'
          ? { messages: [{ role: 'user', content: request }] }
          : parseOutput(requestSchema, request, `The request to "${role}"`),
      ),
  };
}

export async function score(task: Task, options: Options, item: ScoreItem, ask: AskModel): Promise<Score[]> {
  const { replies } = item;
  const data = item.data as Options;
  const models = Object.fromEntries((task.roles ?? []).map((role) => [role, roleModel(role, ask)]));
  const scores = task.scoreGroup
    ? await task.scoreGroup(data, replies, { options, models })
    : [await task.score?.(data, replies[0] as Played, { options, models })];
  if (!Array.isArray(scores) || scores.length !== replies.length) {
    throw new Error('"scoreGroup" must return a list with one score for each reply.');
  }
  return scores.map((given, index) => {
    const checked = parseOutput(scoreSchema(task), given, 'The score');
    if (checked.steps && checked.steps.length !== replies[index]?.steps.length)
      throw new Error('The score\'s "steps" must hold one score for each step.');
    return checked;
  });
}
