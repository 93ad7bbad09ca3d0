import { relative } from 'node:path';
import { formatCount, formatDollars, formatDuration, plural, preview, rowsIn } from '../api/messages.ts';
import type { RunResult } from '../api/run.ts';
import { table } from './output.ts';

const PLAYER_LABELS: Record<string, string> = { scripted: ' (scripted)', column: ' (from file)' };

export const nearPath = (path: string): string =>
  relative('.', path).startsWith('..') ? path : relative('.', path);

function stageTable({ stages }: RunResult): string {
  return table(
    ['stage', 'in', 'kept', 'dropped', 'failed', 'shards'],
    stages.map(({ name, tally, built, cached }) => [
      name,
      ...[rowsIn(tally), tally.kept, tally.dropped, tally.failed].map(formatCount),
      [built > 0 && `${formatCount(built)} built`, cached > 0 && `${formatCount(cached)} cached`]
        .filter(Boolean)
        .join(', '),
    ]),
  );
}

function reasons({ stages }: RunResult): string[] {
  return stages.flatMap(({ name, tally }) =>
    tally.reasons.flatMap(({ fate, reason, count, examples }) => [
      `${name}: ${formatCount(count)} ${fate}: ${reason}`,
      ...(fate === 'dropped' && reason !== 'duplicate' ? examples.map((example) => `    ${example}`) : []),
    ]),
  );
}

function resultTable({ results }: RunResult): string {
  const stages = new Set(results.map((result) => result.stage));
  const rows = results.map(
    ({ stage, task, model, provider, rollouts, scored, truncated, reward, accuracy }) => [
      stage,
      preview(task),
      `${preview(model)}${PLAYER_LABELS[provider] ?? ''}`,
      ...[rollouts, scored, truncated].map(formatCount),
      reward?.toFixed(3) ?? '-',
      accuracy === null ? '-' : `${(100 * accuracy).toFixed(1)}%`,
    ],
  );
  const shown = (cells: string[]): string[] => cells.slice(stages.size > 1 ? 0 : 1);
  return table(
    shown(['stage', 'task', 'model', 'rollouts', 'scored', 'truncated', 'reward', 'correct']),
    rows.map(shown),
  );
}

function spending({ calls, cost, reused, stages, started, seconds }: RunResult): string {
  const made = `Made ${plural(calls, 'call')} for ${formatDollars(cost)}`;
  if (reused === 0) return `${made}, and reused no replies.`;
  const old = stages.map((stage) => stage.reused).filter((replies) => replies.count > 0);
  const age = (time: number): string => formatDuration((Date.parse(started) - time) / 1000 + seconds);
  const [youngest, oldest] = [
    age(Math.max(...old.map((replies) => replies.newest))),
    age(Math.min(...old.map((replies) => replies.oldest))),
  ];
  return `${made}, and reused ${plural(reused, 'reply', 'replies')}, ${youngest === oldest ? oldest : `${youngest} to ${oldest}`} old.`;
}

function resumption({ resumes, cost }: RunResult): string[] {
  if (!resumes) return [];
  const spent = resumes.spent > 0 ? `, which makes ${formatDollars(resumes.spent + cost)} in all` : '';
  return [`It went on from run ${resumes.run}${spent}.`];
}

function outputs({ gates, exports, report }: RunResult): string[] {
  return [
    ...gates.map(
      ({ name, passed, detail }) =>
        `Gate ${passed ? 'passed' : 'FAILED'}: ${name}${detail ? ` (${detail})` : ''}`,
    ),
    ...exports.map(({ path, rows, published, reason = 'the run stopped' }) =>
      published
        ? `Export: ${nearPath(path)} (${plural(rows, 'row')})`
        : `Export ${nearPath(path)} was not published: ${reason}.`,
    ),
    ...(report ? [`Report: ${nearPath(report)}`] : []),
  ];
}

function nextSteps(run: RunResult, store: string | undefined): string[] {
  const rollmill =
    store === undefined
      ? 'rollmill'
      : `rollmill --store ${/^[\w./-]+$/.test(store) ? store : `'${store.replaceAll("'", "'\\''")}'`}`;
  const has = (view: string): boolean => run.stages.some((stage) => stage.view === view);
  const view = ['results', 'rollouts'].find(has);
  const queries = [
    run.failed > 0 && view && `select error, count(*) from ${view} where error is not null group by 1`,
    run.stages.some((stage) => stage.rejects.length > 0) && 'select * from rejects',
    has('results')
      ? 'select model, reward, answer, extracted, reply from results limit 10'
      : `select * from ${view ?? 'problems'} limit 10`,
  ];
  const commands = queries.flatMap((sql) => (sql ? `${rollmill} sql "${sql}"` : []));
  return [...commands, ...(has('results') && !run.report ? [`${rollmill} report`] : [])].map(
    (command) => `  ${command}`,
  );
}

/** What a run ends with: its counts, its results, the paths that it wrote and what to try next. */
export function runSummary(run: RunResult, store: string | undefined): string {
  const status =
    { complete: 'is complete', gates_failed: 'failed a gate' }[run.status as string] ?? 'is incomplete';
  const blocks = [
    [
      `Run ${run.id} of "${run.pipeline}" ${status}, after ${formatDuration(run.seconds)}.`,
      spending(run),
      ...resumption(run),
    ],
    [stageTable(run)],
    reasons(run),
    run.results.length > 0 ? [resultTable(run)] : [],
    run.notes.map((note) => `Note: ${note}`),
    outputs(run),
    ['Try next:', ...nextSteps(run, store)],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}
