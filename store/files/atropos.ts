import { z } from 'zod';
import type { Message } from '../../schemas/rows.ts';
import type { FileRow } from './file-row.ts';

const ROLES: Record<string, Message['role']> = {
  system: 'system',
  user: 'user',
  environment: 'user',
  assistant: 'assistant',
  agent: 'assistant',
};
const NAMES = Object.keys(ROLES).join('|');

/** How a conversation that is one text marks its turns: ChatML, Llama 3, "role: ", and a template less its special tokens. */
const TURN_MARKS = [
  String.raw`<\|im_start\|>(${NAMES})\n`,
  String.raw`<\|start_header_id\|>(${NAMES})<\|end_header_id\|>\n*`,
  `^(${NAMES}): `,
  String.raw`^(${NAMES})\n`,
].map((mark) => new RegExp(mark, 'm'));
const TURN_END = /<\|(?:im_end|eot_id|endoftext|end_of_text)\|>/g;

const listed = z.array(z.object({ role: z.enum(Object.keys(ROLES)), content: z.string() }));

/** A line of a reply can look like a mark. The turns then fall out of step, and such a text gives none. */
function turnsIn(text: string): Message[] {
  const body = text.replace(/^(?:\s|<s>|<\|begin_of_text\|>)+/, '');
  const mark = TURN_MARKS.find((pattern) => body.search(pattern) === 0);
  const [, ...parts] = mark ? body.split(mark) : [];
  const turns = parts.flatMap((name, at) =>
    at % 2
      ? []
      : { role: ROLES[name] as Message['role'], content: parts[at + 1]?.replace(TURN_END, '').trim() ?? '' },
  );
  return /^s?(?:ua)+$/.test(turns.map(({ role }) => role[0]).join('')) ? turns : [];
}

function conversationOf(given: unknown): Message[] {
  if (typeof given === 'string') return turnsIn(given);
  const messages = listed.safeParse(given).data ?? [];
  // One message alone holds the whole decoded sequence.
  if (messages.length === 1) return turnsIn(messages[0]?.content ?? '');
  return messages.map(({ role, content }) => ({ role: ROLES[role] as Message['role'], content }));
}

const isGroup = ({ cells }: FileRow): boolean =>
  Array.isArray(cells?.scores) && Array.isArray(cells.masks) && Array.isArray(cells.tokens);

function repliesOf({ place: line, cells }: FileRow): FileRow[] {
  const { scores, messages } = cells as { scores: unknown[]; messages: unknown };
  if (!Array.isArray(messages) || messages.length !== scores.length) {
    const fault = 'This Atropos group has no messages for its scores. Write it again with include_messages.';
    return [{ place: line, fault }];
  }
  return scores.map((score, at) => {
    const place = `${line}, reply ${at + 1}`;
    const turns = conversationOf(messages[at]);
    const last = turns.findLastIndex(({ role }) => role === 'assistant');
    const conversation = turns.slice(0, Math.max(0, last));
    const prompt = conversation.findLast(({ role }) => role === 'user')?.content;
    if (prompt === undefined)
      return { place, fault: 'Its messages cannot be parted into a prompt and a reply.' };
    return { place, cells: { conversation, prompt, reply: turns[last]?.content, score } };
  });
}

/** Puts one row for each reply in place of every scored group that Atropos's `process` wrote. */
export const withGroupsOpened = (rows: FileRow[]): FileRow[] =>
  rows.some(isGroup) ? rows.flatMap((row) => (isGroup(row) ? repliesOf(row) : row)) : rows;
