import { groupBy, total } from '../../../schemas/lists.ts';
import { plural } from '../../../schemas/text.ts';
import { stack } from '../charts/bars.ts';
import { COLOURS, MAX_POINTS } from '../charts/lines.ts';
import { countColumn, MODEL_COLUMN, table } from '../charts/table.ts';
import { CELL, type CellRow, figure, placeIn, type Subject } from '../figure.ts';
import type { Content } from '../markup.ts';
import { percent, shortName } from '../words.ts';
import { modelLines } from './rewards.ts';

const ERROR_TYPES = `with counts as (select ${CELL}, error_type, count(*) as n from results group by all)
select ${CELL}, error_type, n, sum(n) over (partition by ${CELL}) as out_of
from counts qualify error_type is not null
order by ${CELL}, n desc, error_type`;

type Mistake = CellRow & { error_type: string; n: number; out_of: number };

function mistakeTable(rows: Mistake[], { run }: Subject): Content {
  const named = [...groupBy(rows, (row) => row.error_type)]
    .sort(([, a], [, b]) => total(b, ({ n }) => n) - total(a, ({ n }) => n))
    .slice(0, COLOURS)
    .map(([name]) => name);
  const cells = groupBy(rows, ({ stage, task, model }) => JSON.stringify([stage, task, model]));
  const players = [...cells.values()].map((own) => ({ ...(own[0] as Mistake), own }));
  function cell({ own, out_of }: (typeof players)[number]): Content {
    const slices = named.map((name, index) => ({
      label: shortName(name),
      count: own.find((row) => row.error_type === name)?.n ?? 0,
      colour: `c${(index + 1) % COLOURS}`,
    }));
    const rare = own.filter((row) => !named.includes(row.error_type));
    const label =
      rare.length === 1 ? shortName(rare[0]?.error_type ?? '') : `of ${plural(rare.length, 'other type')}`;
    return stack([...slices, { label, count: total(rare, ({ n }) => n), colour: 'dull' }], out_of);
  }
  return table<(typeof players)[number]>(
    players,
    [
      MODEL_COLUMN,
      { title: 'Error types', kind: 'chart', cell },
      countColumn('Rollouts', (row) => row.out_of),
    ],
    placeIn(run),
  );
}

export const errorTypes = (subject: Subject): Promise<Content> =>
  figure<Mistake>(subject, {
    title: 'Error types',
    caption: 'How replies went wrong, as shares of all rollouts.',
    sql: ERROR_TYPES,
    maxRows: MAX_POINTS,
    draw: (rows) => mistakeTable(rows, subject),
  });

// Each band is about 1.4 times as long as the one before.
const lengthSql = (length: string): string => `with sized as (
  select ${CELL}, group_id, reward, ${length} as size from results where reward is not null),
groups as (
  select ${CELL}, floor(2 ** (ceil(2 * log2(greatest(size, 1))) / 2))::bigint as up_to, group_id,
    count(*) as n, sum(reward) as total
  from sized where size is not null group by all)
select ${CELL}, up_to, sum(n) as scored, sum(total) / sum(n) as reward, margin95(total, n) as reward_margin
from groups group by all having sum(n) >= 3 order by all`;

/** Tokens take in hidden reasoning and whole episodes, so bytes are used only where no server counted any. */
export async function byLength(subject: Subject): Promise<Content> {
  const draw = (length: string, xTitle: string, more = ''): Promise<Content> =>
    modelLines(
      subject,
      {
        title: 'Reward against length',
        caption: `Mean reward in bands of length with three rollouts or more. A steady rise can mean that the reward pays for length.${more}`,
        sql: lengthSql(length),
      },
      { x: 'up_to', y: ['reward'], xTitle, isLogarithmic: true },
    );
  const calls = subject.run.results.map(({ provider }) => !['scripted', 'column'].includes(provider));
  const leftOut = calls.includes(false) ? ' Players that report no tokens are left out.' : '';
  return (
    (calls.includes(true) && (await draw('output_tokens', 'Output tokens, up to', leftOut))) ||
    draw('strlen(reply) + coalesce(strlen(reasoning), 0)', 'Bytes of reply and reasoning, up to')
  );
}

const NO_SIGNAL = `with sampled as (
  select ${CELL}, problem_id, min(reward) = max(reward) as is_flat, bool_and(correct) as all_right, not bool_or(correct) as all_wrong
  from results where reward is not null group by all having count(*) > 1)
select ${CELL}, count(*) as groups, count_if(not is_flat) as with_signal,
  count(*) filter (is_flat and all_right) as all_right, count(*) filter (is_flat and all_wrong) as all_wrong
from sampled group by all order by all`;

type Signal = CellRow & Record<'groups' | 'with_signal' | 'all_right' | 'all_wrong', number>;

const signalStack = ({ groups, with_signal, all_right, all_wrong }: Signal): Content =>
  stack([
    { label: 'with signal', count: with_signal, colour: 'c0' },
    { label: 'all correct', count: all_right, colour: 'good' },
    { label: 'all wrong', count: all_wrong, colour: 'bad' },
    { label: 'all equal', count: groups - with_signal - all_right - all_wrong, colour: 'dull' },
  ]);

export const noSignal = (subject: Subject): Promise<Content> =>
  figure<Signal>(subject, {
    title: 'Groups with no signal',
    caption:
      "Where all of a model's samples for a problem earn the same reward, training has nothing to prefer.",
    sql: NO_SIGNAL,
    draw: (rows) =>
      table<Signal>(
        rows,
        [
          MODEL_COLUMN,
          { title: 'Problems with several samples', kind: 'chart', cell: signalStack },
          { title: 'No signal', kind: 'number', cell: (row) => percent(1 - row.with_signal / row.groups) },
        ],
        placeIn(subject.run),
      ),
  });
