import type { Columns } from '../../schemas/columns.ts';
import { atSetting, type SettingPath, settingError } from '../../schemas/errors.ts';
import type { Selection } from '../../schemas/select.ts';
import { conform, quoteText, subquery } from '../../store/sql.ts';
import { numbered } from '../extend.ts';
import { describeQuery, isAtLeast } from '../shape.ts';
import type { Shape, Slice, StageContext } from '../stage.ts';
import { splitSql } from './split.ts';

const PROBLEM = 'origin, problem_id';
const PASSES = 'coalesce(correct, reward >= 1)';
/** Logged and scripted replies have no count of tokens, so their length decides. */
const ORDER = 'reward desc, output_tokens, length(concat(reasoning, reply))';
/** Weighted sums that are equal on paper can differ in their last digits. */
const IS_EQUAL = '_rewards[-1] - _rewards[1] <= 1e-9';

/** The steps that need no more than a problem's own rows. */
export interface Rules {
  columns: Columns;
  key: unknown;
  /** Some step needs all of a problem's rows in one shard. */
  comparesRows: boolean;
  /** A shard's rows for `sieve`, or nothing if they would all stay as they are. */
  judge(input: Slice['input']): string | undefined;
}

type Step = (rows: string) => string;

/** A row keeps the first reason that it is given. */
const dropWhen =
  (condition: string, reason: string): Step =>
  (rows) =>
    `select * replace (coalesce(_reason, case when ${condition} then ${quoteText(reason)} end) as _reason) from (${rows})`;

const adding =
  (columns: string): Step =>
  (rows) =>
    `select *, ${columns} from (${rows})`;

async function checkCondition(
  path: SettingPath,
  sql: string,
  columns: Columns,
  context: StageContext,
): Promise<void> {
  const { _kept: type } = await atSetting(path, async () => {
    await describeQuery(context, (empty) => `select 1 from ${empty(columns)} where ${subquery(sql)}`);
    return describeQuery(context, (empty) => `select ${subquery(sql)} as _kept from ${empty(columns)}`);
  });
  if (type !== 'BOOLEAN')
    throw settingError(path, `It gives ${type}, not true or false. Compare it, as in "reward >= 1".`);
}

/** Figures of each problem's scored rows, and the problems that they rule out. */
function groupSteps({ passRate, dropEqual, advantages }: Selection): Step[] {
  if (!passRate && !dropEqual && !advantages) return [];
  const scored = `filter (reward is not null) over (partition by ${PROBLEM})`;
  // Sorted, so that sums do not depend on the order of the rows.
  const steps = [adding(`list_sort(list(reward) ${scored}) as _rewards`)];
  if (passRate || dropEqual) steps.push(dropWhen('coalesce(len(_rewards), 0) = 0', 'no reward'));
  if (passRate) {
    const { min, max, passes = PASSES } = passRate;
    steps.push(
      adding(`count(nullif(${subquery(passes)}, false)) ${scored} / nullif(len(_rewards), 0) as _pass_rate`),
      dropWhen(`_pass_rate < '${min}'::double`, `pass rate below ${min}`),
      dropWhen(`_pass_rate > '${max}'::double`, `pass rate above ${max}`),
    );
  }
  if (dropEqual) steps.push(dropWhen(IS_EQUAL, 'equal rewards'));
  if (advantages) {
    const scale = advantages === 'scaled' ? 'list_stddev_samp(_rewards)' : '1';
    steps.push(
      adding(
        `case when reward is null then null when ${IS_EQUAL} then 0 else (reward - list_avg(_rewards)) / ${scale} end as _advantage`,
      ),
    );
  }
  return steps;
}

/** The end of a user's `orderBy` may be a comment. */
const rankSql = (order: string): string =>
  `row_number() over (partition by ${PROBLEM}, _reason is null order by ${order}\n, _row)`;

function checkKinds(settings: Selection, { kind }: Shape): void {
  const { best, orderBy } = settings;
  if (orderBy !== undefined && !best)
    throw settingError(['orderBy'], 'It ranks replies for "best". Add "best: 1".');
  if (best && kind === 'problems')
    throw settingError(['best'], 'It needs replies. Put a rollout stage before this one.');
  const keys = ['passRate', 'dropEqual', 'advantages', ...(orderBy ? [] : (['best'] as const))] as const;
  const needy = keys.find((key) => settings[key]);
  if (needy && !isAtLeast(kind, 'results'))
    throw settingError([needy], 'It needs rewards. Put a score stage before this one.');
}

export async function planRules(settings: Selection, given: Shape, context: StageContext): Promise<Rules> {
  const { passRate, dropEqual, advantages, where, best, orderBy = ORDER, dedupe, split } = settings;
  checkKinds(settings, given);
  const figures: Columns = {
    ...(passRate && { pass_rate: 'DOUBLE' }),
    ...(advantages && { advantage: 'DOUBLE' }),
  };
  const visible = { ...given.columns, ...figures };
  if (passRate?.passes) await checkCondition(['passRate', 'passes'], passRate.passes, given.columns, context);
  if (where !== undefined) await checkCondition(['where'], where, visible, context);
  if (best) {
    const own = { ...visible, _reason: 'VARCHAR', _row: 'BIGINT' };
    await atSetting(['orderBy'], () =>
      describeQuery(context, (empty) => `select ${rankSql(orderBy)} from ${empty(own)}`),
    );
  }

  /** Gives a column its value, whether or not the input has one of that name. */
  const setting = (name: string, value: string): Step =>
    name in given.columns
      ? (rows) => `select * replace (${value} as ${name}) from (${rows})`
      : adding(`${value} as ${name}`);

  const steps = [
    ...groupSteps(settings),
    ...Object.keys(figures).map((name) => setting(name, `_${name}::double`)),
  ];
  if (where !== undefined) steps.push(dropWhen(`${subquery(where)} is not true`, `not (${where})`));
  if (best && given.kind === 'results') steps.push(dropWhen('reward is null', 'no reward'));
  if (best) steps.push(dropWhen(`${rankSql(orderBy)} > ${best}`, `not among the best ${best}`));
  // A problem that came here by two paths. Rows with replies are its samples, and stay.
  if (dedupe && context.isScattered && given.kind === 'problems' && !given.repeats)
    steps.push(dropWhen(`${rankSql('_row')} > 1`, 'duplicate'));
  if (split) steps.push(setting('split', splitSql(split)));

  return {
    columns: { ...visible, ...(split && { split: 'VARCHAR' }) },
    key: steps.map((step) => step('')),
    comparesRows: Boolean(passRate || dropEqual || advantages || best),
    judge(input) {
      if (steps.length === 0 && JSON.stringify(input.columns) === JSON.stringify(given.columns))
        return undefined;
      const start = `select ${conform(input.columns, given.columns)}, _row, null::varchar as _reason, null::varchar as _detail from ${numbered(context.shards, input)}`;
      return steps.reduce((rows, step) => step(rows), start);
    },
  };
}
