import { type Columns, quoteName } from '../../schemas/columns.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { RowKind } from '../../schemas/rows.ts';

/** A mapping from our rows to those of a file. */
export interface Format {
  summary: string;
  needs: RowKind;
  /** It takes only rows that are fit to train on. */
  isForTraining: boolean;
  /** The SQL of its columns. */
  select(columns: Columns): string;
}

const message = (role: string, content: string): string => `{'role': '${role}', 'content': ${content}}`;
const BLANK_LINE = 'chr(10) || chr(10)';

/** What the model was sent: a rollout's `system` goes first, joined to any that the task wrote. */
const PROMPT = `case when system is null then messages
  when messages[1].role = 'system' then [${message('system', `system || ${BLANK_LINE} || messages[1].content`)}] || messages[2:]
  else [${message('system', 'system')}] || messages end`;

const SAID = `coalesce('<think>' || chr(10) || reasoning || chr(10) || '</think>' || ${BLANK_LINE}, '') || reply`;

export const FORMATS: Record<SettingsOf<'export'>['format'], Format> = {
  rows: {
    summary: 'Every column of every row, for analysis.',
    needs: 'table',
    isForTraining: false,
    // Python's `datasets` cannot load a Parquet map.
    select: (columns) =>
      Object.entries(columns)
        .map(([name, type]) =>
          type.startsWith('MAP(') ? `to_json(${quoteName(name)}) as ${quoteName(name)}` : quoteName(name),
        )
        .join(', '),
  },
  chat: {
    summary: 'One `messages` column: the prompt, then the reply, with any reasoning in think tags.',
    needs: 'rollouts',
    isForTraining: true,
    select: () => `(${PROMPT}) || [${message('assistant', SAID)}] as messages`,
  },
};
