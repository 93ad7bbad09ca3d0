import { quoteName } from '../../schemas/columns.ts';
import { settingError } from '../../schemas/errors.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { RowKind } from '../../schemas/rows.ts';
import type { Shape } from '../stage.ts';
import { sourceSql } from './source.ts';

/** A mapping from our rows to those of a file. */
export interface Format {
  summary: string;
  needs: RowKind;
  /** Every row, those that are fit to train on, or one for each problem. */
  takes: 'all' | 'trainable' | 'problems';
  /** The SQL of its columns. */
  select(shape: Shape): string;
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
    takes: 'all',
    // Python's `datasets` cannot load a Parquet map.
    select: ({ columns }) =>
      Object.entries(columns)
        .map(([name, type]) =>
          type.startsWith('MAP(') ? `to_json(${quoteName(name)}) as ${quoteName(name)}` : quoteName(name),
        )
        .join(', '),
  },
  chat: {
    summary: 'One `messages` column: the prompt, then the reply, with any reasoning in think tags.',
    needs: 'rollouts',
    takes: 'trainable',
    select({ columns }) {
      if (columns.episode)
        throw settingError([], 'These rows are episodes. Put a stage with "use: turns" before the export.');
      return `(${PROMPT}) || [${message('assistant', SAID)}] as messages`;
    },
  },
  source: {
    summary: "One row a problem, in the task's own columns, which `load` reads back.",
    needs: 'problems',
    takes: 'problems',
    select: sourceSql,
  },
};
