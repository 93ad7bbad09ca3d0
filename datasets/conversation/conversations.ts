import { z } from 'zod';
import { canonicalJson } from '../../schemas/hash.ts';
import { type Message, messageSchema } from '../../schemas/rows.ts';
import { type Dropped, drop } from '../../schemas/set-aside.ts';
import type { Fingerprint } from '../../schemas/task.ts';
import { callsOf, loggedCallSchema, type Tool, toolSchema } from '../../schemas/tools.ts';

export const conversationData = z.object({
  conversation: z.array(messageSchema).min(1),
  tools: z.array(toolSchema).optional(),
});
export type Conversation = z.infer<typeof conversationData>;

export const asked = (content: string): Conversation => ({ conversation: [{ role: 'user', content }] });
export const lastWords = ({ conversation }: Conversation): string => conversation.at(-1)?.content ?? '';

const loggedSchema = z
  .object({
    role: messageSchema.shape.role,
    content: z.string().nullish(),
    tool_calls: z.array(loggedCallSchema).nullish(),
    tool_call_id: z.string().nullish(),
    weight: z.number().nullish(),
  })
  .refine(
    ({ content, tool_calls }) => typeof content === 'string' || tool_calls?.length,
    'Give it a "content".',
  );
type Logged = z.infer<typeof loggedSchema>;

/** Where a log has no ids, tools answer in the order of the calls. */
function messagesOf(logged: Logged[]): Message[] {
  let unanswered: string[] = [];
  return logged.map(({ role, content, ...given }, place) => {
    const message = { role, content: content ?? '' };
    if (role === 'tool') {
      const [first] = unanswered.splice(0, 1);
      const id = given.tool_call_id ?? first;
      return id === undefined ? message : { ...message, tool_call_id: id };
    }
    const calls = callsOf(given.tool_calls, place);
    unanswered = calls?.map(({ id }) => id) ?? [];
    return calls ? { ...message, tool_calls: calls } : message;
  });
}

/** How tasks that reply to a conversation read one from a file. */
export const conversationSource = {
  columns: {
    conversation: z
      .array(loggedSchema)
      .optional()
      .describe("Messages with a role and content. The assistant's last words are removed"),
    prompt: z.string().optional().describe('One message from the user, in place of a conversation'),
    tools: z.array(toolSchema).optional().describe("The tools on offer, as OpenAI's API takes them"),
  },
  layouts: [['conversation' as const], ['prompt' as const]],
  read({
    conversation,
    prompt,
    tools,
  }: {
    conversation?: Logged[];
    prompt?: string;
    tools?: Tool[];
  }): Conversation | Dropped {
    const offered = tools?.length ? { tools } : {};
    if (!conversation)
      return prompt === undefined ? drop('blank conversation') : { ...asked(prompt), ...offered };
    // Most formats have no way to say so, and the turn would be trained on.
    if (conversation.some(({ role, weight }) => role === 'assistant' && weight === 0))
      return drop('a turn is marked not to be trained on ("weight": 0)');
    const end = conversation.findLastIndex(({ role }) => role !== 'assistant') + 1;
    const kept = { conversation: messagesOf(conversation.slice(0, end)), ...offered };
    const hasRequest = kept.conversation.some(
      ({ role, content }) => role === 'user' && content.trim() !== '',
    );
    return hasRequest ? kept : drop('no message from the user to reply to');
  },
  writes: { conversation: 'conversation', tools: 'tools' },
};

/** Conversations that open alike hold each other's turns, so they share a split. */
export const conversationFingerprint = ({ conversation, tools }: Conversation): Fingerprint => ({
  question: canonicalJson([conversation, tools]),
  answer: '',
  group: conversation.find(({ role }) => role === 'user')?.content,
});
