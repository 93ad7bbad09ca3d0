import type { Columns } from '../../../schemas/columns.ts';
import type { ExportOptions } from '../../../schemas/export.ts';
import type { RowKind } from '../../../schemas/rows.ts';
import type { Shape } from '../../stage.ts';
import type { Faults } from '../faults.ts';
import type { Dialect, Spelling } from '../tools.ts';
import type { Unit } from '../units.ts';

/** A mapping from our rows to those of a file. */
export interface Format {
  /** For the card. */
  summary: string;
  needs: RowKind;
  unit: Unit;
  /** Those that it takes besides its unit's. */
  options?: (keyof ExportOptions)[];
  /** A row has room for a whole conversation. Otherwise an episode gives a row for each turn. */
  holdsConversations?: boolean;
  /** Its messages have room for a key of their own for reasoning. */
  holdsReasoningKey?: boolean;
  /** The rows that it cannot hold. */
  faults?(columns: Columns): Faults;
  /** How its messages hold tool calls. Without one, the format must see to them itself. */
  dialect?: Dialect;
  /** The SQL of its columns, over the rows that its unit gathers. */
  select(shape: Shape, options: ExportOptions, spelling: Spelling): string;
  /** Shares for the card, as a unit has them. */
  shares?(options: ExportOptions): Record<string, string>;
  /** Its entry in LLaMA-Factory's `dataset_info.json`. */
  datasetInfo?(shape: Shape): object;
}

/** All that scoring needs, as one JSON string. */
export const PROBLEM = "json_object('task', task, 'origin', origin, 'data', data)::varchar";

/** A list of messages as one text. */
export const promptText = (messages: string): string =>
  `array_to_string([_m.content for _m in ${messages}], chr(10) || chr(10))`;
