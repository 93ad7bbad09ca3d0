import { z } from 'zod';
import { contentId } from '../../schemas/hash.ts';
import { inMode } from '../../schemas/modes.ts';
import type { Options } from '../../schemas/options.ts';
import { type Message, messageSchema, type Problem } from '../../schemas/rows.ts';
import type { Task } from '../../schemas/task.ts';
import { type ToolUse, toolSchema } from '../../schemas/tools.ts';
import { type GuideFields, profileSchema, type Trace, traceSchema } from '../../schemas/trace.ts';
import { parseOutput } from '../../schemas/validate.ts';

/** What a problem's content decides. */
export type ProblemContent = Pick<Problem, 'problem_id' | 'messages' | 'answer' | 'data'> & {
  tool_use?: ToolUse;
} & GuideFields;

export interface ProblemSetup {
  problemOptions: Options;
  promptOptions: Options;
}

const messagesSchema = z.array(messageSchema).min(1);

export const problemId = (task: Task, data: Options): string => contentId([task.name, data]);

export function promptOf(task: Task, data: Options, options: Options): Message[] {
  const prompt = task.prompt(data, options);
  return typeof prompt === 'string'
    ? [{ role: 'user', content: prompt }]
    : parseOutput(messagesSchema, prompt, 'The prompt');
}

const toolsSchema = z.array(toolSchema).optional();

/** A prompt as its columns hold it. */
function promptColumns(
  task: Task,
  data: Options,
  options: Options,
): Pick<ProblemContent, 'messages' | 'tool_use'> {
  const messages = promptOf(task, data, options);
  const tools = task.tools && parseOutput(toolsSchema, task.tools(data), 'The list of tools');
  if (!tools?.length && !messages.some(({ role, tool_calls }) => tool_calls || role === 'tool'))
    return { messages };
  if (!task.tools || task.environment)
    throw new Error('Only a task with "tools", and no "environment", can have tools in its prompt.');
  return {
    messages: messages.map(({ role, content }) => ({ role, content })),
    tool_use: {
      tools,
      messages: messages.map(({ tool_calls, tool_call_id }) => ({ tool_calls, tool_call_id })),
    },
  };
}

const compiled = new WeakMap<z.ZodType, z.ZodType>();

/** For a check that every problem passes through. A compiled schema is several times faster, and slow to make. */
export function parseOften<T>(schema: z.ZodType<T>, output: unknown, subject: string): T {
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema));
  return parseOutput(compiled.get(schema) as z.ZodType<T>, output, subject);
}

function profileOf(task: Task, data: Options, trace: Trace | undefined): GuideFields['profile'] {
  const measured = task.profile?.(data, trace ?? null);
  if (!measured) return undefined;
  const profile = parseOften(profileSchema, measured, 'The profile') as NonNullable<GuideFields['profile']>;
  profile.estimated_complexity =
    profile.logic_depth * profile.branching_factor * (2 - profile.state_observability);
  return profile;
}

export function contentOf(
  task: Task,
  data: Options,
  { promptOptions }: Pick<ProblemSetup, 'promptOptions'>,
): ProblemContent {
  const answer = task.answer?.(data) ?? null;
  const { messages, tool_use } = promptColumns(inMode(task, promptOptions), data, promptOptions);
  const steps = task.trace?.(data);
  const trace = steps ? parseOften(traceSchema, steps, 'The trace') : undefined;
  return {
    problem_id: problemId(task, data),
    messages,
    tool_use,
    answer: answer === null ? null : String(answer),
    data,
    trace,
    profile: profileOf(task, data, trace),
  };
}
