import type { ExportOptions } from '../../schemas/export.ts';
import { quoteText } from '../../store/sql.ts';
import { episodicOrigins } from '../shape.ts';
import type { Shape } from '../stage.ts';
import { dialogueSql } from './dialogue.ts';
import type { Format } from './formats/format.ts';
import { type Faults, reasonSql } from './units.ts';

function replyFaults({ include = [] }: ExportOptions, { kind }: Shape): Faults {
  const statuses = (['failed', 'truncated', 'refused'] as const).filter(
    (status) => status === 'failed' || !include.includes(status),
  );
  const faults: Faults = statuses.map((status) => [`status = '${status}'`, status]);
  if (kind === 'results' && !include.includes('unscored'))
    faults.push(['reward is null or not isfinite(reward)', 'unscored']);
  return faults;
}

function promptFaults(shape: Shape): Faults {
  const single = Object.keys(shape.origins).filter((origin) => !episodicOrigins(shape)[origin]);
  return [
    [
      `origin not in (${single.map(quoteText).join(', ')})`,
      'one reply cannot be scored, since its task takes several turns',
    ],
  ];
}

/** Our rows, from `input`, with their messages, their `_split`, and in `_unfit` any reason that the format cannot hold them. */
export function examplesSql(format: Format, options: ExportOptions, shape: Shape): string {
  const { reads } = format.unit;
  const { columns } = shape;
  const split = `${columns.split ? "coalesce(split::varchar, 'train')" : "'train'"} as _split`;
  if (!reads) return `(select *, ${split}, null::varchar as _unfit from input)`;
  const ofContent: Faults = [
    ['coalesce(len(_prompt), 0) = 0', 'the prompt has no message'],
    ...(format.faults ?? []),
  ];
  // A row that failed has no text either, and should be counted as failed.
  const reasons =
    reads === 'prompts'
      ? [reasonSql([...promptFaults(shape), ...ofContent])]
      : [
          reasonSql(replyFaults(options, shape)),
          ...(columns._fault ? ['_fault'] : []),
          reasonSql([["not regexp_matches(coalesce(reply, ''), '\\S')", 'empty reply'], ...ofContent]),
        ];
  const dialogue = dialogueSql(options, columns, reads === 'replies');
  return `(select *, coalesce(${reasons.join(', ')}) as _unfit from (select *, ${split}, ${dialogue} from input))`;
}

/** An export as SQL over `input`. */
export interface Queries {
  /** Each of our rows, with the `_reason` to leave it out. */
  judged: string;
  /** The rows of the files, in no order. */
  all: string;
  /** Those of one split, in their order, with any further columns. */
  ofSplit(name: string, more?: string): string;
}

export function queriesOf(
  format: Format,
  options: ExportOptions,
  shape: Shape,
  shuffleSeed: string | undefined,
): Queries {
  const { unit } = format;
  const judged = `(${unit.judge(examplesSql(format, options, shape), options, shape.columns)})`;
  const selected = format.select(shape, options);
  const gathered = (condition: string): string =>
    `(${unit.gather(`(select * from ${judged} where _reason is null and ${condition})`)})`;
  // Where nothing is grouped, DuckDB keeps the order of the input.
  const inOrder = unit.isGrouped ? 'order by _row.origin, _row.ordinal, _id' : '';
  const order = shuffleSeed === undefined ? inOrder : `order by md5_number(${quoteText(shuffleSeed)} || _id)`;
  return {
    judged,
    all: `select ${selected} from ${gathered('true')}`,
    ofSplit: (name, more) =>
      `select ${selected}${more ? `, ${more}` : ''} from ${gathered(`_split = ${quoteText(name)}`)} _row ${order}`,
  };
}
