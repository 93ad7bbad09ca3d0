import type { Reply } from './rows.ts';

const OPEN = '<think>';
const CLOSE = '</think>';
const LONG_TAG = /(<\/?think)ing>/g;

export interface SplitReply {
  reply: string;
  reasoning: string | null;
}

/**
 * Moves think blocks out of a reply. Some chat templates supply the opening tag, so a closing tag alone
 * ends a block too. An unclosed block is reasoning with no answer.
 */
export function splitReasoning(content: string, given: string | null = null): SplitReply {
  if (!/<\/?think(?:ing)?>/.test(content)) return { reply: content, reasoning: given || null };
  const thoughts = [given ?? ''];
  const said: string[] = [];
  const parts = content.replace(LONG_TAG, '$1>').split(CLOSE);
  const last = parts.pop() ?? '';
  for (const part of parts) {
    const start = part.indexOf(OPEN);
    if (start >= 0) said.push(part.slice(0, start));
    thoughts.push(start >= 0 ? part.slice(start + OPEN.length) : part);
  }
  said.push(last);
  const unclosed = last.includes(OPEN);
  if (unclosed) thoughts.push(said.join('').replace(OPEN, '\n'));
  const reasoning = thoughts.map((thought) => thought.trim()).filter(Boolean);
  return { reply: unclosed ? '' : said.join('').trim(), reasoning: reasoning.join('\n\n') || null };
}

/** A reply that no model was called for. */
export function writtenReply(text: string): Reply {
  const { reply, reasoning } = splitReasoning(text.toWellFormed());
  return { text: reply, reasoning, status: 'ok' };
}
