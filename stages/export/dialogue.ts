import { type Columns, quoteName } from '../../schemas/columns.ts';
import type { ExportOptions } from '../../schemas/export.ts';
import { quoteText } from '../../store/sql.ts';

const BLANK_LINE = quoteText('\n\n');

const message = (role: string, content: string, more = ''): string =>
  `{'role': ${role}, 'content': ${content}${more}}`;

const systemMessage = (content: string): string => `[${message("'system'", content)}]`;

/** What the model was sent: a rollout's `system` goes first, joined to any that the task wrote. */
function promptSql({ system = 'keep' }: ExportOptions, columns: Columns): string {
  const others = "[m for m in messages if m.role <> 'system']";
  if (system === 'drop') return others;
  if (system !== 'keep') return `${systemMessage(quoteText(system.replace))} || ${others}`;
  if (!columns.system) return 'messages';
  return `case when system is null then messages
    when messages[1].role = 'system' then ${systemMessage(`system || ${BLANK_LINE} || messages[1].content`)} || messages[2:]
    else ${systemMessage('system')} || messages end`;
}

const withThinkTags = (content: string, reasoning: string): string =>
  `case when ${reasoning} is null then ${content}
    else ${quoteText('<think>\n')} || ${reasoning} || ${quoteText('\n</think>\n\n')} || ${content} end`;

/**
 * Adds the lists of messages that formats are made of: `_prompt`, and for replies `_completion`.
 * A completion has several messages only where it is a whole conversation.
 */
export function dialogueSql(options: ExportOptions, columns: Columns, hasReply: boolean): string {
  const { reasoning: mode = 'inline', reasoningKey = 'reasoning_content' } = options;
  function said(role: string, content: string, reasoning: string): string {
    if (mode === 'key') return message(role, content, `, ${quoteName(reasoningKey)}: ${reasoning}`);
    return message(role, mode === 'inline' ? withThinkTags(content, reasoning) : content);
  }
  const sent = promptSql(options, columns);
  const prompt =
    mode === 'key' ? `[${said('m.role', 'm.content', 'null::varchar')} for m in (${sent})]` : sent;
  if (!hasReply) return `${prompt} as _prompt`;
  const last = `[${said("'assistant'", 'reply', 'reasoning')}]`;
  const earlier = `[${said('m.role', 'm.content', 'm.reasoning')} for m in _earlier]`;
  return `${prompt} as _prompt, ${columns._earlier ? `${earlier} || ${last}` : last} as _completion`;
}

/** The characters in a list of messages. */
export const lengthSql = (messages: string): string =>
  `coalesce(list_sum([length(m.content) for m in ${messages}]), 0)::bigint`;

/** The characters in a completion, with any reasoning that stands under a key. */
export function completionLength({ reasoning, reasoningKey = 'reasoning_content' }: ExportOptions): string {
  if (reasoning !== 'key') return lengthSql('_completion');
  return `list_sum([length(m.content) + coalesce(length(m.${quoteName(reasoningKey)}), 0) for m in _completion])::bigint`;
}
