import type { ReportSection } from '../../schemas/manifest.ts';
import type { Rollout } from '../../schemas/rows.ts';

export const CONTROL_SECTION: ReportSection = {
  title: 'Control: replies to other problems',
  note: "The control is what the same model's reply to another problem earns here. A gain near 0 means that the reward pays for filling space.",
  sql: `select stage, task, model, provider, count(*) as replies, avg(reward) as reward, avg(control_reward) as control,
  avg(reward - control_reward) as gain, avg((reward > control_reward)::int) as beats_control
from results where reward is not null and control_reward is not null group by all order by all`,
  bars: ['gain'],
};

type Row = Pick<Rollout, 'group_id' | 'model' | 'sample'>;

/**
 * For each row of each problem, the same model's reply to the next problem of another group, if there is one.
 * Neighbours keep a control the same as the dataset grows, so its calls are not made again.
 */
export function unrelatedRows<Given extends Row>(problems: [Given, ...Given[]][]): (Given | undefined)[][] {
  return problems.map((rows, index) => {
    let donors: Given[] = [];
    for (let step = 1; step < problems.length && donors.length === 0; step++) {
      const other = problems[(index + step) % problems.length] as [Given, ...Given[]];
      if (other[0].group_id !== rows[0].group_id) donors = other;
    }
    return rows.map(({ model, sample }) => {
      const own = donors.filter((donor) => donor.model === model);
      return own.find((donor) => donor.sample === sample) ?? own[sample % own.length];
    });
  });
}
