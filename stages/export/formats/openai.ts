import { UNITS } from '../units.ts';
import { type Format, PROBLEM } from './format.ts';

export const OPENAI_FORMATS = {
  'openai-sft': {
    summary: 'Each row is a conversation, in `messages`.',
    needs: 'rollouts',
    unit: UNITS.reply,
    holdsConversations: true,
    dialect: 'openai',
    select: (_, __, { messages, toolsColumn }) =>
      `${messages('_prompt || _completion')} as messages${toolsColumn}`,
  },
  'openai-dpo': {
    summary:
      'Each row is an `input` with a `preferred_output` and a `non_preferred_output`, whose reward is lower.',
    needs: 'results',
    unit: UNITS.pair,
    dialect: 'openai',
    select: (_, __, { messages, toolsField }) => `{'messages': ${messages('_prompt')}${toolsField}} as input,
      ${messages('_chosen')} as preferred_output, ${messages('_rejected')} as non_preferred_output`,
  },
  'openai-rft': {
    summary:
      'Each row is a prompt in `messages`, its `answer`, and in `problem` all that scoring a reply needs.',
    needs: 'problems',
    unit: UNITS.prompt,
    faults: () => [["_prompt[-1].role <> 'user'", 'the prompt does not end with a user message']],
    dialect: 'openai',
    select: (_, __, { messages, toolsColumn }) =>
      `${messages('_prompt')} as messages, answer, ${PROBLEM} as problem${toolsColumn}`,
  },
} satisfies Record<string, Format>;
