import { UNITS } from '../units.ts';
import { type Format, PROBLEM } from './format.ts';

export const OPENAI_FORMATS = {
  'openai-sft': {
    summary: 'Each row is a conversation, in `messages`.',
    needs: 'rollouts',
    unit: UNITS.reply,
    holdsConversations: true,
    select: () => '_prompt || _completion as messages',
  },
  'openai-dpo': {
    summary:
      'Each row is an `input` with a `preferred_output` and a `non_preferred_output`, whose reward is lower.',
    needs: 'results',
    unit: UNITS.pair,
    select: () =>
      "{'messages': _prompt} as input, _chosen as preferred_output, _rejected as non_preferred_output",
  },
  'openai-rft': {
    summary:
      'Each row is a prompt in `messages`, its `answer`, and in `problem` all that scoring a reply needs.',
    needs: 'problems',
    unit: UNITS.prompt,
    faults: [["_prompt[-1].role <> 'user'", 'the prompt does not end with a user message']],
    select: () => `_prompt as messages, answer, ${PROBLEM} as problem`,
  },
} satisfies Record<string, Format>;
