import { quoteName } from '../../schemas/columns.ts';
import type { ExportOptions } from '../../schemas/export.ts';
import { quoteText } from '../../store/sql.ts';
import { episodicOrigins, isAtLeast } from '../shape.ts';
import type { Shape } from '../stage.ts';
import { over } from './batches.ts';
import { dialogueLength, dialogueSql, lengthSql } from './dialogue.ts';
import { type Faults, reasonSql } from './faults.ts';
import type { Format } from './formats/format.ts';
import { brokenArguments, spellingOf, usesTools } from './tools.ts';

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

const splitSql = ({ columns }: Shape): string =>
  columns.split ? "coalesce(split::varchar, 'train')" : "'train'";

/** Our rows, from `input`, with their messages, their `_split`, and in `_unfit` any reason that the format cannot hold them. */
export function examplesSql(format: Format, options: ExportOptions, shape: Shape): string {
  const { reads } = format.unit;
  const { columns } = shape;
  const split = `${splitSql(shape)} as _split`;
  if (!reads) return `(select *, ${split}, null::varchar as _unfit from input)`;
  const ofContent: Faults = [
    ['coalesce(len(_prompt), 0) = 0', 'the prompt has no message'],
    ...(format.faults?.(columns) ?? []),
    ...(format.dialect === 'trl' && usesTools(columns)
      ? brokenArguments(reads === 'replies' ? '_prompt || _completion' : '_prompt')
      : []),
  ];
  const isEmpty = `not regexp_matches(coalesce(reply, ''), '\\S')${columns.tool_calls ? ' and tool_calls is null' : ''}`;
  // A row that failed has no text either, and should be counted as failed.
  const reasons =
    reads === 'prompts'
      ? [reasonSql([...promptFaults(shape), ...ofContent])]
      : [
          reasonSql(replyFaults(options, shape)),
          ...(columns._fault ? ['_fault'] : []),
          reasonSql([[isEmpty, 'empty reply'], ...ofContent]),
        ];
  const dialogue = dialogueSql(options, columns, reads === 'replies');
  return `(select *, coalesce(${reasons.join(', ')}) as _unfit from (select *, ${split}, ${dialogue} from input))`;
}

/** What the survey measures, worked out while the texts are at hand. */
function measuresSql(
  { unit: { reads } }: Format,
  options: ExportOptions,
  { kind, columns }: Shape,
): Record<string, string> {
  const earlier = columns._earlier ? ' or len([1 for _m in _earlier if _m.reasoning is not null]) > 0' : '';
  return {
    ...(kind !== 'table' && {
      _prompt_length: reads ? dialogueLength('_prompt', options, columns) : lengthSql('messages'),
    }),
    ...(!reads && isAtLeast(kind, 'rollouts') && { _reply_length: 'length(reply)' }),
    ...(reads === 'replies' && {
      _reply_length: dialogueLength('_completion', options, columns),
      _has_reasoning: `reasoning is not null${earlier}`,
    }),
  };
}

/** An export as SQL. */
export interface Queries {
  /** The rows of the files, over `input`, in no order. */
  all: string;
  /** Those of one split, over `input`, in their order, with any further columns. */
  ofSplit(name: string, more?: string): string;
  /** The `name` of each split in `input`. */
  splits: string;
  /** A `with` clause that makes `judged` of a batch: each of our rows, with the `_reason` to leave it out. */
  judging(batch: string): string;
  /** The rows of one split, over `judged`, in their order. */
  ofJudged(name: string): string;
}

export function queriesOf(
  format: Format,
  options: ExportOptions,
  shape: Shape,
  shuffleSeed: string | undefined,
): Queries {
  const { unit } = format;
  const measures = measuresSql(format, options, shape);
  const plain = [
    ...Object.keys(shape.columns)
      .filter((name) => unit.keeps?.includes(name) ?? true)
      .map(quoteName),
    ...(unit.reads ? ['_prompt'] : []),
    ...(unit.reads === 'replies' ? ['_completion'] : []),
    ...(unit.reads && usesTools(shape.columns) ? ['_tools'] : []),
    '_split',
    '_unfit',
  ];
  const measured = Object.entries(measures).map(([name, sql]) => `${sql} as ${name}`);
  const examples = `(select ${[...plain, ...measured].join(', ')} from ${examplesSql(format, options, shape)})`;
  const judge = (rows: string): string => `(${unit.judge(rows, options, shape.columns)})`;

  // Windows copy every column that passes through them, so the verdicts are reached without the texts and joined to them after.
  const verdicts = `select * exclude (${[...plain, ...Object.keys(measures)].join(', ')}) from ${judge('examples')}`;
  const judging = unit.isGrouped
    ? `examples as materialized (select *, row_number() over () as _at from ${examples}), verdicts as materialized (${verdicts}),
      judged as not materialized (from examples join verdicts using (_at))`
    : `judged as materialized ${judge(examples)}`;

  const selected = format.select(shape, options, spellingOf(format.dialect, shape.columns));
  const gathered = (judged: string, condition: string): string =>
    `(${unit.gather(`(select * from ${judged} where _reason is null and ${condition})`)})`;
  // Where nothing is grouped, DuckDB keeps the order of the input.
  const inOrder = unit.isGrouped ? 'order by _row.origin, _row.ordinal, _id' : '';
  const order = shuffleSeed === undefined ? inOrder : `order by md5_number(${quoteText(shuffleSeed)} || _id)`;
  const ordered = (judged: string, name: string, more?: string): string =>
    `select ${selected}${more ? `, ${more}` : ''} from ${gathered(judged, `_split = ${quoteText(name)}`)} _row ${order}`;
  return {
    all: `select ${selected} from ${gathered(judge(examples), 'true')}`,
    ofSplit: (name, more) => ordered(judge(examples), name, more),
    splits: `select distinct ${splitSql(shape)} as name from input order by 1`,
    judging: (batch) => over(batch, `, ${judging}`),
    ofJudged: (name) => ordered('judged', name),
  };
}
