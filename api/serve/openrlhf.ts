import { z } from 'zod';
import type { ScoredRow } from '../row-scorer.ts';
import { type Batch, MAX_ROWS } from './batch.ts';

const texts = z.array(z.string()).max(MAX_ROWS, `Send at most ${MAX_ROWS} rows at a time.`);

export const openRlhfSchema = z
  .object({
    query: texts.describe('Each prompt with its reply, as the tokenizer decodes them'),
    prompts: texts,
    labels: texts.describe('The "problem" column of an export'),
  })
  .refine(
    ({ query, prompts, labels }) => query.length === prompts.length && query.length === labels.length,
    '"query", "prompts" and "labels" must be of one length.',
  );

export const openRlhfReplySchema = z.object({
  rewards: z.array(z.number().nullable()),
  scores: z.array(z.number().nullable()).describe('The rewards, held within 0 to 1'),
  errors: z.array(z.string().nullable()),
});

/** OpenRLHF cuts a long prompt at its start, so its end is looked for. */
const PROMPT_TAIL = 200;
const END_TOKEN = /(?:<\|[\w-]+\|>|<｜[^<>｜]+｜>|<\/s>|<(?:eos|pad|end_of_turn)>)$/;
const LONGEST_TOKEN = 40;

/** The reply alone. A query that does not hold its prompt gives none, since the prompt must never be scored. */
function replyIn(query: string, prompt: string): string | null {
  const lead = query.startsWith(prompt) ? prompt : prompt.slice(-PROMPT_TAIL);
  const start = query.indexOf(lead);
  if (start < 0) return null;
  let reply = query.slice(start + lead.length).trimEnd();
  for (;;) {
    const [token] = END_TOKEN.exec(reply.slice(-LONGEST_TOKEN)) ?? [];
    if (!token) break;
    reply = reply.slice(0, -token.length).trimEnd();
  }
  // Some chat templates open the think block themselves.
  return /<think>\s*$/.test(prompt.slice(-LONGEST_TOKEN)) ? `<think>${reply}` : reply;
}

export function batchOf({ query, prompts, labels }: z.infer<typeof openRlhfSchema>): Batch {
  return {
    rows: query.map((text, at) => ({ problem: labels[at], reply: replyIn(text, prompts[at] ?? '') })),
  };
}

export function openRlhfReply(results: ScoredRow[]): z.infer<typeof openRlhfReplySchema> {
  const rewards = results.map(({ reward }) => reward);
  return {
    rewards,
    scores: rewards.map((reward) => reward && Math.min(1, Math.max(0, reward))),
    errors: results.map(({ error }) => error),
  };
}
