import { type Comparison, LEAST_GROUPS, type PairedResult } from '../api/diff.ts';
import { formatCount, preview, showSetting } from '../api/messages.ts';
import { table } from './output.ts';

interface Block {
  lines?: string[];
  header?: string[];
  rows?: string[][];
}

const fixed = (value: number | null): string => value?.toFixed(3).replace(/^-(?=0\.000$)/, '') ?? '-';
const signed = (value: number | null): string => `${(value ?? 0) >= 0.0005 ? '+' : ''}${fixed(value)}`;
const both = (a: string, b: string): string => preview(a === b ? a : `${a} / ${b}`);

function verdict({ low, high, shared, groups }: PairedResult): string {
  if (low === null || high === null || groups < LEAST_GROUPS)
    return shared === 0 ? 'nothing shared' : 'too few to tell';
  return low > 0 ? 'A is better' : high < 0 ? 'A is worse' : 'no clear change';
}

function blocks({ a, b, results, flipped, unpaired, settings, changed }: Comparison): Block[] {
  const side = ({ run, model }: Comparison['a']): string =>
    `run ${run}${model === null ? '' : `, model ${preview(model)}`}`;
  const hasStages = new Set(results.map((result) => result.a.stage)).size > 1;
  const keys = [...(hasStages ? ['stage' as const] : []), 'task' as const, 'model' as const];
  const names = (result: PairedResult): string[] => keys.map((key) => both(result.a[key], result.b[key]));
  const scoring = [...new Set(results.flatMap((result) => result.scoring))];
  const flips = results.reduce((sum, { better, worse }) => sum + better + worse, 0);
  return [
    { lines: [`A is ${side(a)}. B is ${side(b)}.`] },
    { lines: scoring.map((name) => `Warning: the two were not scored alike. They differ in ${name}.`) },
    {
      header: [...keys, 'problems', 'A', 'B', 'A - B', '95% interval', 'verdict'],
      rows: results.map((result) => [
        ...names(result),
        formatCount(result.shared),
        fixed(result.rewardA),
        fixed(result.rewardB),
        signed(result.difference),
        result.low === null ? '-' : `${signed(result.low)} to ${signed(result.high)}`,
        verdict(result),
      ]),
    },
    {
      header: [
        ...keys,
        'only A passes',
        'only B passes',
        'only in A',
        'only in B',
        'unscored A',
        'unscored B',
      ],
      rows: results.map((result) => [
        ...names(result),
        ...[result.better, result.worse, result.onlyA, result.onlyB, result.unscoredA, result.unscoredB].map(
          formatCount,
        ),
      ]),
    },
    {
      lines: unpaired.map(
        ({ side, model, task }) => `Only ${side.toUpperCase()} has ${preview(model)} on ${preview(task)}.`,
      ),
    },
    {
      lines:
        flipped.length > 0
          ? [`Flipped problems (${formatCount(flipped.length)} of ${formatCount(flips)}):`]
          : [],
      header: ['problem', 'model', 'A', 'B', 'prompt'],
      rows: flipped.map((flip) => [
        flip.problem_id,
        preview(flip.model),
        fixed(flip.rewardA),
        fixed(flip.rewardB),
        preview(flip.prompt, 70),
      ]),
    },
    {
      lines: [settings.length > 0 ? 'Settings that differ:' : 'No setting differs.'],
      header: ['setting', 'A', 'B'],
      rows: settings.map((change) => [preview(change.path), showSetting(change.a), showSetting(change.b)]),
    },
    { lines: changed.length > 0 ? [`What differs underneath: ${changed.join('; ')}.`] : [] },
  ];
}

function render(
  comparison: Comparison,
  line: (text: string) => string,
  grid: typeof table,
  gap: string,
): string {
  const parts = blocks(comparison).map(({ lines = [], header = [], rows = [] }) =>
    [...lines.map(line), ...(rows.length > 0 ? [grid(header, rows)] : [])].join(gap),
  );
  return parts.filter(Boolean).join('\n\n');
}

/** An entity is never markup, and the joiner keeps GitHub from reading a mention, an issue or an address. */
const inMarkdown = (text: string): string =>
  text
    .replace(/[\\`*_[\]<>|&~$!]/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replace(/@|#(?=\d+(?![\d;]))|:(?=\/\/)|www(?=\.)/g, '$&&#8288;');

function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows.map((row) => row.map(inMarkdown))].map(line).join('\n');
}

export const DIFF_FORMATS = {
  text: (comparison: Comparison): string => render(comparison, (text) => text, table, '\n'),
  markdown: (comparison: Comparison): string => render(comparison, inMarkdown, markdownTable, '\n\n'),
};
