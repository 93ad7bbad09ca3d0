import { UsageError } from '../../schemas/errors.ts';
import type { ExportOptions } from '../../schemas/export.ts';
import { countReason, emptyTally, type Tally } from '../../schemas/tally.ts';
import { formatCount } from '../../schemas/text.ts';
import { isAtLeast } from '../shape.ts';
import type { Shape } from '../stage.ts';
import { type Distribution, Histogram } from './distribution.ts';
import type { Format } from './formats/format.ts';
import { UNITS } from './units.ts';

/** What an export holds. */
export interface Survey {
  /** Of our rows. Several of those make one pair or group. */
  tally: Tally;
  /** Rows of the files. */
  rows: number;
  /** Largest first. */
  splits: { name: string; rows: number; files: number }[];
  players: { model: string; provider: string; rows: number }[];
  distributions: (Distribution & { name: string })[];
  shares: { name: string; count: number; of: number }[];
  notes: string[];
}

/** SQL over the judged rows, by the name that the card gives it. */
type Named = [name: string, sql: string][];

/** A row of a surveyor's query. */
export interface Counts {
  reason: string | null;
  split: string;
  model: string | null;
  provider: string;
  count: number;
  leads: number;
  histograms: (Record<string, number> | null)[];
  sums: (number | null)[];
  shares: { count: number; of: number }[];
}

const NO_REASONING = 'Replies with no reasoning';

const holdsReplies = ({ unit }: Format, { kind }: Shape): boolean =>
  unit.reads === 'replies' || (unit.gather === UNITS.row.gather && isAtLeast(kind, 'rollouts'));

function measuresOf(format: Format, shape: Shape): Named {
  if (shape.kind === 'table') return [];
  const measures: Named = [['Prompt, in characters', '_prompt_length']];
  if (!holdsReplies(format, shape)) return measures;
  measures.push(
    ['Reply, in characters', '_reply_length'],
    shape.columns._encoded
      ? ['Both, in tokens', 'len(_encoded.tokens)']
      : ['Both, in tokens as the server counted them', 'input_tokens + output_tokens'],
  );
  if (shape.kind === 'results') measures.unshift(['Reward', 'case when isfinite(reward) then reward end']);
  return measures;
}

function sharesOf(format: Format, options: ExportOptions): Named {
  return Object.entries({
    ...(format.unit.reads === 'replies' && { [NO_REASONING]: 'not _has_reasoning' }),
    ...format.unit.shares,
    ...format.shares?.(options),
  });
}

function checkSplit(name: string): void {
  if (!/^(?!all$)\w+$/.test(name))
    throw new UsageError(`"${name}" cannot name a split. Use letters, digits and "_", and not "all".`);
}

/** A mix teaches a model to think only at times, which is seldom meant. */
function reasoningNotes(shares: Survey['shares'], { reasoning }: ExportOptions): string[] {
  const { count = 0, of = 0 } = shares.find(({ name }) => name === NO_REASONING) ?? {};
  const isExpected = count === 0 || reasoning === 'drop' || (count === of && reasoning === undefined);
  return isExpected ? [] : [`${formatCount(count)} of ${formatCount(of)} replies have no reasoning.`];
}

const listSql = (named: Named, each: (sql: string) => string): string =>
  `[${named.map(([, sql]) => each(sql)).join(', ')}]`;

/** Counts and measures an export's rows, a batch at a time. */
export class Surveyor {
  /** Over `judged`. */
  readonly query: string;
  private readonly tally = emptyTally();
  private readonly splits = new Map<string, Survey['splits'][number]>();
  private readonly players = new Map<string, Survey['players'][number]>();
  private readonly histograms: { name: string; histogram: Histogram }[];
  private readonly shares: Survey['shares'];

  constructor(
    format: Format,
    private readonly options: ExportOptions,
    shape: Shape,
  ) {
    const measures = measuresOf(format, shape);
    const conditions = sharesOf(format, options);
    this.histograms = measures.map(([name]) => ({ name, histogram: new Histogram() }));
    this.shares = conditions.map(([name]) => ({ name, count: 0, of: 0 }));
    const players = holdsReplies(format, shape) ? 'model, provider' : 'null as model, null as provider';
    this.query = `select _reason as reason, _split as split, ${players}, count(*) as count, coalesce(sum(${format.unit.yields ?? 1}) filter (_leads), 0)::bigint as leads,
      ${listSql(measures, (sql) => `histogram(round((${sql})::double, ${Histogram.DIGITS}))`)} as histograms,
      ${listSql(measures, (sql) => `sum((${sql})::double)`)} as sums,
      ${listSql(conditions, (sql) => `{'count': count(*) filter (${sql}), 'of': count(${sql})}`)} as shares
      from judged group by 1, 2, 3, 4 order by 1, 2, 3`;
  }

  /** Takes in what the query gave for a batch, and gives the splits that have rows in it. */
  add(batch: Counts[]): Set<string> {
    const held = new Set<string>();
    for (const counts of batch) {
      const { reason, count, split: name } = counts;
      if (reason !== null) {
        countReason(this.tally, { fate: 'dropped', reason, count, examples: [] });
        continue;
      }
      checkSplit(name);
      const split = this.splits.get(name) ?? { name, rows: 0, files: 0 };
      this.splits.set(name, split);
      if (!held.has(name)) split.files++;
      held.add(name);
      split.rows += counts.leads;
      this.keep(counts);
    }
    return held;
  }

  finish(): Survey {
    const { tally, shares } = this;
    const splits = [...this.splits.values()].sort((a, b) => b.rows - a.rows);
    return {
      tally,
      rows: splits.reduce((sum, { rows }) => sum + rows, 0),
      splits,
      players: [...this.players.values()],
      distributions: this.histograms.flatMap(({ name, histogram }) =>
        histogram.count > 0 ? { name, ...histogram.describe() } : [],
      ),
      shares,
      notes: reasoningNotes(shares, this.options),
    };
  }

  private keep({ model, provider, count, histograms, sums, shares }: Counts): void {
    this.tally.kept += count;
    if (model !== null)
      this.players.set(model, { model, provider, rows: (this.players.get(model)?.rows ?? 0) + count });
    for (const [index, { histogram }] of this.histograms.entries())
      histogram.add(histograms[index] ?? {}, sums[index] ?? 0);
    for (const [index, share] of this.shares.entries()) {
      share.count += shares[index]?.count ?? 0;
      share.of += shares[index]?.of ?? 0;
    }
  }
}
