import type { DryRun, PlannedStage } from '../api/dry-run.ts';
import { formatCount, formatDollars, plural, preview } from '../api/messages.ts';
import { table } from './output.ts';

const MAX_PROMPT_CHARACTERS = 4000;

const count = (value: number | null): string => (value === null ? '-' : formatCount(value));

function stageLines({ name, cached, builds, reasons, reused }: PlannedStage, width: number): string[] {
  const kept = [
    cached > 0 && `${plural(cached, 'shard')} cached`,
    reused > 0 && `${plural(reused, 'reply', 'replies')} reused`,
  ].filter(Boolean);
  const state = builds ? `will be built${kept.length > 0 ? ` (${kept.join(', ')})` : ''}` : 'cached';
  const head = `${name.padEnd(width)}  ${state}`;
  return reasons.length === 1
    ? [`${head}: ${reasons[0]}`]
    : [head, ...reasons.map((reason) => `${' '.repeat(width)}    ${reason}`)];
}

function spending({ stages, calls, cost, budget, resumes }: DryRun): string[] {
  if (calls === 0) return ['Expect no calls, and no cost.'];
  const all = stages.flatMap((stage) => stage.calls.map((expected) => ({ stage: stage.name, ...expected })));
  const rows = all.map((row) => [
    row.stage,
    preview(row.model),
    ...[row.calls, row.inputTokens, row.outputTokens].map(count),
    row.cost === null ? '-' : formatDollars(row.cost),
    [
      row.isFirstTurns ? 'first turns only' : !row.isExact && 'the calls depend on replies',
      { history: 'output as in earlier replies', cap: 'output at its cap', none: 'no "maxTokens" to go by' }[
        row.outputFrom ?? 'none'
      ],
      row.cost === null && row.outputTokens !== null && row.inputTokens !== null && 'no "price"',
    ]
      .filter(Boolean)
      .join('; '),
  ]);
  const about = all.every((row) => row.isExact) ? '' : 'about ';
  const left = budget === null ? null : Math.max(0, budget - (resumes?.spent ?? 0));
  const shortfall = left !== null && cost !== null && cost > left ? ', which may not be enough' : '';
  return [
    table(['stage', 'model', 'calls', 'tokens in', 'tokens out', 'cost', 'basis'], rows),
    '',
    `Expect ${about}${plural(calls, 'call')}, ${cost === null ? 'at an unknown cost' : `for about ${formatDollars(cost)}`}.`,
    ...(all.some((row) => row.isFirstTurns)
      ? ['That is one turn of each episode, and the run may cost many times more. Try it with --limit first.']
      : []),
    ...(left === null ? [] : [`The budget has ${formatDollars(left)} left${shortfall}.`]),
  ];
}

function promptLines({ task, stage, messages }: DryRun['prompts'][number]): string[] {
  const clipped = (text: string): string =>
    text.length > MAX_PROMPT_CHARACTERS ? `${text.slice(0, MAX_PROMPT_CHARACTERS).toWellFormed()} […]` : text;
  return [
    `A prompt of "${task}", from "${stage}":`,
    ...messages.map(({ role, content }) => `  [${role}]\n${clipped(content).replace(/^(?=.)/gm, '  ')}`),
  ];
}

export function dryRunSummary(plan: DryRun): string {
  const { pipeline, resumes, stages, prompts, notes } = plan;
  const width = Math.max(...stages.map(({ name }) => name.length));
  const blocks = [
    [
      `Dry run of "${pipeline}". Nothing was called or stored.${resumes ? ` It would go on with run ${resumes.run}.` : ''}`,
    ],
    ...prompts.map(promptLines),
    stages.flatMap((stage) => stageLines(stage, width)),
    notes.map((note) => `Note: ${note}`),
    spending(plan),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}
