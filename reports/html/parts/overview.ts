import { isFinished, type Manifest, type RunStatus, totalsOf } from '../../../schemas/manifest.ts';
import { FAILED_EARLIER, ownFailures, rowsIn } from '../../../schemas/tally.ts';
import { formatCount, formatDollars, formatDuration, plural } from '../../../schemas/text.ts';
import type { Change, Move, Verdict } from '../change.ts';
import { sqlBlock } from '../figure.ts';
import { type Content, html, joined, type Markup } from '../markup.ts';
import { decimal, moment, note, percent, playerName, shortName, soft, type Tone, tag } from '../words.ts';
import { VERDICT_WORDS } from './moves.ts';

const STATUS_WORDS: Record<RunStatus, [text: string, tone: Tone]> = {
  complete: ['complete', 'good'],
  gates_failed: ['gates failed', 'bad'],
  incomplete: ['incomplete', 'bad'],
  killed: ['killed', 'bad'],
  running: ['still running', 'warn'],
};

const MAX_REASONS = 5;

const card = (title: string, target: string, tone: Tone, value: string, lines: Content[]): Markup =>
  html`<a class="card" href="#${target}"><span class="soft small">${title}</span><b class="${tone !== 'soft' && tone}">${value}</b>${lines.map((line) => line && html`<span class="small">${line}</span>`)}</a>`;

function gatesCard(run: Manifest): Markup {
  const failed = run.gates.filter(({ passed }) => !passed);
  if (failed.length > 0)
    return card('Gates', 'gates', 'bad', `${failed.length} of ${run.gates.length} failed`, [
      shortName(failed[0]?.name ?? ''),
    ]);
  if (run.gates.length > 0)
    return card(
      'Gates',
      'gates',
      'good',
      run.gates.length > 1 ? `All ${run.gates.length} passed` : 'Passed',
      [run.gates.length === 1 && shortName(run.gates[0]?.name ?? '')],
    );
  return isFinished(run)
    ? card('Gates', 'pipeline', 'soft', 'None', ['The pipeline sets none'])
    : card('Gates', 'pipeline', 'warn', 'Not run', ['They wait for a finished run']);
}

const movement = ({ now, rewardBefore, rewardNow }: Move): Content => [
  playerName(now),
  ` on ${shortName(now.task)} `,
  html`<span class="whole">${decimal(rewardBefore ?? 0)} → ${decimal(rewardNow ?? 0)}</span>`,
];

function changeCard(change: Change | undefined, run: Manifest): Markup {
  const title = 'Since the last run';
  if (!change) return card(title, 'pipeline', 'soft', 'No baseline', ['No earlier run finished in full']);
  const [worst] = change.moves;
  if (!worst) return card(title, 'change', 'soft', 'No rewards', ['The runs score nothing in common']);
  const counted = (verdict: Verdict): string | false => {
    const count = change.moves.filter((move) => move.verdict === verdict).length;
    return count > 0 && plural(count, VERDICT_WORDS[verdict][0].toLowerCase());
  };
  const [text, tone] = VERDICT_WORDS[worst.verdict];
  const [first, ...others] = (['drop', 'gain', 'maybeDrop', 'maybeGain'] as const).flatMap(
    (one) => counted(one) || [],
  );
  const { calls, reused } = totalsOf(run);
  return card(title, 'change', tone, first ?? text, [
    worst.verdict !== 'same' &&
      worst.difference !== null && [!first && change.moves.length > 1 && 'Largest: ', movement(worst)],
    others.length > 0 && `Also ${others.join(', ')}`,
    calls === 0 && reused > 0 && 'Every reply was reused, so nothing new was measured',
  ]);
}

const spentBy = (run: Manifest): number => totalsOf(run).cost + (run.resumes?.spent ?? 0);

function costCard(run: Manifest, change: Change | undefined): Markup {
  const { calls, reused } = totalsOf(run);
  const { budget } = run.settings;
  const [spent, earlier] = [spentBy(run), change ? spentBy(change.baseline) : 0];
  return card('Cost', 'pipeline', budget && spent > 0.9 * budget ? 'warn' : 'soft', formatDollars(spent), [
    !!budget && `${percent(spent / budget)} of the ${formatDollars(budget)} budget`,
    change && spent + earlier > 0 && `Last run: ${formatDollars(earlier)}`,
    !!run.resumes?.spent && `${formatDollars(run.resumes.spent)} of it by earlier tries`,
    `${plural(calls, 'call')}, ${formatCount(reused)} reused`,
  ]);
}

