import type { ExportOptions } from '../../../schemas/export.ts';
import { UNITS } from '../units.ts';
import { type Format, PROBLEM } from './format.ts';

const label = ({ threshold }: ExportOptions): string =>
  threshold === undefined ? 'coalesce(correct, reward >= 0.5)' : `reward >= ${threshold}::double`;

export const TRL_FORMATS = {
  chat: {
    summary: 'Each row is a conversation, in `messages`.',
    needs: 'rollouts',
    unit: UNITS.reply,
    holdsConversations: true,
    holdsReasoningKey: true,
    dialect: 'trl',
    select: (_, __, { messages, toolsColumn }) =>
      `${messages('_prompt || _completion')} as messages${toolsColumn}`,
  },
  // A trainer learns all of a completion, so one that held a conversation would teach the environment's part too.
  'prompt-completion': {
    summary: 'Each row is a `prompt` and the reply to it, in `completion`.',
    needs: 'rollouts',
    unit: UNITS.reply,
    holdsReasoningKey: true,
    dialect: 'trl',
    select: (_, __, { messages, toolsColumn }) =>
      `${messages('_prompt')} as prompt, ${messages('_completion')} as completion${toolsColumn}`,
  },
  prompt: {
    summary: 'Each row is a `prompt`, its `answer`, and in `problem` all that scoring a reply needs.',
    needs: 'problems',
    unit: UNITS.prompt,
    dialect: 'trl',
    select: (_, __, { messages, toolsColumn }) =>
      `${messages('_prompt')} as prompt, answer, ${PROBLEM} as problem${toolsColumn}`,
  },
  preference: {
    summary: 'Each row is a `prompt` with a `chosen` reply and a `rejected` one, whose reward is lower.',
    needs: 'results',
    unit: UNITS.pair,
    holdsConversations: true,
    holdsReasoningKey: true,
    dialect: 'trl',
    select: (_, __, { messages, toolsColumn }) =>
      `${messages('_prompt')} as prompt, ${messages('_chosen')} as chosen, ${messages('_rejected')} as rejected${toolsColumn}`,
  },
  unpaired: {
    summary: 'Each row is a `prompt`, a `completion`, and a `label` that is true for a good one.',
    needs: 'results',
    unit: UNITS.reply,
    options: ['threshold'],
    holdsConversations: true,
    holdsReasoningKey: true,
    dialect: 'trl',
    select: (_, options, { messages, toolsColumn }) =>
      `${messages('_prompt')} as prompt, ${messages('_completion')} as completion, ${label(options)} as label${toolsColumn}`,
    shares: (options) => ({ 'Rows labelled true': label(options) }),
  },
} satisfies Record<string, Format>;
