import { quoteText } from '../../../store/sql.ts';
import type { Faults } from '../faults.ts';
import { brokenArguments, functionSql, noRoomForTools, usesTools } from '../tools.ts';
import { UNITS } from '../units.ts';
import type { Format } from './format.ts';

const ALL = '(_prompt || _completion)';
const HAS_SYSTEM = "_prompt[1].role = 'system'";
const SYSTEM = `case when ${HAS_SYSTEM} then _prompt[1].content else '' end`;
const afterSystem = (all: string): string => `${all}[1 + (${HAS_SYSTEM})::int:]`;
const TURNS = afterSystem(ALL);

/** LLaMA-Factory would skip such a row with only a warning. */
const outOfTurn = (all: string): Faults => [
  [
    `list_bool_or(list_transform(${afterSystem(all)}, lambda _m, _place:
      if(_place % 2 = 1, _m.role not in ('user', 'tool'), _m.role <> 'assistant')))`,
    'its messages do not alternate between the user and the assistant',
  ],
];

const answersFrom = (place: string): string =>
  `${ALL}[${place}:${place} + list_position([_next.role <> 'tool' for _next in ${ALL}[${place}:]], true) - 2]`;

/** The answers to calls that were made together are one observation, a line each. */
const MERGED = `list_filter(
  list_transform(${ALL}, lambda _m, _place: struct_update(_m, content := if(_m.role <> 'tool', _m.content,
    array_to_string([_answer.content for _answer in ${answersFrom('_place')}], ${quoteText('\n')})))),
  lambda _m, _place: _m.role <> 'tool' or ${ALL}[_place - 1].role is distinct from 'tool')`;

const CALLS = `if(len(_m.tool_calls) = 1, ${functionSql('_m.tool_calls[1]')}, to_json([${functionSql('_c')} for _c in _m.tool_calls]))::varchar`;

/** Where a call follows words or reasoning, LLaMA-Factory finds it by these tags. */
const CALLING = `if(_m.content = '', ${CALLS}, _m.content || '<tool_call>' || ${CALLS} || '</tool_call>')`;

const FROM =
  "case _m.role when 'user' then 'human' when 'assistant' then 'gpt' when 'tool' then 'observation' else _m.role end";

export const LLAMA_FACTORY_FORMATS = {
  alpaca: {
    summary:
      'Each row is an `instruction` and its `output`, after any `system` message and the `history` of earlier turns.',
    needs: 'rollouts',
    unit: UNITS.reply,
    holdsConversations: true,
    faults: (columns) => [...(usesTools(columns) ? noRoomForTools(ALL) : []), ...outOfTurn(ALL)],
    select:
      () => `${TURNS}[-2].content as instruction, '' as input, _completion[-1].content as output, ${SYSTEM} as system,
      [[${TURNS}[_place].content, ${TURNS}[_place + 1].content] for _place in range(1, len(${TURNS}) - 1, 2)] as history`,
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
    faults: (columns) =>
      usesTools(columns) ? [...brokenArguments(ALL), ...outOfTurn(MERGED)] : outOfTurn(ALL),
    select({ columns }) {
      if (!usesTools(columns))
        return `[{'from': ${FROM}, 'value': _m.content} for _m in ${ALL}] as conversations`;
      return `[if(_m.tool_calls is null, {'from': ${FROM}, 'value': _m.content}, {'from': 'function_call', 'value': ${CALLING}})
        for _m in ${MERGED}] as conversations, to_json([_tool -> 'function' for _tool in _tools])::varchar as tools`;
    },
    datasetInfo: ({ columns }) => ({
      formatting: 'sharegpt',
      columns: { messages: 'conversations', ...(usesTools(columns) && { tools: 'tools' }) },
    }),
  },
} satisfies Record<string, Format>;
