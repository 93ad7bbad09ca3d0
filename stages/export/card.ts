import { basename, isAbsolute } from 'node:path';
import { stringify } from 'yaml';
import type { Manifest, StageRecord } from '../../schemas/manifest.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { rowsIn } from '../../schemas/tally.ts';
import { formatCount, preview } from '../../schemas/text.ts';
import type { DatasetEntry } from './dataset-info.ts';
import { Histogram, PERCENTILES } from './distribution.ts';
import { FORMATS } from './formats/index.ts';
import { recipeOf, stepsOf } from './lineage.ts';
import type { Survey } from './survey.ts';

export interface CardFacts {
  run: Manifest;
  stage: string;
  settings: SettingsOf<'export'>;
  survey: Survey;
  /** The size of each split's files. */
  bytes: Record<string, number>;
  /** For files that do not carry all their types. */
  features: object[] | undefined;
  /** What `dataset_info.json` lists. */
  entries: DatasetEntry[];
}

type Cell = string | number;

const PLAYER_KINDS: Record<string, string> = {
  scripted: 'a scripted player, not a model',
  column: 'replies read from a file',
};

const SIZE_BOUNDS = ['1K', '10K', '100K', '1M', '10M', '100M', '1B', '10B'];

/** Names and reasons come from users and servers, and must stay text in Markdown. */
const plain = (text: string): string => preview(text, 200).replace(/[\\`*_[\]<>|&#!$~]/g, '\\$&');

const figure = (value: number): string =>
  value.toLocaleString('en-US', { maximumFractionDigits: Math.abs(value) < 100 ? Histogram.DIGITS : 1 });

/** Nothing, if there are no rows. */
function table(header: string[], rows: Cell[][]): string {
  if (rows.length === 0) return '';
  const line = (cells: Cell[]): string =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? formatCount(cell) : plain(cell))).join(' | ')} |`;
  return [line(header), `|${' --- |'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

const section = (title: string, ...blocks: string[]): string[] =>
  blocks.some(Boolean) ? [`## ${title}`, ...blocks] : [];

function codeBlock(yaml: string): string {
  const longest = (yaml.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}yaml\n${yaml}${fence}`;
}

/** It tells Python's `datasets` and the Hub which files make up each split, and what they hold. */
function frontMatter({ run, stage, settings, survey, features, bytes }: CardFacts): string {
  const step = Math.max(0, String(survey.rows).length - 3);
  const matter = {
    pretty_name: preview(`${run.pipeline}: ${stage}`),
    tags: ['rollmill'],
    task_categories: ['text-generation'],
    size_categories: [step === 0 ? 'n<1K' : `${SIZE_BOUNDS[step - 1]}<n<${SIZE_BOUNDS[step]}`],
    configs: [
      {
        config_name: 'default',
        data_files: survey.splits.map(({ name }) => ({
          split: name,
          path: `data/${name}-*.${settings.file}`,
        })),
      },
    ],
    dataset_info: {
      features,
      splits: survey.splits.map(({ name, rows }) => ({ name, num_bytes: bytes[name], num_examples: rows })),
    },
  };
  // Python reads YAML 1.1, in which a column named "no" would be false.
  return `---\n${stringify(matter, { version: '1.1', lineWidth: 0 })}---`;
}

function describeModel(
  { settings }: Manifest,
  name: string,
  provider = settings.models[name]?.provider,
): string {
  const model = String(settings.models[name]?.model ?? name);
  return PLAYER_KINDS[String(provider)] ?? `${isAbsolute(model) ? basename(model) : model} (${provider})`;
}

/** Models that took part without writing the exported replies. */
function helpers(run: Manifest, steps: StageRecord[]): Cell[][] {
  return steps.flatMap(({ name: stage, use }) => {
    // To `turns`, "partners" is a switch.
    if (use === 'turns') return [];
    const { partners = [], models = {} } = run.settings.stages[stage] as {
      partners?: string | string[];
      models?: Record<string, string>;
    };
    const parts = [
      ...[...new Set([partners].flat())].map((name) => ['partner', name] as const),
      ...Object.entries(models),
    ];
    return parts.map(([part, name]) => [name, describeModel(run, name), `${part} in ${stage}`]);
  });
}

function measurements({ distributions, shares }: Survey): string[] {
  const ranks = PERCENTILES.map((rank) => ({ 0: 'Least', 50: 'Median', 100: 'Most' })[rank] ?? `${rank}%`);
  return [
    table(
      ['Measure', 'Count', 'Mean', ...ranks],
      distributions.map(({ name, count, mean, percentiles }) => [
        name,
        count,
        ...[mean, ...percentiles].map(figure),
      ]),
    ),
    table(
      ['What', 'Count', 'Of', 'Share'],
      shares.map(({ name, count, of }) => [name, count, of, `${((100 * count) / of).toFixed(1)}%`]),
    ),
  ];
}

function stepTables(run: Manifest, steps: StageRecord[]): string[] {
  const counts = steps.map(({ name, use, tally }) => {
    const task = String(run.settings.stages[name]?.task ?? '');
    return [name, basename(use), basename(task), rowsIn(tally), tally.kept, tally.dropped, tally.failed];
  });
  // The reasons for failures quote servers, and stay in the store.
  const reasons = steps.flatMap(({ name, tally }) =>
    tally.reasons.filter(({ fate }) => fate === 'dropped').map(({ reason, count }) => [name, reason, count]),
  );
  return [
    table(['Stage', 'Does', 'Task', 'Rows in', 'Kept', 'Dropped', 'Failed'], counts),
    table(['Stage', 'Dropped because', 'Rows'], reasons),
  ];
}

function llamaFactoryUse({ entries, survey }: CardFacts): string[] {
  if (entries.length === 0) return [];
  const lines = survey.splits.map(({ name }) => {
    const names = entries.filter(({ split }) => split === name).map((entry) => entry.name);
    return `- ${plain(name)}: \`${names.join(',')}\``;
  });
  return ['Give this folder as `dataset_dir`, and a split as `dataset` or `eval_dataset`:', lines.join('\n')];
}

/** The README of an export. */
export function datasetCard(facts: CardFacts): string {
  const { run, stage, settings, survey } = facts;
  const steps = stepsOf(run, stage);
  const players = survey.players.map(({ model, provider, rows }) => [
    model,
    describeModel(run, model, provider),
    rows,
  ]);
  const blocks = [
    frontMatter(facts),
    `# ${plain(run.pipeline)}: ${plain(stage)}`,
    `Made by rollmill ${run.versions.rollmill} in run ${run.id}, with seed ${plain(String(run.settings.seed))}. The format is \`${settings.format}\`. ${FORMATS[settings.format].summary}`,
    table(
      ['Split', 'Rows'],
      survey.splits.map(({ name, rows }) => [name, rows]),
    ),
    ...section('Who wrote the replies', table(['Name', 'What it is', 'Replies'], players)),
    ...section('Who else took part', table(['Name', 'What it is', 'As'], helpers(run, steps))),
    ...section('What it holds', ...measurements(survey)),
    ...section('Steps', ...stepTables(run, steps)),
    ...section('In LLaMA-Factory', ...llamaFactoryUse(facts)),
    '## To rebuild it',
    `Save this as \`pipeline.yaml\` beside any files that it names, set any \`BASE_URL\` variables and fill in anything withheld, and run \`rollmill run pipeline.yaml\` with rollmill ${run.versions.rollmill}. A model that samples may reply otherwise, unless the store of the first run is at hand.`,
    codeBlock(recipeOf(run, stage)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
