import { z } from 'zod';

/** These three are as OpenAI's chat API spells them. */
export const toolSchema = z.object({
  type: z.literal('function'),
  function: z.looseObject({ name: z.string().min(1) }),
});
export type Tool = z.infer<typeof toolSchema>;

export const toolCallSchema = z.strictObject({
  id: z.string(),
  type: z.literal('function'),
  /** `arguments` is JSON text, unless a model got it wrong. */
  function: z.strictObject({ name: z.string(), arguments: z.string() }),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** What a message has beyond its role and content: an assistant's calls, or the call that a tool answers. */
export const toolFieldsSchema = z.strictObject({
  tool_calls: z.array(toolCallSchema).min(1).optional(),
  tool_call_id: z.string().optional(),
});
export type ToolFields = z.infer<typeof toolFieldsSchema>;

/** Only stages whose rows use tools have these columns, so `messages` is the same simple list everywhere. */
export const TOOL_COLUMNS = { tool_use: 'JSON', tool_calls: 'JSON' } as const;

/** The column `tool_use` of a problem. */
export interface ToolUse {
  tools?: Tool[];
  /** One for each of its `messages`. */
  messages: ToolFields[];
}

/** A call as logs and servers write it: some give no id, and some give the arguments as an object. */
export const loggedCallSchema = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

/** `place` tells apart the ids that are made up for calls without one. Chat templates for Mistral want nine letters or digits. */
export function callsOf(
  logged: z.infer<typeof loggedCallSchema>[] | null | undefined,
  place: number,
): ToolCall[] | undefined {
  if (!logged?.length) return undefined;
  return logged.map(({ id, function: { name, arguments: given } }, index) => ({
    id: id || `c${String(place).padStart(5, '0')}${String(index).padStart(3, '0')}`,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given ?? {}) },
  }));
}

/** For scorers and judges, which read text: calls follow it, in the tags that many models write them in. */
export function withCallsShown(text: string, calls: ToolCall[] | null | undefined): string {
  if (!calls) return text;
  const shown = calls.map(
    ({ function: call }) =>
      `<tool_call>\n{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}\n</tool_call>`,
  );
  return [text, ...shown].filter(Boolean).join('\n');
}