function failuresCard(run: Manifest, change: Change | undefined): Markup {
  const { failed } = totalsOf(run);
  const [worst] = run.stages.toSorted((a, b) => ownFailures(b.tally) - ownFailures(a.tally));
  const truncated = run.results.reduce((sum, result) => sum + result.truncated, 0);
  return card(
    'Failures',
    failed > 0 ? 'failures' : 'pipeline',
    failed > 0 ? 'bad' : 'soft',
    failed > 0 ? plural(failed, 'row') : 'None',
    [
      worst &&
        failed > 0 &&
        `${percent(ownFailures(worst.tally) / rowsIn(worst.tally))} of the stage “${shortName(worst.name)}”`,
      change && `Last run: ${formatCount(totalsOf(change.baseline).failed)}`,
      truncated > 0 && `${plural(truncated, 'reply', 'replies')} hit the token limit`,
    ],
  );
}

function notices(run: Manifest): Content {
  const notice = (tone: Tone, text: Content): Content => text && html`<p class="notice ${tone}">${text}</p>`;
  const partial = 'The figures below cover only what was built.';
  return [
    notice('bad', run.reason && `${run.reason} ${partial}`),
    notice(
      'bad',
      run.status === 'killed' &&
        `The run was killed before it ended. ${partial} The same command resumes it.`,
    ),
    notice('warn', run.status === 'running' && `The run is still going. ${partial}`),
    notice(
      'warn',
      run.limit !== null && `This is a trial, limited to ${plural(run.limit, 'problem')} a source.`,
    ),
    notice('warn', run.freed && 'gc has freed the rows of this run. Only its counts and means are left.'),
  ];
}

export function heading(run: Manifest, change: Change | undefined): Markup {
  const facts = [
    moment(run.started),
    `took ${formatDuration(run.seconds)}`,
    `run ${run.id}`,
    run.resumes && `resumes ${run.resumes.run}`,
    [run.settings, ...Object.values(run.settings.stages)].some(({ seed }) => seed === run.date) &&
      `seeded by ${run.date}`,
  ];
  return html`<header><h1>${shortName(run.pipeline)} ${tag(...STATUS_WORDS[run.status])}</h1>${note(joined(facts, ' · '))}${notices(run)}<div class="cards">${gatesCard(run)}${changeCard(change, run)}${costCard(run, change)}${failuresCard(run, change)}</div>${run.notes.map((text) => html`<p class="soft small">${text}</p>`)}</header>`;
}

export function gates(run: Manifest): Content {
  const items = run.gates
    .toSorted((a, b) => Number(a.passed) - Number(b.passed))
    .map(
      ({ name, passed, detail, sql }) =>
        html`<li>${passed ? tag('passed', 'good') : tag('failed', 'bad')}<div><b>${name}</b>${detail && html`<div class="detail soft">${detail}</div>`}${sql && sqlBlock(sql, run.id)}</div></li>`,
    );
  return items.length > 0 && html`<ul class="figure checks">${items}</ul>`;
}

export function failures({ stages }: Manifest): Content {
  const reasons = stages
    .flatMap(({ name, tally }) => tally.reasons.map((reason) => ({ ...reason, name })))
    .filter(({ fate, reason }) => fate === 'failed' && reason !== FAILED_EARLIER)
    .sort((a, b) => b.count - a.count);
  const items = reasons
    .slice(0, MAX_REASONS)
    .map(
      ({ name, count, reason }) =>
        html`<li>${tag(formatCount(count), 'bad')}<div>${soft('in')} <b>${shortName(name)}</b>: ${reason}</div></li>`,
    );
  const more = reasons.length > MAX_REASONS && 'The pipeline below lists the other reasons. ';
  return (
    items.length > 0 &&
    html`<div class="figure"><ul class="checks">${items}</ul>${note([more, 'A failed row has no reward, and is in no mean.'])}</div>`
  );
}
