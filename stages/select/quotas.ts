import { LEVELS, levelIndex } from '../../schemas/difficulty.ts';
import { type SettingPath, settingError } from '../../schemas/errors.ts';
import { unknownName } from '../../schemas/names.ts';
import { columnsFor } from '../../schemas/rows.ts';
import type { Selection } from '../../schemas/select.ts';
import { quoteText } from '../../store/sql.ts';
import type { Shape, StageContext } from '../stage.ts';
import type { Roll } from './roll.ts';

export interface Quotas {
  /** The columns that the roll must list. */
  columns: string[];
  key: unknown;
  apply(roll: Roll): Promise<void>;
}

/** A number for each value of a column, as the column spells it. */
type Amounts = Map<string, number>;

/** The values that a column can have, where planning can tell. Turns keep no list of their tasks. */
function possibleValues(column: string, { origins, columns }: Shape): string[] | undefined {
  if (columns.episode_id) return undefined;
  if (column === 'origin') return Object.keys(origins);
  return column === 'task' ? [...new Set(Object.values(origins).map(({ task }) => task.name))] : undefined;
}

function checkColumn(path: SettingPath, column: string, { columns }: Shape): void {
  const [ofProblems, ofResults] = [columnsFor('problems'), columnsFor('results')];
  const names = Object.keys(columns).filter((name) => name in ofProblems || !(name in ofResults));
  if (!names.includes(column)) throw settingError(path, unknownName('column of a problem', column, names));
}

function readAmounts(
  path: SettingPath,
  column: string,
  written: Record<string, number>,
  shape: Shape,
): Amounts {
  const possible = possibleValues(column, shape);
  return new Map(
    Object.entries(written).map(([value, amount]) => {
      if (possible && !possible.includes(value))
        throw settingError([...path, value], unknownName(column, value, possible));
      if (column !== 'difficulty') return [value, amount];
      if (levelIndex(value) < 0)
        throw settingError([...path, value], unknownName('difficulty', value, LEVELS));
      return [String(levelIndex(value) + 1), amount];
    }),
  );
}

const lookup = (value: string, amounts: Amounts): string =>
  `case ${[...amounts].map(([name, amount]) => `when ${value} = ${quoteText(name)} then '${amount}'::double`).join(' ')} when false then 0 end`;

/** `cap` and `mix`. They take or leave whole problems, in an order that the seed draws. */
export function planQuotas({ cap, mix }: Selection, shape: Shape, context: StageContext): Quotas | undefined {
  if (cap === undefined && !mix) return undefined;
  const caps = Object.entries(typeof cap === 'object' ? cap : {}).map(([column, most]) => {
    checkColumn(['cap', column], column, shape);
    return {
      column,
      most: typeof most === 'number' ? most : readAmounts(['cap', column], column, most, shape),
    };
  });
  const [mixed] = Object.entries(mix ?? {}).map(([column, weights]) => {
    checkColumn(['mix', column], column, shape);
    return { column, weights: readAmounts(['mix', column], column, weights, shape) };
  });
  const columns = [...caps, ...(mixed ? [mixed] : [])].map(({ column }) => column);
  const draw = `md5_number(${quoteText(`${context.seed} `)} || problem_id), _at`;
  const rankBy = (value: string): string => `row_number() over (partition by ${value} order by ${draw})`;
  const mixedValue = `value_${caps.length}`;

  const dropWhen = (roll: Roll, condition: string, reason: string): Promise<number> =>
    roll.run(
      `update ${roll.table} set _reason = ${quoteText(reason)} where _at in (select _at from ${roll.table} where _reason is null qualify ${condition})`,
    );

  /** The largest selection in proportion: the scarcest value is taken whole. */
  async function applyMix(roll: Roll, column: string, weights: Amounts): Promise<void> {
    const rows = await context.shards.read<{ value: string | null; count: number }>(
      `select ${mixedValue} as value, count(*) as count from ${roll.table} where _reason is null group by 1 order by 1`,
    );
    const counts = new Map(rows.map(({ value, count }) => [value, count]));
    const wanted = [...weights].filter(([, weight]) => weight > 0);
    const missing = wanted.find(([value]) => !counts.has(value));
    // A limited run may well lack a value that the full one has.
    if (missing && rows.length > 0 && context.limit === undefined) {
      const found = rows.slice(0, 20).map(({ value }) => String(value));
      throw settingError(
        ['mix', column],
        `No problem with the ${column} "${missing[0]}" is left to mix, only ${found.join(', ')}. Remove its weight, or add such problems.`,
      );
    }
    const scale = Math.min(...wanted.map(([value, weight]) => (counts.get(value) ?? Infinity) / weight));
    const quotas = new Map(
      wanted
        .filter(([value]) => counts.has(value))
        .map(([value, weight]) => [value, Math.round(scale * weight)]),
    );
    await dropWhen(
      roll,
      `${rankBy(mixedValue)} > coalesce(${lookup(mixedValue, quotas)}, 0)`,
      `outside the mix by ${column}`,
    );
  }

  async function apply(roll: Roll): Promise<void> {
    for (const [index, { column, most }] of caps.entries()) {
      const value = `value_${index}`;
      await dropWhen(
        roll,
        `${rankBy(value)} > ${typeof most === 'number' ? most : lookup(value, most)}`,
        `over the cap by ${column}`,
      );
    }
    if (mixed) await applyMix(roll, mixed.column, mixed.weights);
    if (typeof cap !== 'number') return;
    // Values take turns by their weights, so that any total keeps the mix.
    const turn = mixed ? `(${rankBy(mixedValue)} - 0.5) / ${lookup(mixedValue, mixed.weights)}` : '0';
    await roll.run(
      `update ${roll.table} set _reason = 'over the cap' where _at in (select _at from (select *, ${turn} as _turn from ${roll.table} where _reason is null) order by _turn, ${draw} offset ${cap})`,
    );
  }

  // Caps apply in the order written, which a hash of a map would lose.
  return { columns, key: [columns, cap, mix, context.seed, context.limit === undefined], apply };
}
