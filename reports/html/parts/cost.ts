import { formatDollars } from '../../../schemas/text.ts';
import type { Column } from '../charts/column.ts';
import { countColumn, MODEL_COLUMN, table } from '../charts/table.ts';
import { figure, type Subject } from '../figure.ts';
import type { Content } from '../markup.ts';
import { type Player, soft } from '../words.ts';

const USAGE = `select model, provider, count(*) as replies, sum(input_tokens) as input_tokens, sum(cached_tokens) as cached_tokens,
  sum(output_tokens) as output_tokens, sum(cost) as dollars, 1000 * avg(cost) as dollars_per_1000
from rollouts where input_tokens is not null or cost > 0
group by all order by dollars desc, model`;

type Dollars = 'dollars' | 'dollars_per_1000';
type Usage = Player &
  Record<'replies' | 'input_tokens' | 'cached_tokens' | 'output_tokens' | Dollars, number | null>;

const dollarColumn = (title: string, name: Dollars): Column<Usage> => ({
  title,
  kind: 'number',
  cell: (row) => (row[name] === null ? soft('no price') : formatDollars(row[name])),
});

export const usage = (subject: Subject): Promise<Content> =>
  figure<Usage>(subject, {
    title: 'Tokens and cost by model',
    caption:
      "What this run's replies cost, whichever run paid for them. Judges' calls are counted under their stage in the pipeline.",
    sql: USAGE,
    draw: (rows) =>
      table<Usage>(rows, [
        MODEL_COLUMN,
        countColumn('Rollouts', (row) => row.replies),
        countColumn('Input tokens', (row) => row.input_tokens),
        rows.some((row) => row.cached_tokens) && countColumn('Of those, cached', (row) => row.cached_tokens),
        countColumn('Output tokens', (row) => row.output_tokens),
        dollarColumn('Cost', 'dollars'),
        dollarColumn('For 1,000 rollouts', 'dollars_per_1000'),
      ]),
  });
