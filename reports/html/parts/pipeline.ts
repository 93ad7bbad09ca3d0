import type { Manifest, StageRecord } from '../../../schemas/manifest.ts';
import { ownFailures, rowsIn } from '../../../schemas/tally.ts';
import { formatCount, formatDollars, formatDuration, plural, preview } from '../../../schemas/text.ts';
import { stack } from '../charts/bars.ts';
import { sqlBlock } from '../figure.ts';
import { type Content, html, joined, type Markup } from '../markup.ts';
import { shortName, soft, tag } from '../words.ts';

const SQL = 'select stage, use, rows_in, kept, dropped, failed, calls, reused, cost from stages';

/** Pixels: the most between two lanes, the most for all of them, and from the top of a stage to its dot. */
const [LANE, RAIL, DOT] = [18, 90, 22];

/** Each stage's rows run down a lane of their own until the last stage that reads them. */
interface Junction {
  lane: number;
  inputs: number[];
  passing: number[];
  isRead: boolean;
}

function junctions(stages: readonly StageRecord[]): Junction[] {
  const lanes: (string | null)[] = [];
  return stages.map(({ name, from }, index) => {
    const isReadLater = (stage: string | null): boolean =>
      stages.slice(index + 1).some((later) => later.from.includes(stage ?? ''));
    const inputs = from.map((input) => lanes.indexOf(input));
    for (const [lane, holder] of lanes.entries()) if (!isReadLater(holder)) lanes[lane] = null;
    const passing = lanes.flatMap((holder, lane) => (holder === null ? [] : lane));
    const lane = [...lanes, null].indexOf(null);
    lanes[lane] = name;
    return { lane, inputs, passing, isRead: isReadLater(name) };
  });
}

function rail({ lane, inputs, passing, isRead }: Junction, lanes: number, tone: string): Markup {
  const gap = Math.min(LANE, RAIL / lanes);
  const x = (at: number): number => Math.round(7 + at * gap);
  const down = (at: number, top: number): Markup =>
    html`<line x1="${x(at)}" x2="${x(at)}" y1="${top}" y2="100%"/>`;
  const joins = inputs.map((input) => html`<path d="M${x(input)} 0Q${x(input)} ${DOT} ${x(lane)} ${DOT}"/>`);
  return html`<svg class="rail" width="${x(lanes - 1) + 8}" aria-hidden="true">${passing.map((at) => down(at, 0))}${joins}${isRead && down(lane, DOT)}<circle class="${tone}" cx="${x(lane)}" cy="${DOT}" r="6"/></svg>`;
}

function work({ calls, cost, reused, built, cached }: StageRecord, { started }: Manifest): Content {
  const age = formatDuration(Math.max(0, Date.parse(started) - reused.oldest) / 1000);
  return joined(
    [
      calls > 0 && plural(calls, 'call'),
      cost > 0 && formatDollars(cost),
      reused.count > 0 && `${plural(reused.count, 'reply', 'replies')} reused, up to ${age} old`,
      built === 0 && cached > 0 && 'cached',
    ],
    ' · ',
  );
}

function stageCard(stage: StageRecord, run: Manifest): Markup {
  const { name, use, from, tally, done } = stage;
  const slices = [
    { label: 'kept', count: tally.kept, colour: 'c0' },
    { label: 'dropped', count: tally.dropped, colour: 'dull' },
    { label: 'failed', count: tally.failed, colour: 'bad' },
  ];
  const reasons = tally.reasons
    .toSorted((a, b) => b.count - a.count)
    .map(({ fate, reason, count }) => html`<li>${formatCount(count)} ${fate}: ${reason}</li>`);
  const exported = run.exports.find((record) => record.stage === name);
  const fate =
    exported &&
    (exported.published
      ? html`<li>${plural(exported.rows, 'row')} published to ${preview(exported.path, 200)}</li>`
      : html`<li class="warn">Not published${exported.reason && `: ${exported.reason}`}</li>`);
  const source = from.length > 0 && `from ${from.map(shortName).join(', ')}`;
  return html`<div class="stage"><div><b>${shortName(name)}</b> ${tag(shortName(use))} ${!done && tag('not finished', 'warn')}<div class="soft small">${joined([source, work(stage, run)], ' · ')}</div></div><div>${rowsIn(tally) > 0 ? stack(slices) : soft('No rows')}<ul class="reasons">${reasons}${fate}</ul></div></div>`;
}

export function pipeline(run: Manifest): Content {
  const laid = junctions(run.stages);
  const lanes = 1 + Math.max(...laid.map(({ lane }) => lane));
  const rows = run.stages.map((stage, index) => {
    const tone = ownFailures(stage.tally) > 0 ? 'bad' : stage.done ? 'c0' : 'dull';
    return html`<li>${rail(laid[index] as Junction, lanes, tone)}${stageCard(stage, run)}</li>`;
  });
  return html`<div class="figure"><ol class="flow">${rows}</ol>${sqlBlock(SQL, run.id)}</div>`;
}
