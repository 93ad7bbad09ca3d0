import { writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { atSetting, settingError } from '../../schemas/errors.ts';
import type { Manifest } from '../../schemas/manifest.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import { ExportFolder } from '../../store/export-folder.ts';
import type { ShardSet } from '../../store/shards.ts';
import { emptyRelation } from '../../store/sql.ts';
import { describeQuery, uniformShape } from '../shape.ts';
import type { PlanStage, StageContext } from '../stage.ts';
import { encodeTokens } from './atropos/encode.ts';
import { feedTrainer } from './atropos/feed.ts';
import { batchesOf, over } from './batches.ts';
import { datasetCard } from './card.ts';
import { checkOptions, checkScorable, checkSplits } from './check.ts';
import { datasetEntries, datasetInfo } from './dataset-info.ts';
import { unfoldEpisodes } from './episodes.ts';
import { featuresOf } from './features.ts';
import { FILE_KINDS, splitBytes } from './files.ts';
import { FORMATS } from './formats/index.ts';
import { passOver } from './pass.ts';
import { type Preparation, preparingStage } from './prepare.ts';
import { queriesOf } from './queries.ts';
import { type Survey, Surveyor } from './survey.ts';

type Settings = SettingsOf<'export'>;

async function openTarget(to: string, { folder, shards }: StageContext): Promise<ExportFolder> {
  const target = new ExportFolder(resolve(folder, to));
  const { root } = shards.store;
  if (!relative(target.path, root).startsWith('..') || !relative(root, target.path).startsWith('..'))
    throw settingError(
      ['to'],
      'An export and the store cannot lie inside each other. Choose another folder.',
    );
  await atSetting(['to'], () => target.check());
  return target;
}

export const plan: PlanStage<Settings> = async (settings, context) => {
  const { shards, name: stage } = context;
  const format = FORMATS[settings.format];
  const { unit } = format;
  checkOptions(settings);
  let shape = uniformShape(context, format.needs);
  if (unit.reads === 'prompts') checkScorable(settings.format, shape);
  const target = await openTarget(settings.to, context);

  const steps: Preparation[] = [];
  function prepareBy(step: Preparation): void {
    steps.push(step);
    shape = { ...shape, columns: step.columns };
  }
  if (unit.reads === 'replies' && shape.columns.episode) prepareBy(unfoldEpisodes(format, shape, shards));
  if (format.options?.includes('tokenizer')) prepareBy(await encodeTokens(format, settings, shape, context));

  const isShuffled = settings.shuffle ?? unit.options.includes('shuffle');
  const shuffleSeed = isShuffled ? JSON.stringify(context.seed) : undefined;
  const queries = await atSetting(['format'], () => queriesOf(format, settings, shape, shuffleSeed));
  const blank = over(emptyRelation(shape.columns), queries.all);
  const columns = await describeQuery(context, () => blank);
  const kind = FILE_KINDS[settings.file];
  const cells = (query: string): string => kind.cells?.(query, columns) ?? query;

  // A run has one input, so the batches are worked out once.
  let batching: Promise<string[]> | undefined;
  function batches(inputs: ShardSet[]): Promise<string[]> {
    batching ??= batchesOf(shards, inputs, {
      columns: shape.columns,
      isGrouped: unit.isGrouped,
      shuffleSeed,
    });
    return batching;
  }

  function features(): Promise<object[]> {
    return shards.database.session(async (session) => {
      const result = await session.stream(cells(blank));
      return featuresOf(
        result.columnNames().map((name, index) => ({ name, type: result.columnType(index) })),
      );
    });
  }

  let isStaged = false;
  async function pass(inputs: ShardSet[], writes: boolean): Promise<Survey> {
    const output = {
      folder: target.staging,
      extension: settings.file,
      kind,
      cells,
      stopped: context.stopped,
    };
    if (unit.reads && shape.columns.split)
      await atSetting(['stages', stage], () => checkSplits(inputs, shards));
    if (writes) target.begin();
    isStaged = writes;
    const surveyor = new Surveyor(format, settings, shape);
    return passOver(shards, await batches(inputs), queries, surveyor, writes ? output : undefined);
  }

  async function write(inputs: ShardSet[], run: Manifest, survey: Survey): Promise<void> {
    if (!isStaged) await pass(inputs, true);
    // In a CSV file lists are text, which LLaMA-Factory would misread.
    const layout = settings.file === 'csv' ? undefined : format.datasetInfo?.(shape);
    const entries = layout ? datasetEntries(stage, survey, settings.file) : [];
    if (layout) await writeFile(join(target.staging, 'dataset_info.json'), datasetInfo(entries, layout));
    const declared = settings.file === 'parquet' ? undefined : await features();
    const bytes = splitBytes(target.staging, survey, settings.file);
    const card = datasetCard({ run, stage, settings, survey, bytes, features: declared, entries });
    await writeFile(join(target.staging, 'README.md'), card);
  }

  return {
    mode: 'export',
    shape: { kind: 'table', columns, origins: {} },
    key: [queries.ofSplit(''), settings.format, settings.file, settings.reasoning],
    target,
    prepare: preparingStage(steps),
    query: queries.all,
    survey: pass,
    write,
    feed:
      settings.feed === undefined
        ? undefined
        : async (inputs, notify) => feedTrainer(settings, queries, await batches(inputs), context, notify),
  };
};
