import { writeAtomically } from '../../schemas/atomic-file.ts';
import { type Manifest, totalsOf } from '../../schemas/manifest.ts';
import { rowsIn } from '../../schemas/tally.ts';
import { formatCount, formatDollars, formatDuration } from '../../schemas/text.ts';
import { queryRun, type Workspace } from '../query.ts';
import { type Content, html, type Markup, table } from './markup.ts';
import { type Ask, countColumn, rewardSections } from './rewards.ts';
import { sampleSection } from './samples.ts';
import { STYLE } from './style.ts';
import { taskSections } from './task-sections.ts';

function heading(run: Manifest): Markup {
  const { calls, reused, cost, failed } = totalsOf(run);
  const fact = (title: string, value: Content): Markup => html`<div><dt>${title}</dt><dd>${value}</dd></div>`;
  const gates = run.gates.map(
    ({ name, passed, detail }) =>
      html`<p><b class="${passed ? 'good' : 'bad'}">Gate ${passed ? 'passed' : 'failed'}:</b> ${name}${detail && ` (${detail})`}</p>`,
  );
  return html`<h1>${run.pipeline}</h1>
    <p class="soft">Run ${run.id}, started ${run.started.slice(0, 16).replace('T', ' ')} UTC, took ${formatDuration(run.seconds)}${run.limit !== null && `, limited to ${run.limit} problems a source`}</p>
    <dl class="facts">
      ${fact('Status', html`<span class="${run.status === 'complete' ? 'good' : 'bad'}">${run.status.replace('_', ' ')}</span>`)}
      ${fact('Calls made', formatCount(calls))}${fact('Replies reused', formatCount(reused))}
      ${fact('Cost', formatDollars(cost))}${fact('Failed rows', formatCount(failed))}
    </dl>
    ${run.reason && html`<p class="bad">${run.reason}</p>`}${gates}${run.notes.map((note) => html`<p>${note}</p>`)}`;
}

function stageSection({ stages }: Manifest): Markup {
  return html`<h2>Stages</h2>${table(stages, [
    {
      title: 'Stage',
      cell: ({ name, use }) => html`<span class="name">${name} <span class="tag">${use}</span></span>`,
    },
    countColumn('Rows in', ({ tally }) => rowsIn(tally)),
    countColumn('Kept', ({ tally }) => tally.kept),
    countColumn('Dropped', ({ tally }) => tally.dropped),
    countColumn('Failed', ({ tally }) => tally.failed),
    {
      title: 'Reasons',
      cell: ({ tally }) =>
        tally.reasons.map(
          ({ fate, reason, count }) => html`<div>${formatCount(count)} ${fate}: ${reason}</div>`,
        ),
    },
  ])}`;
}

/** One HTML file with no script and nothing to fetch. */
export async function writeReport(workspace: Workspace, run: Manifest, path: string): Promise<void> {
  const ask: Ask = (sql) => queryRun(workspace, run, sql);
  const page = html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${run.pipeline}: rollmill report</title><style>${STYLE}</style></head>
<body>${heading(run)}${await rewardSections(ask, await taskSections(run, ask))}${stageSection(run)}${await sampleSection(run, ask)}</body></html>
`;
  writeAtomically(path, page.text);
}
