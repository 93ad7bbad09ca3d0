import { type Faults, UNITS } from '../units.ts';
import type { Format } from './format.ts';

const HAS_SYSTEM = "_prompt[1].role = 'system'";
const SYSTEM = `case when ${HAS_SYSTEM} then _prompt[1].content else '' end`;
const TURNS = `(_prompt[1 + (${HAS_SYSTEM})::int:] || _completion)`;

/** LLaMA-Factory would skip such a row with only a warning. */
const OUT_OF_TURN: Faults = [
  [
    `list_bool_or(list_transform(${TURNS}, lambda m, place: m.role <> if(place % 2 = 1, 'user', 'assistant')))`,
    'its messages do not alternate between the user and the assistant',
  ],
];

export const LLAMA_FACTORY_FORMATS = {
  alpaca: {
    summary:
      'Each row is an `instruction` and its `output`, after any `system` message and the `history` of earlier turns.',
    needs: 'rollouts',
    unit: UNITS.reply,
    holdsConversations: true,
    faults: OUT_OF_TURN,
    select:
      () => `${TURNS}[-2].content as instruction, '' as input, _completion[-1].content as output, ${SYSTEM} as system,
      [[${TURNS}[place].content, ${TURNS}[place + 1].content] for place in range(1, len(${TURNS}) - 1, 2)] as history`,
    datasetInfo: () => ({
      formatting: 'alpaca',
      columns: {
        prompt: 'instruction',
        query: 'input',
        response: 'output',
        system: 'system',
        history: 'history',
      },
    }),
  },
  sharegpt: {
    summary: 'Each row is a list of turns, in `conversations`.',
    needs: 'rollouts',
    unit: UNITS.reply,
    holdsConversations: true,
    faults: OUT_OF_TURN,
    select:
      () => `[{'from': case m.role when 'user' then 'human' when 'assistant' then 'gpt' else m.role end, 'value': m.content}
      for m in _prompt || _completion] as conversations`,
    datasetInfo: () => ({ formatting: 'sharegpt', columns: { messages: 'conversations' } }),
  },
} satisfies Record<string, Format>;
