import { showSetting } from '../../../schemas/changes.ts';
import { type Manifest, modelBasis } from '../../../schemas/manifest.ts';
import { formatCount, plural } from '../../../schemas/text.ts';
import { quoteText } from '../../../store/sql.ts';
import type { Change, Move, Verdict } from '../change.ts';
import { differenceMeter } from '../charts/bars.ts';
import { table } from '../charts/table.ts';
import { cutShort, MAX_TABLE_ROWS, placeIn, sqlBlock } from '../figure.ts';
import { type Content, html, joined } from '../markup.ts';
import {
  decimal,
  isNumber,
  moment,
  note,
  playerName,
  shortName,
  signed,
  soft,
  type Tone,
  tag,
} from '../words.ts';

export const VERDICT_WORDS: Record<Verdict, [text: string, tone: Tone]> = {
  drop: ['Real drop', 'bad'],
  gain: ['Real gain', 'good'],
  maybeDrop: ['Possible drop', 'warn'],
  maybeGain: ['Possible gain', 'warn'],
  rescored: ['Scoring changed', 'warn'],
  unknown: ['Too little to tell', 'soft'],
  noise: ['Within noise', 'soft'],
  same: ['No change', 'soft'],
};

/** Rows past these are folded away, so that the rest of the page stays in reach. */
const MOVES_IN_VIEW = 6;
const DIFFERENCES_IN_VIEW = 5;

const folded = (title: string, content: Content): Content =>
  html`<details><summary class="soft small">${title}</summary>${content}</details>`;

function basis({ paired, scoring }: Move): Content {
  const unscored = paired ? paired.unscoredA + paired.unscoredB : 0;
  const facts = [
    paired ? `${formatCount(paired.shared)} paired` : 'means, not paired',
    paired && paired.onlyA > 0 && `${formatCount(paired.onlyA)} new`,
    paired && paired.onlyB > 0 && `${formatCount(paired.onlyB)} gone`,
    paired && unscored > 0 && `unscored ${formatCount(paired.unscoredB)} → ${formatCount(paired.unscoredA)}`,
    scoring.length > 0 && `differs in ${scoring.join(', ')}`,
  ];
  return html`<div class="soft small">${joined(facts, ' · ')}</div>`;
}

function flips({ paired, now }: Move): Content {
  const link = (kind: 'worse' | 'better'): Content =>
    !!paired?.[kind] &&
    html`<a class="whole" href="#transcripts" data-kind="${kind}" data-task="${now.task}" data-model="${now.model}">${formatCount(paired[kind])} ${kind}</a>`;
  return joined([link('worse'), link('better')], ', ');
}

function moveTable(moves: Move[], reach: number, run: Manifest): Content {
  const mean = (value: number | null): string => (isNumber(value) ? decimal(value) : 'none');
  return table<Move>(moves, [
    {
      title: 'Model and task',
      kind: 'name',
      cell: ({ now, before }) => [
        playerName(now),
        before.model !== now.model && soft(` (was ${shortName(before.model)})`),
        html`<div class="soft small">${placeIn(run)(now)}</div>`,
      ],
    },
    {
      title: 'Reward',
      kind: 'number',
      cell: (move) => [soft(`${mean(move.rewardBefore)} → `), mean(move.rewardNow)],
    },
    {
      title: 'Difference',
      kind: 'chart',
      cell: ({ difference: value, margin, verdict }) =>
        isNumber(value) &&
        differenceMeter(signed(value), { value, margin }, reach, VERDICT_WORDS[verdict][1]),
    },
    { title: 'Verdict', kind: 'verdict', cell: (move) => [tag(...VERDICT_WORDS[move.verdict]), basis(move)] },
    moves.some(({ paired }) => paired?.better || paired?.worse) && {
      title: 'Problems flipped',
      kind: 'text',
      cell: flips,
    },
  ]);
}

function differences({ settings, changed, unpaired }: Change, run: Manifest): Content {
  const explained = new Set(
    Object.keys(run.settings.models)
      .filter((model) => settings.some(({ path }) => path.startsWith(`models.${model}.`)))
      .map(modelBasis),
  );
  const items = [
    ...settings.map(
      ({ path, a, b }) =>
        html`<code>${shortName(path)}</code> ${soft(`${showSetting(b)} →`)} ${showSetting(a)}`,
    ),
    ...changed.filter((name) => !explained.has(name)).map((name) => `Changed: ${shortName(name)}`),
    ...unpaired.map((cell) => [
      cell.side === 'a' ? 'New: ' : 'No results now: ',
      playerName(cell),
      ` on ${placeIn(run)(cell)}`,
    ]),
  ];
  if (items.length === 0) return note('Settings, files, code and models are the same.');
  const list = (some: Content[]): Content => html`<ul>${some.map((item) => html`<li>${item}</li>`)}</ul>`;
  const rest = items.slice(DIFFERENCES_IN_VIEW, MAX_TABLE_ROWS);
  return html`<h3>What differs</h3>${list(items.slice(0, DIFFERENCES_IN_VIEW))}${rest.length > 0 && folded(plural(rest.length, 'more difference'), list(rest))}`;
}

export function sinceLastRun(change: Change, run: Manifest): Content {
  const { baseline, moves, pairedSql } = change;
  const reach = Math.max(
    0.05,
    ...moves
      .map(({ difference, margin }) => Math.abs(difference ?? 0) + Math.min(1, margin ?? 0))
      .filter(isNumber),
  );
  const moved = moves.filter(({ verdict }) => verdict !== 'same').length;
  const inView = Math.min(MOVES_IN_VIEW, moves.length > 2 ? moved : moves.length);
  const [first, rest] = [moves.slice(0, inView), moves.slice(inView, MAX_TABLE_ROWS)];
  const restTitle =
    moved > inView
      ? plural(moves.length - inView, 'more row')
      : `No change in ${plural(moves.length - inView, 'row')}`;
  const hasMeans = moves.some(({ paired }) => !paired);
  const meansSql = `select run, stage, task, model, reward, margin from metrics\nwhere run in (${quoteText(baseline.id)}, ${quoteText(run.id)}) order by stage, task, model, run`;
  const why = baseline.freed || run.freed ? 'gc has freed the rows' : 'the runs share too few problems';
  return html`<div class="figure">${[
    note([
      `Against run ${baseline.id} of ${moment(baseline.started)}${baseline.status === 'gates_failed' ? ', which failed a gate' : ''}. `,
      moved > 0 &&
        'A change is “real” if its 95% interval still excludes zero when widened for the number of comparisons. ',
      hasMeans && `Means are compared where ${why}, which shows only larger changes.`,
    ]),
    first.length > 0 && moveTable(first, reach, run),
    rest.length > 0 &&
      folded(restTitle, [
        moveTable(rest, reach, run),
        moves.length > MAX_TABLE_ROWS && cutShort(MAX_TABLE_ROWS),
      ]),
    differences(change, run),
    pairedSql && moves.some(({ paired }) => paired) && sqlBlock(pairedSql, 'all'),
    hasMeans && sqlBlock(meansSql),
  ]}</div>`;
}
