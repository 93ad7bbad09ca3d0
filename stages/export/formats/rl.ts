import type { Columns } from '../../../schemas/columns.ts';
import { hasAdvantages, hasLogprobs } from '../atropos/encode.ts';
import type { Faults } from '../faults.ts';
import { noRoomForTools, usesTools } from '../tools.ts';
import { UNITS } from '../units.ts';
import { type Format, PROBLEM } from './format.ts';

const each = (field: string): string => `[_member.${field} for _member in _members]`;

/** These trainers take their tools from their own settings, and not from a row. */
const withoutTools = (columns: Columns): Faults => (usesTools(columns) ? noRoomForTools('_prompt') : []);
const plainPrompt = (columns: Columns): string =>
  usesTools(columns) ? '[{role: _m.role, content: _m.content} for _m in _prompt]' : '_prompt';

export const RL_FORMATS = {
  verl: {
    summary: 'Each row is a `prompt`, with all that scoring a reply needs in `reward_model.ground_truth`.',
    needs: 'problems',
    unit: UNITS.prompt,
    faults: withoutTools,
    select: ({ columns }) => `task as data_source, ${plainPrompt(columns)} as prompt, task as ability,
      {'style': 'rule', 'ground_truth': ${PROBLEM}} as reward_model,
      {'split': _split, 'index': ordinal, 'problem_id': problem_id} as extra_info`,
  },
  verifiers: {
    summary: 'Each row is a `prompt`, its `answer`, and in `info` all that scoring a reply needs.',
    needs: 'problems',
    unit: UNITS.prompt,
    faults: withoutTools,
    select: ({ columns }) =>
      `${plainPrompt(columns)} as prompt, coalesce(answer, '') as answer, ${PROBLEM} as info`,
  },
  atropos: {
    summary: 'Each row is a scored group of replies to one problem, with their `tokens` and `masks`.',
    needs: 'results',
    unit: UNITS.group,
    options: ['tokenizer', 'maxTokens', 'logprobs', 'stepRewards', 'feed', 'patience'],
    holdsConversations: true,
    holdsReasoningKey: true,
    dialect: 'trl',
    select: ({ columns }, options, { messages }) =>
      [
        `${each('encoded.tokens')} as tokens`,
        `${each('encoded.mask')} as masks`,
        `${each('reward')} as scores`,
        hasAdvantages(columns, options) && `${each('encoded.advantages')} as advantages`,
        hasLogprobs(columns, options) && `${each('encoded.logprobs')} as inference_logprobs`,
        `[${messages('_member.messages')} for _member in _members] as messages`,
      ]
        .filter(Boolean)
        .join(', '),
  },
} satisfies Record<string, Format>;
