import { UsageError } from '../../schemas/errors.ts';
import type { ExportOptions } from '../../schemas/export.ts';
import { countReason, emptyTally, type Tally } from '../../schemas/tally.ts';
import { formatCount } from '../../schemas/text.ts';
import type { Shards } from '../../store/shards.ts';
import { isAtLeast } from '../shape.ts';
import type { Shape } from '../stage.ts';
import { over } from './batches.ts';
import { completionLength, lengthSql } from './dialogue.ts';
import { type Distribution, Histogram } from './distribution.ts';
import type { Format } from './formats/format.ts';
import { UNITS } from './units.ts';

/** What an export holds. It is known before any file is written. */
export interface Survey {
  /** Of our rows. Several of those make one pair or group. */
  tally: Tally;
  /** Rows of the files. */
  rows: number;
  /** Largest first, each with the batches that hold any of its rows. */
  splits: { name: string; rows: number; batches: number[] }[];
  players: { model: string; provider: string; rows: number }[];
  distributions: (Distribution & { name: string })[];
  shares: { name: string; count: number; of: number }[];
  notes: string[];
}

/** SQL over the judged rows, by the name that the card gives it. */
type Named = [name: string, sql: string][];

interface Counts {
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
  unit.reads === 'replies' || (unit === UNITS.row && isAtLeast(kind, 'rollouts'));

function measuresOf(format: Format, options: ExportOptions, shape: Shape): Named {
  const { reads } = format.unit;
  if (shape.kind === 'table') return [];
  const measures: Named = [['Prompt, in characters', lengthSql(reads ? '_prompt' : 'messages')]];
  if (!holdsReplies(format, shape)) return measures;
  measures.push(
    ['Reply, in characters', reads ? completionLength(options) : 'length(reply)'],
    shape.columns._encoded
      ? ['Both, in tokens', 'len(_encoded.tokens)']
      : ['Both, in tokens as the server counted them', 'input_tokens + output_tokens'],
  );
  if (shape.kind === 'results') measures.unshift(['Reward', 'case when isfinite(reward) then reward end']);
  return measures;
}

function sharesOf(format: Format, options: ExportOptions, { columns }: Shape): Named {
  const earlier = columns._earlier ? ' and len([1 for m in _earlier if m.reasoning is not null]) = 0' : '';
  return Object.entries({
    ...(format.unit.reads === 'replies' && { [NO_REASONING]: `reasoning is null${earlier}` }),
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

/** Plans the one pass that counts an export's rows and measures them. */
export function surveyor(
  format: Format,
  options: ExportOptions,
  shape: Shape,
  judged: string,
): (shards: Shards, batches: string[]) => Promise<Survey> {
  const measures = measuresOf(format, options, shape);
  const conditions = sharesOf(format, options, shape);
  const hasPlayers = holdsReplies(format, shape);
  const list = (named: Named, each: (sql: string) => string): string =>
    `[${named.map(([, sql]) => each(sql)).join(', ')}]`;
  const query = `select _reason as reason, _split as split, ${hasPlayers ? 'model, provider' : 'null as model'},
    count(*) as count, count(*) filter (_leads) as leads,
    ${list(measures, (sql) => `histogram(round((${sql})::double, ${Histogram.DIGITS}))`)} as histograms,
    ${list(measures, (sql) => `sum((${sql})::double)`)} as sums,
    ${list(conditions, (sql) => `{'count': count(*) filter (${sql}), 'of': count(${sql})}`)} as shares
    from ${judged} group by 1, 2, 3${hasPlayers ? ', 4' : ''} order by 1, 2, 3`;

  return async (shards, batches) => {
    const tally = emptyTally();
    const splits = new Map<string, Survey['splits'][number]>();
    const players = new Map<string, Survey['players'][number]>();
    const histograms = measures.map(([name]) => ({ name, histogram: new Histogram() }));
    const shares = conditions.map(([name]) => ({ name, count: 0, of: 0 }));

    function keep({ split: name, model, provider, count, leads, ...measured }: Counts, batch: number): void {
      checkSplit(name);
      tally.kept += count;
      const split = splits.get(name) ?? { name, rows: 0, batches: [] };
      split.rows += leads;
      if (split.batches.at(-1) !== batch) split.batches.push(batch);
      splits.set(name, split);
      if (model !== null)
        players.set(model, { model, provider, rows: (players.get(model)?.rows ?? 0) + count });
      for (const [index, { histogram }] of histograms.entries())
        histogram.add(measured.histograms[index] ?? {}, measured.sums[index] ?? 0);
      for (const [index, share] of shares.entries()) {
        share.count += measured.shares[index]?.count ?? 0;
        share.of += measured.shares[index]?.of ?? 0;
      }
    }

    for (const [index, batch] of batches.entries()) {
      for (const counts of await shards.read<Counts>(over(batch, query))) {
        if (counts.reason === null) keep(counts, index);
        else
          countReason(tally, { fate: 'dropped', reason: counts.reason, count: counts.count, examples: [] });
      }
    }
    return {
      tally,
      rows: [...splits.values()].reduce((sum, { rows }) => sum + rows, 0),
      splits: [...splits.values()].sort((a, b) => b.rows - a.rows),
      players: [...players.values()],
      distributions: histograms.flatMap(({ name, histogram }) =>
        histogram.count > 0 ? { name, ...histogram.describe() } : [],
      ),
      shares,
      notes: reasoningNotes(shares, options),
    };
  };
}
