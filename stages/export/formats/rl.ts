import { hasLogprobs } from '../atropos/encode.ts';
import { UNITS } from '../units.ts';
import { type Format, PROBLEM } from './format.ts';

const each = (field: string): string => `[member.${field} for member in _members]`;

export const RL_FORMATS = {
  verl: {
    summary: 'Each row is a `prompt`, with all that scoring a reply needs in `reward_model.ground_truth`.',
    needs: 'problems',
    unit: UNITS.prompt,
    select: () => `task as data_source, _prompt as prompt, task as ability,
      {'style': 'rule', 'ground_truth': ${PROBLEM}} as reward_model,
      {'split': _split, 'index': ordinal, 'problem_id': problem_id} as extra_info`,
  },
  verifiers: {
    summary: 'Each row is a `prompt`, its `answer`, and in `info` all that scoring a reply needs.',
    needs: 'problems',
    unit: UNITS.prompt,
    select: () => `_prompt as prompt, coalesce(answer, '') as answer, ${PROBLEM} as info`,
  },
  atropos: {
    summary: 'Each row is a scored group of replies to one problem, with their `tokens` and `masks`.',
    needs: 'results',
    unit: UNITS.group,
    options: ['tokenizer', 'maxTokens', 'logprobs', 'feed', 'patience'],
    holdsConversations: true,
    holdsReasoningKey: true,
    select: ({ columns }, options) =>
      [
        `${each('encoded.tokens')} as tokens`,
        `${each('encoded.mask')} as masks`,
        `${each('reward')} as scores`,
        columns.advantage && `${each('encoded.advantages')} as advantages`,
        hasLogprobs(columns, options) && `${each('encoded.logprobs')} as inference_logprobs`,
        `${each('messages')} as messages`,
      ]
        .filter(Boolean)
        .join(', '),
  },
} satisfies Record<string, Format>;
