import type { Manifest, StageRecord } from '../../schemas/manifest.ts';
import { rowsIn, type Tally } from '../../schemas/tally.ts';
import { formatCount, preview } from '../../schemas/text.ts';

export interface CardFacts {
  run: Manifest;
  stage: string;
  format: string;
  summary: string;
  file: string;
  splits: Map<string, number>;
  players: { model: string; provider: string; rows: number }[];
  tally: Tally;
}

const PLAYER_KINDS: Record<string, string> = {
  scripted: 'a scripted player, not a model',
  column: 'replies read from a file',
};

/** Names and reasons come from users and servers, and must stay text in Markdown. */
const plain = (text: string): string => preview(text, 200).replace(/[\\`*_[\]<>|&#!]/g, '\\$&');

function table(header: string[], rows: (string | number)[][]): string {
  const line = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? formatCount(cell) : plain(cell))).join(' | ')} |`;
  return [line(header), `|${' --- |'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** A stage and all that feeds it, in the order that they ran. */
function lineage(stages: readonly StageRecord[], last: string): StageRecord[] {
  const names = new Set([last]);
  for (const stage of stages.toReversed())
    if (names.has(stage.name)) for (const name of stage.from) names.add(name);
  return stages.filter((stage) => names.has(stage.name));
}

/** The README of an export. Its front matter tells Python's `datasets` which files make up each split. */
export function datasetCard({
  run,
  stage,
  format,
  summary,
  file,
  splits,
  players,
  tally,
}: CardFacts): string {
  const steps = lineage(run.stages, stage).map((step) => (step.name === stage ? { ...step, tally } : step));
  const reasons = steps.flatMap((step) =>
    step.tally.reasons
      .filter(({ fate }) => fate === 'dropped')
      .map(({ reason, count }) => [step.name, reason, count]),
  );
  const described = players.map(({ model, provider, rows }) => [
    model,
    PLAYER_KINDS[provider] ?? `${run.settings.models[model]?.model} (${provider})`,
    rows,
  ]);
  const sections = [
    [
      '---',
      'tags: [rollmill]',
      'configs:',
      '- config_name: default',
      '  data_files:',
      ...[...splits.keys()].map((split) => `  - { split: "${split}", path: "data/${split}-*.${file}" }`),
      '---',
    ].join('\n'),
    `# ${plain(run.pipeline)}: ${plain(stage)}`,
    `Made by rollmill ${run.versions.rollmill} in run ${run.id}, with seed ${plain(String(run.settings.seed))}. The format is \`${format}\`. ${summary}`,
    table(['Split', 'Rows'], [...splits]),
    described.length > 0 && `## Who wrote the replies\n\n${table(['Name', 'What it is', 'Rows'], described)}`,
    '## Steps',
    table(
      ['Stage', 'Does', 'Task', 'Rows in', 'Kept', 'Dropped', 'Failed'],
      steps.map(({ name, use, tally: counts }) => {
        const task = String(run.settings.stages[name]?.task ?? '');
        return [name, use, task, rowsIn(counts), counts.kept, counts.dropped, counts.failed];
      }),
    ),
    reasons.length > 0 && table(['Stage', 'Dropped because', 'Rows'], reasons),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
