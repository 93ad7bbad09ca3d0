import type { Columns } from '../../schemas/columns.ts';
import type { ExportOptions } from '../../schemas/export.ts';
import { reasonSql } from './faults.ts';
import { usesTools } from './tools.ts';

/** What a row of a file stands for, and how such rows come of ours. */
export interface Unit {
  /** The options that it takes. */
  options: (keyof ExportOptions)[];
  /** It is made of prompts, or of prompts with their replies. */
  reads?: 'prompts' | 'replies';
  /** The columns of ours that it needs besides the messages, if not all. */
  keeps?: string[];
  /** All rows of a problem must be seen together. */
  isGrouped: boolean;
  /** Given rows with `_split` and `_unfit`, it adds `_reason`, and `_leads` on one for each row of the file. */
  judge(rows: string, options: ExportOptions, columns: Columns): string;
  /** The rows of the file that one with `_leads` gives, if not 1. */
  yields?: string;
  /** Makes the rows of the file from those with no `_reason`. Each has `_split`, and an `_id` to be shuffled by. */
  gather(kept: string): string;
  /** Shares for the card: of the rows where a condition is not null, those where it holds. */
  shares?: Record<string, string>;
}

const REPLY_OPTIONS: Unit['options'] = ['system', 'shuffle', 'include', 'reasoning', 'reasoningKey'];
const PROBLEM_COLUMNS = ['origin', 'ordinal', 'problem_id', 'rollout_id'];
const REPLY_COLUMNS = [
  ...PROBLEM_COLUMNS,
  'model',
  'provider',
  'reward',
  'correct',
  'input_tokens',
  'output_tokens',
];
const DEFAULT_GAP = 0.1;
/** 0.3 - 0.2 falls a little short of 0.1. */
const ROUNDING = 1e-9;

const WHOLE = 'rows between unbounded preceding and unbounded following';

const asTheyAre = (rows: string): string => `select *, _unfit as _reason, true as _leads from ${rows}`;

function firstOfEach(rows: string, _: ExportOptions, columns: Columns): string {
  const order = `origin, ordinal${columns.rollout_id ? ', rollout_id' : ''}`;
  const repeats = `row_number() over (partition by problem_id, _unfit order by ${order}) > 1`;
  return `select *, coalesce(_unfit, ${reasonSql([[repeats, 'repeats a problem']])}) as _reason, true as _leads from ${rows}`;
}

/** DuckDB's own `trim` takes ten times as long. */
const trimmed = (text: string): string => `regexp_replace(regexp_replace(${text}, '\\s+$', ''), '^\\s+', '')`;

/** The best reply meets the worst, the second best the second worst, and so on. Equal replies count as one, at their mean reward. */
function pairUp(rows: string, { pairs = 1, minGap = DEFAULT_GAP }: ExportOptions, columns: Columns): string {
  // Equal calls have different ids.
  const calls = usesTools(columns) ? ', tool_calls := [_c.function for _c in _m.tool_calls]' : '';
  const keyed = `select *, hash(problem_id, _split, _prompt) as _group,
    hash([hash(struct_update(_m, content := ${trimmed('_m.content')}${calls})) for _m in _completion]) as _text from ${rows}`;
  const merged = `select *, avg(reward) over (same) as _worth, row_number() over (same order by rollout_id, reward) > 1 as _repeats
    from (${keyed}) window same as (partition by _group, _unfit, _text)`;
  const ranked = `select *, row_number() over rivals as _place, count(*) over rivals as _size,
      max(_worth) over rivals - min(_worth) over rivals as _spread
    from (${merged}) window rivals as (partition by _group, _unfit, _repeats order by _worth desc, rollout_id, _text ${WHOLE})`;
  const met = `select *, least(_place, _size + 1 - _place) as _pair,
      nth_value({'worth': _worth, 'length': _reply_length}, _size + 1 - _place) over rivals as _other
    from (${ranked}) window rivals as (partition by _group, _unfit, _repeats order by _place ${WHOLE})`;
  const reason = reasonSql([
    ['_repeats', 'repeats a reply to the same prompt'],
    ['_size = 1', 'no other reply has the same prompt and system message'],
    [`_spread < ${ROUNDING}`, 'all replies to its prompt have the same reward'],
    [`_pair > ${pairs} or 2 * _place = _size + 1`, 'neither among the best nor among the worst'],
    [
      `abs(_worth - _other.worth) < ${Math.max(ROUNDING, minGap - ROUNDING)}`,
      `the gap in reward is below "minGap" (${minGap})`,
    ],
  ]);
  return `select *, coalesce(_unfit, ${reason}) as _reason, _place = _pair as _leads from (${met})`;
}

function groupUp(rows: string, { groupSize, system = 'keep' }: ExportOptions): string {
  const placed = `select *, row_number() over peers - 1 as _place, count(*) over peers as _size
    from (select *, hash(problem_id, _split${system === 'keep' ? ', system' : ''}) as _group from ${rows})
    window peers as (partition by _group, _unfit order by model, sample, rollout_id ${WHOLE})`;
  const size = groupSize ?? '_size';
  const reason = reasonSql([
    [`_place >= _size - _size % ${size}`, 'too few replies are left for a group of "groupSize"'],
  ]);
  return `select *, coalesce(_unfit, ${reason}) as _reason, _place // ${size} as _part, _place % ${size} = 0 as _leads from (${placed})`;
}

const withId =
  (id: string) =>
  (kept: string): string =>
    `select *, ${id} as _id from ${kept}`;

export const UNITS = {
  row: { options: [], isGrouped: false, judge: asTheyAre, gather: withId("''") },
  problem: { options: [], isGrouped: true, judge: firstOfEach, gather: withId('problem_id') },
  prompt: {
    options: ['system', 'shuffle'],
    reads: 'prompts',
    keeps: [...PROBLEM_COLUMNS, 'task', 'answer', 'data'],
    isGrouped: true,
    judge: firstOfEach,
    gather: withId('problem_id'),
  },
  reply: {
    options: REPLY_OPTIONS,
    reads: 'replies',
    keeps: REPLY_COLUMNS,
    isGrouped: false,
    judge: asTheyAre,
    gather: withId('rollout_id'),
  },
  pair: {
    options: [...REPLY_OPTIONS, 'pairs', 'minGap'],
    reads: 'replies',
    keeps: REPLY_COLUMNS,
    isGrouped: true,
    judge: pairUp,
    gather: (kept) => `select *, rollout_id as _id, _completion as _chosen from ${kept}
      join (select _group, _pair, _completion as _rejected from ${kept} where not _leads) using (_group, _pair) where _leads`,
    shares: {
      'Pairs whose chosen reply is the longer': 'case when _leads then _reply_length > _other.length end',
      'Pairs whose chosen reply is the shorter': 'case when _leads then _reply_length < _other.length end',
    },
  },
  group: {
    options: [...REPLY_OPTIONS, 'groupSize'],
    reads: 'replies',
    keeps: [...REPLY_COLUMNS, 'system', 'sample', '_encoded'],
    isGrouped: true,
    judge: groupUp,
    gather: (kept) => `select min(origin) as origin, min(ordinal) as ordinal, _split, min(rollout_id) as _id,
      list({'id': rollout_id, 'reward': reward, 'messages': _prompt || _completion, 'encoded': _encoded} order by _place) as _members
      from ${kept} group by _group, _split, _part`,
  },
} satisfies Record<string, Unit>;
