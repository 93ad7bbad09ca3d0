import { z } from 'zod';
import { canonicalJson } from '../../schemas/hash.ts';
import { type Message, messageSchema } from '../../schemas/rows.ts';
import { type Dropped, drop } from '../../schemas/set-aside.ts';
import type { Fingerprint } from '../../schemas/task.ts';

export const conversationData = z.object({ conversation: z.array(messageSchema).min(1) });
export type Conversation = z.infer<typeof conversationData>;

export const asked = (content: string): Conversation => ({ conversation: [{ role: 'user', content }] });
export const lastWords = ({ conversation }: Conversation): string => conversation.at(-1)?.content ?? '';

/** How tasks that reply to a conversation read one from a file. */
export const conversationSource = {
  columns: {
    conversation: z
      .array(z.object(messageSchema.shape))
      .optional()
      .describe("Messages with a role and content. The assistant's last words are removed"),
    prompt: z.string().optional().describe('One message from the user, in place of a conversation'),
  },
  layouts: [['conversation' as const], ['prompt' as const]],
  read({ conversation, prompt }: { conversation?: Message[]; prompt?: string }): Conversation | Dropped {
    if (!conversation) return prompt === undefined ? drop('blank conversation') : asked(prompt);
    const end = conversation.findLastIndex(({ role }) => role !== 'assistant') + 1;
    const kept = { conversation: conversation.slice(0, end) };
    const hasRequest = kept.conversation.some(
      ({ role, content }) => role === 'user' && content.trim() !== '',
    );
    return hasRequest ? kept : drop('no message from the user to reply to');
  },
  writes: { conversation: 'conversation' },
};

/** Conversations that open alike hold each other's turns, so they share a split. */
export const conversationFingerprint = ({ conversation }: Conversation): Fingerprint => ({
  question: canonicalJson(conversation),
  answer: '',
  group: conversation.find(({ role }) => role === 'user')?.content,
});
