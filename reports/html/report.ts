import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { writeAtomically } from '../../schemas/atomic-file.ts';
import type { Manifest } from '../../schemas/manifest.ts';
import type { Workspace } from '../query.ts';
import { summarize } from '../summary.ts';
import { type Change, changeOf } from './change.ts';
import { part, queryFailure, type Subject } from './figure.ts';
import { type Content, html, Markup, render } from './markup.ts';
import { addedSections } from './parts/added.ts';
import { usage } from './parts/cost.ts';
import { byLength, errorTypes, noSignal } from './parts/diagnosis.ts';
import { sinceLastRun } from './parts/moves.ts';
import { failures, gates, heading } from './parts/overview.ts';
import { pipeline } from './parts/pipeline.ts';
import { byDifficulty, criteria, overall, passAtK } from './parts/rewards.ts';
import { trends } from './parts/trends.ts';
import { transcripts } from './transcripts/browser.ts';
import { note, shortName } from './words.ts';

/** The file stays under 10 MB. Transcripts get what the rest leaves of this, and no more than they need. */
const MAX_BYTES = 9_000_000;
const MAX_TRANSCRIPT_BYTES = 7_000_000;

const SHEETS = ['page.css', 'charts.css', 'transcripts.css', 'narrow.css'];

type Part = [id: string, title: string, content: Content];

const asset = (name: string): string => readFileSync(new URL(`./browser/${name}`, import.meta.url), 'utf8');
const allowed = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** A run that never ended has no means yet, and one that was freed has no files to open. */
async function readable(workspace: Workspace, run: Manifest): Promise<Manifest> {
  if (run.freed)
    return { ...run, stages: run.stages.map((stage) => ({ ...stage, shards: [], rejects: [] })) };
  return run.results.length > 0 ? run : { ...run, results: await summarize(workspace, run) };
}

/** Queries share the database's views, so they take turns. */
async function inTurn(
  subject: Subject,
  figures: ((subject: Subject) => Promise<Content>)[],
): Promise<Content> {
  const drawn: Content[] = [];
  for (const figure of subject.run.freed ? [] : figures) drawn.push(await figure(subject));
  return drawn;
}

async function rewards(subject: Subject): Promise<Content> {
  const { results, stages } = subject.run;
  if (results.length > 0) return [overall(subject), await inTurn(subject, [byDifficulty, passAtK, criteria])];
  return note(
    stages.some(({ view }) => view === 'results')
      ? 'This run scored no rollouts.'
      : 'This pipeline has no score stage.',
  );
}

export async function writeReport(workspace: Workspace, given: Manifest, path: string): Promise<void> {
  const run = await readable(workspace, given);
  const subject = { workspace, run };
  let [change, changeFailure]: [Change?, Markup?] = [];
  try {
    change = await changeOf(subject);
  } catch (error) {
    changeFailure = queryFailure(error);
  }
  const parts: Part[] = [
    ['gates', 'Gates', gates(run)],
    ['change', 'Since the last run', change ? sinceLastRun(change, run) : changeFailure],
    ['failures', 'Failures', failures(run)],
    ['pipeline', 'Pipeline', pipeline(run)],
    ['rewards', 'Rewards', await rewards(subject)],
    ['trends', 'Trends', await trends(subject)],
    ['sections', 'For this pipeline', await inTurn(subject, [addedSections])],
    [
      'diagnosis',
      'Diagnosis',
      run.results.length > 0 && (await inTurn(subject, [errorTypes, byLength, noSignal])),
    ],
    ['cost', 'Cost', await inTurn(subject, [usage])],
  ];
  const room = Math.min(MAX_TRANSCRIPT_BYTES, MAX_BYTES - Buffer.byteLength(render(parts)));
  parts.push([
    'transcripts',
    'Transcripts',
    !run.freed && (await transcripts(subject, change, room).catch(queryFailure)),
  ]);

  const shown = parts.filter(([, , content]) => render(content) !== '');
  const [style, script] = [SHEETS.map(asset).join(''), asset('filters.js')];
  const policy = `default-src 'none'; style-src ${allowed(style)}; script-src ${allowed(script)}; base-uri 'none'; form-action 'none'`;
  const page = html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${shortName(run.pipeline)}: rollmill report</title><style>${new Markup(style)}</style></head>
<body>${heading(run, change)}<nav>${shown.map(([id, title]) => html`<a href="#${id}">${title}</a>`)}</nav>
<main>${shown.map((one) => part(...one))}</main>
<footer class="soft small">Built by rollmill ${run.versions.rollmill}.</footer>
<script type="module">${new Markup(script)}</script></body></html>
`;
  writeAtomically(path, page.text);
}
