import { z } from 'zod';
import { inMode } from '../../schemas/modes.ts';
import type { Options } from '../../schemas/options.ts';
import type { Played, Score } from '../../schemas/score.ts';
import { Unscorable } from '../../schemas/set-aside.ts';
import type { Task } from '../../schemas/task.ts';
import { parseOutput } from '../../schemas/validate.ts';
import { lentModels } from './lent.ts';
import { promptOf } from './problems.ts';
import type { AskModel } from './workers.ts';

export interface ScoreSetup {
  options: Options;
  criteria: string[];
  roles: string[];
}

export interface ScoreItem {
  data: unknown;
  reply: Played;
  /** For a task that compares. `reply` is one of these. */
  group?: Played[];
}

/** Why the task gave a reply no score. */
export interface Declined {
  declined: Pick<Unscorable, 'errorType' | 'message' | 'explanation'>;
}

const verdict = {
  correct: z.boolean().optional(),
  extracted: z.string().nullish(),
  errorType: z.string().nullish(),
};
const scoreSchemas = new WeakMap<Task, Map<string, z.ZodType<Score>>>();

/** Every criterion must be there and finite, or a scorer's slip would pass for a low reward. */
function scoreSchema(task: Task, names: string[]): z.ZodType<Score> {
  const known = scoreSchemas.get(task) ?? new Map<string, z.ZodType<Score>>();
  const key = names.join('\n');
  if (!known.has(key)) {
    const criteria = z.strictObject(Object.fromEntries(names.map((name) => [name, z.number()])));
    const step = z.strictObject({
      criteria: z.partialRecord(criteria.keyof(), z.number()),
      ...verdict,
      info: z.json().optional(),
    });
    const schema = z.strictObject({
      criteria,
      ...verdict,
      explanation: z.string().nullish(),
      columns: z
        .strictObject(task.adds ?? {})
        .partial()
        .optional(),
      steps: z.array(step).optional(),
    });
    scoreSchemas.set(task, known.set(key, schema as z.ZodType<Score>));
  }
  return known.get(key) as z.ZodType<Score>;
}

function inFull(given: Score | number | boolean, [only, second]: string[]): unknown {
  if (typeof given === 'object' || only === undefined || second !== undefined) return given;
  return typeof given === 'boolean'
    ? { criteria: { [only]: Number(given) }, correct: given }
    : { criteria: { [only]: given } };
}

export async function score(
  declared: Task,
  { options, criteria, roles }: ScoreSetup,
  { data, reply, group = [reply] }: ScoreItem,
  ask: AskModel,
): Promise<Score | Declined> {
  const task = inMode(declared, options);
  try {
    const given = await task.score(data as Options, reply, {
      options,
      models: lentModels(roles, ask),
      group,
      // Most scorers never look at it.
      get prompt() {
        return promptOf(task, data as Options, options);
      },
    });
    const checked = parseOutput(scoreSchema(task, criteria), inFull(given, criteria), 'The score');
    if (checked.steps && checked.steps.length !== reply.steps.length)
      throw new Error('The score\'s "steps" must hold one score for each step.');
    return checked;
  } catch (error) {
    if (!(error instanceof Unscorable)) throw error;
    const { errorType, message, explanation } = error;
    return { declined: { errorType, message, explanation } };
  }
}
