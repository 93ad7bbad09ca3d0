import { atSetting, settingError } from '../schemas/errors.ts';
import type { SettingsOf } from '../schemas/pipeline.ts';
import { countReason, emptyTally } from '../schemas/tally.ts';
import type { Built } from '../store/cache.ts';
import { sqlMistake } from '../store/database.ts';
import { conform, quoteText, subquery } from '../store/sql.ts';
import { describeQuery, uniformShape } from './shape.ts';
import type { PlanStage, Slice } from './stage.ts';

/**
 * A group's split depends on its id alone, not on the seed or the other rows.
 * So it keeps its split as the dataset grows, and one night's test rows are never another's training rows.
 */
function splitSql(shares: Record<string, number>): string {
  const point = `('0x' || left(sha256(group_id), 12))::bigint / ${2 ** 48}`;
  const splits = Object.entries(shares)
    .filter(([, share]) => share > 0)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  let edge = 0;
  const cases = splits.map(([name, share], index) => {
    edge += share;
    return `when ${index === splits.length - 1 ? 'true' : `${point} < ${edge}`} then ${quoteText(name)}`;
  });
  return `case ${cases.join(' ')} end`;
}

export const plan: PlanStage<SettingsOf<'select'>> = async ({ where, split }, context) => {
  const { shards } = context;
  const given = uniformShape(context, split ? 'problems' : 'table');
  const condition = subquery(where ?? 'true');
  const { _kept: type } = await atSetting(['where'], async () => {
    await describeQuery(context, (empty) => `select 1 from ${empty(given.columns)} where ${condition}`);
    return describeQuery(context, (empty) => `select ${condition} as _kept from ${empty(given.columns)}`);
  });
  if (type !== 'BOOLEAN')
    throw settingError(['where'], `It gives ${type}, not true or false. Compare it, as in "reward >= 1".`);
  const { split: _, ...unsplit } = given.columns;
  const columns = split ? { ...unsplit, split: 'VARCHAR' } : given.columns;

  async function build({ input }: Slice): Promise<Built> {
    const rows = `(select ${conform(input.columns, given.columns)} from ${shards.relation(input)})`;
    const selected = split ? `${conform(unsplit, unsplit)}, ${splitSql(split)} as split` : '*';
    const written = await shards
      .write(`select ${selected} from ${rows} where ${condition}`)
      .catch((error: unknown) => {
        throw sqlMistake(error);
      });
    const tally = { ...emptyTally(), kept: written[0]?.rows ?? 0 };
    countReason(tally, {
      fate: 'dropped',
      reason: `not (${where})`,
      count: input.shards[0].rows - tally.kept,
      examples: [],
    });
    return { shards: written, tally };
  }

  return { mode: 'each', shape: { ...given, columns }, key: [where, split], build };
};
