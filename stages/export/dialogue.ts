import { type Columns, quoteName } from '../../schemas/columns.ts';
import type { ExportOptions } from '../../schemas/export.ts';
import { quoteText } from '../../store/sql.ts';
import { CALLS_TYPE, toolsSql, usesTools } from './tools.ts';

const BLANK_LINE = quoteText('\n\n');
const DEFAULT_KEY = 'reasoning_content';

/** The SQL of each part of a message. */
interface Parts {
  role: string;
  content: string;
  reasoning?: string;
  /** Its calls, the id of the call that it answers, and that call's name. */
  calls?: string;
  callId?: string;
  name?: string;
}

const withThinkTags = (content: string, reasoning: string): string =>
  `case when ${reasoning} is null then ${content}
    else ${quoteText('<think>\n')} || ${reasoning} || ${quoteText('\n</think>\n\n')} || ${content} end`;

/** Gives the writer of one export's messages, which all have the same fields. */
function messageWriter(options: ExportOptions, columns: Columns): (parts: Parts) => string {
  const { reasoning: mode = 'inline', reasoningKey = DEFAULT_KEY } = options;
  return ({ role, content, reasoning, calls = 'null', callId = 'null', name = 'null' }) => {
    const fields = [
      `role: ${role}`,
      `content: ${mode === 'inline' && reasoning ? withThinkTags(content, reasoning) : content}`,
      mode === 'key' && `${quoteName(reasoningKey)}: ${reasoning ?? 'null::varchar'}`,
      usesTools(columns) &&
        `tool_calls: (${calls})::${CALLS_TYPE}, tool_call_id: (${callId})::varchar, name: (${name})::varchar`,
    ];
    return `{${fields.filter(Boolean).join(', ')}}`;
  };
}

/** The task's prompt. */
function askedSql(message: (parts: Parts) => string, { reasoning }: ExportOptions, columns: Columns): string {
  const unthought = `if(_m.role = 'assistant', regexp_replace(_m.content, '(?s)^\\s*<think(ing)?>.*?</think(ing)?>\\s*', ''), _m.content)`;
  const plain = { role: '_m.role', content: reasoning === 'drop' ? unthought : '_m.content' };
  if (!columns.tool_use)
    return (reasoning ?? 'inline') !== 'inline' || usesTools(columns)
      ? `[${message(plain)} for _m in messages]`
      : 'messages';
  const type = `STRUCT(tool_calls ${CALLS_TYPE}, tool_call_id VARCHAR)[]`;
  const extras = `json_transform(tool_use -> 'messages', ${quoteText(JSON.stringify(type))})`;
  const callId = `${extras}[_place].tool_call_id`;
  // Some logs give the calls of each turn the same ids, so the latest counts.
  const name = `[_c.function.name for _c in flatten([coalesce(_e.tool_calls, []) for _e in ${extras}[:_place]]) if _c.id = ${callId}][-1]`;
  return `list_transform(messages, lambda _m, _place: ${message({ ...plain, calls: `${extras}[_place].tool_calls`, callId, name })})`;
}

/** What the model was sent: a rollout's `system` goes first, joined to any that the task wrote. */
function promptSql(message: (parts: Parts) => string, options: ExportOptions, columns: Columns): string {
  const { system = 'keep' } = options;
  const asked = askedSql(message, options, columns);
  const opening = (content: string): string => `[${message({ role: "'system'", content })}]`;
  const others = `[_m for _m in ${asked} if _m.role <> 'system']`;
  if (system === 'drop') return others;
  if (system !== 'keep') return `${opening(quoteText(system.replace))} || ${others}`;
  if (!columns.system) return asked;
  return `case when system is null then ${asked}
    when messages[1].role = 'system' then ${opening(`system || ${BLANK_LINE} || messages[1].content`)} || (${asked})[2:]
    else ${opening('system')} || ${asked} end`;
}

/**
 * Adds what formats are made of: the messages of `_prompt`, for replies those of `_completion`, and any `_tools`.
 * A completion has several messages only where it is a whole conversation.
 */
export function dialogueSql(options: ExportOptions, columns: Columns, hasReply: boolean): string {
  const message = messageWriter(options, columns);
  const prompt = `${promptSql(message, options, columns)} as _prompt${usesTools(columns) ? `, ${toolsSql(columns)} as _tools` : ''}`;
  if (!hasReply) return prompt;
  const calls = columns.tool_calls && 'tool_calls';
  const last = `[${message({ role: "'assistant'", content: 'reply', reasoning: 'reasoning', calls })}]`;
  const earlier = `[${message({ role: '_m.role', content: '_m.content', reasoning: '_m.reasoning' })} for _m in _earlier]`;
  return `${prompt}, ${columns._earlier ? `${earlier} || ${last}` : last} as _completion`;
}

/** The characters in a list of messages, with any of their other `parts`. */
export const lengthSql = (messages: string, parts: string[] = []): string =>
  `coalesce(list_sum([${['length(_m.content)', ...parts.map((part) => `coalesce(${part}, 0)`)].join(' + ')} for _m in ${messages}]), 0)::bigint`;

/** The characters in `_prompt` or `_completion`. */
export function dialogueLength(
  messages: string,
  { reasoning, reasoningKey = DEFAULT_KEY }: ExportOptions,
  columns: Columns,
): string {
  return lengthSql(messages, [
    ...(reasoning === 'key' ? [`length(_m.${quoteName(reasoningKey)})`] : []),
    ...(usesTools(columns)
      ? ['list_sum([length(_c.function.name || _c.function.arguments) for _c in _m.tool_calls])']
      : []),
  ]);
}
