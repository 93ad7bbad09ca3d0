import { quoteName } from '../../../schemas/columns.ts';
import type { FormatName } from '../../../schemas/export.ts';
import { sourceSql } from '../source.ts';
import { UNITS } from '../units.ts';
import { CHUK_FORMATS } from './chuk.ts';
import type { Format } from './format.ts';
import { LLAMA_FACTORY_FORMATS } from './llama-factory.ts';
import { OPENAI_FORMATS } from './openai.ts';
import { RL_FORMATS } from './rl.ts';
import { STEPWISE } from './stepwise.ts';
import { TRL_FORMATS } from './trl.ts';

export const FORMATS: Record<FormatName, Format> = {
  ...TRL_FORMATS,
  ...OPENAI_FORMATS,
  ...LLAMA_FACTORY_FORMATS,
  ...RL_FORMATS,
  ...CHUK_FORMATS,
  stepwise: STEPWISE,
  rows: {
    summary: 'Every column of every row, for analysis.',
    needs: 'table',
    unit: UNITS.row,
    // Python's `datasets` cannot load a Parquet map.
    select: ({ columns }) =>
      Object.entries(columns)
        .map(([name, type]) =>
          type.includes('MAP(') ? `to_json(${quoteName(name)}) as ${quoteName(name)}` : quoteName(name),
        )
        .join(', '),
  },
  source: {
    summary: "One row a problem, in the task's own columns, which `load` reads back.",
    needs: 'problems',
    unit: UNITS.problem,
    select: sourceSql,
  },
};
