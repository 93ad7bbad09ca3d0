import { type Columns, columnType } from '../../schemas/columns.ts';
import { toolCallSchema } from '../../schemas/tools.ts';
import type { Faults } from './faults.ts';

/** How a format writes tool calls. TRL's way is that of chat templates, with the arguments as an object. */
export type Dialect = 'openai' | 'trl';

export const CALLS_TYPE = `${columnType(toolCallSchema)}[]`;

export const usesTools = (columns: Columns): boolean => 'tool_use' in columns || 'tool_calls' in columns;

/** The tools on offer, as a list of JSON values. */
export const toolsSql = (columns: Columns): string =>
  columns.tool_use ? "coalesce(json_extract(tool_use, '$.tools[*]'), [])" : '[]::json[]';

const callsIn = (messages: string): string => `flatten([coalesce(_m.tool_calls, []) for _m in ${messages}])`;

/** For a format with no room for tools. */
export const noRoomForTools = (messages: string): Faults => [
  [
    `len(_tools) > 0 or len(${callsIn(messages)}) > 0 or list_contains([_m.role for _m in ${messages}], 'tool')`,
    'it uses tools, for which the format has no room',
  ],
];

/** For a format that needs arguments as an object. */
export const brokenArguments = (messages: string): Faults => [
  [
    `list_bool_or([try(json_type(_c.function.arguments)) is distinct from 'OBJECT' for _c in ${callsIn(messages)}])`,
    'the arguments of a tool call are no JSON object',
  ],
];

/** A call's name and arguments as one JSON object. */
export const functionSql = (call: string): string =>
  `json_object('name', ${call}.function.name, 'arguments', try(json(${call}.function.arguments)))`;

/** Messages differ in their keys, so with tools each is a JSON object that has just its own. */
function spelled(messages: string, dialect: Dialect): string {
  const changes =
    dialect === 'openai'
      ? `'name', null, 'content', if(_m.content = '' and _m.tool_calls is not null, null, _m.content)`
      : `'tool_calls', [json_object('id', _c.id, 'type', _c.type, 'function', ${functionSql('_c')}) for _c in _m.tool_calls]`;
  // A patch removes the keys that it sets to null, and leaves lists as they are.
  return `[json_merge_patch(json_merge_patch('{}', to_json(_m)), json_object(${changes})) for _m in ${messages}]`;
}

/** What a format's columns are written with. Where no row uses tools, it changes nothing. */
export interface Spelling {
  /** A list of messages in the format's dialect. */
  messages(list: string): string;
  /** The tools on offer as one more field, with its comma: a column, or a field of a struct. */
  toolsColumn: string;
  toolsField: string;
}

export function spellingOf(dialect: Dialect | undefined, columns: Columns): Spelling {
  if (!dialect || !usesTools(columns)) return { messages: (list) => list, toolsColumn: '', toolsField: '' };
  const tools = 'if(len(_tools) > 0, _tools, null)';
  return {
    messages: (list) => spelled(list, dialect),
    toolsColumn: `, ${tools} as tools`,
    toolsField: `, 'tools': ${tools}`,
  };
}
