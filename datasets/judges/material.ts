import { z } from 'zod';
import type { Message } from '../../schemas/rows.ts';
import type { Played } from '../../schemas/score.ts';

export const showReasoning = z
  .boolean()
  .default(false)
  .describe("The judge also sees each reply's reasoning");

export interface JudgeRules {
  /** What makes a reply good. */
  rubric: string;
  showReasoning?: boolean;
}

export function transcript(messages: readonly Message[]): string {
  return messages.map(({ role, content }) => `[${role}]\n${content}`).join('\n\n');
}

/** A reply as a judge sees it. An episode is shown turn by turn. */
export function shown({ text, reasoning, steps }: Played, rules: JudgeRules): string {
  const said = (reply: string, thought: string | null): string =>
    rules.showReasoning && thought ? `<think>\n${thought}\n</think>\n\n${reply}` : reply;
  if (steps.length === 0) return said(text, reasoning);
  return transcript(
    steps
      .filter((step) => !step.partner)
      .flatMap((step): Message[] => [
        { role: 'user', content: step.observation ?? '' },
        { role: 'assistant', content: said(step.reply ?? JSON.stringify(step.action), step.reasoning) },
      ]),
  );
}
