import { TASK_NAMES } from '../../datasets/index.ts';
import { loadTask } from '../../pipelines/code/load-code.ts';
import type { DeclaredStage, Pipeline } from '../../pipelines/file/pipeline.ts';
import { atSetting, UsageError } from '../../schemas/errors.ts';
import { canonicalJson } from '../../schemas/hash.ts';
import { unknownName } from '../../schemas/names.ts';
import type { SettingsOf } from '../../schemas/pipeline.ts';
import type { Workers } from '../../stages/jobs/workers.ts';
import { TaskSetup } from '../../stages/task-setup.ts';
import type { LentModels } from '../lent-models.ts';
import { RowScorer } from '../row-scorer.ts';

/** One way to score a task. */
export interface Offer {
  task: string;
  /** The pipeline's stage that makes its problems, and the one whose settings score them. */
  origin?: string;
  stage?: string;
}

interface Entry extends Offer {
  /** Equal for entries that give the same rewards. */
  key: string;
  open(): Promise<RowScorer>;
}

type Scoring = DeclaredStage & { settings: SettingsOf<'score'> };

const isSource = ({ kind }: DeclaredStage): boolean => kind === 'generate' || kind === 'load';

/** The score stages that see the problems of `origin`. */
function scoringsOf(origin: string, { stages }: Pipeline): Scoring[] {
  const reached = new Set([origin]);
  for (const stage of stages)
    if (!isSource(stage) && stage.settings.from?.some((name) => reached.has(name))) reached.add(stage.name);
  return (stages as Scoring[]).filter(
    ({ name, kind, settings }) => kind === 'score' && reached.has(name) && settings.column === undefined,
  );
}

/** The tasks that a server scores. It is fixed at the start, and a request can only choose from it. */
export class Catalogue {
  private readonly entries: Entry[] = [];

  constructor(
    private readonly workers: Workers,
    private readonly lent: LentModels,
    private readonly timeout: number,
  ) {}

  get offers(): Offer[] {
    return this.entries.map(({ task, origin, stage }) => ({ task, origin, stage }));
  }

  /** Takes the pipeline's tasks, then those at `paths`, and then every other one of ours with its usual options. */
  async fill(paths: readonly string[], stage: string | undefined): Promise<void> {
    const pipeline = await this.lent.pipeline;
    const scorings = pipeline?.stages.filter(({ kind }) => kind === 'score').map(({ name }) => name) ?? [];
    if (stage !== undefined && !scorings.includes(stage))
      throw new UsageError(`--stage: ${unknownName('score stage', stage, scorings)}`);
    for (const source of pipeline?.stages.filter(isSource) ?? [])
      await pipeline?.locating(() => this.addSource(source, pipeline, stage));
    for (const path of paths) {
      const setup = await TaskSetup.of(await loadTask(path, '.'), {}, '.');
      await this.add({ task: setup.task.name }, path, async () => setup).open();
    }
    for (const task of TASK_NAMES.filter((name) => !this.entries.some((entry) => entry.task === name)))
      this.add({ task }, task, async () => TaskSetup.of(await loadTask(task, '.'), {}, '.'));
  }

  scorerFor(task: string, origin: string | undefined): Promise<RowScorer> {
    const all = this.entries.filter((entry) => entry.task === task);
    const scored = all.filter((entry) => entry.stage);
    const named = all.filter((entry) => origin !== undefined && entry.origin === origin);
    const [first, ...rest] = [named, scored, all].find((list) => list.length > 0) ?? [];
    if (!first) {
      const names = [...new Set(this.entries.map((entry) => entry.task))];
      throw new UsageError(
        `${unknownName('task', task, names)} For your own, start the server with --task or --pipeline.`,
      );
    }
    if (rest.some((entry) => entry.key !== first.key)) {
      const origins = all.map((entry) => entry.origin).join(', ');
      throw new UsageError(`The pipeline scores "${task}" in several ways. Give an "origin": ${origins}.`);
    }
    return first.open();
  }

  private async addSource(
    source: DeclaredStage,
    pipeline: Pipeline,
    wanted: string | undefined,
  ): Promise<void> {
    const { task, options } = source.settings as SettingsOf<'generate' | 'load'>;
    const { folder } = pipeline;
    const setup = await atSetting(['stages', source.name], async () =>
      TaskSetup.of(await loadTask(task, folder), options, folder),
    );
    if (setup.task.environment) return;
    const all = scoringsOf(source.name, pipeline);
    const scorings = all.some(({ name }) => name === wanted)
      ? all.filter(({ name }) => name === wanted)
      : all;
    const keyOf = (scoring?: Scoring): string =>
      canonicalJson([
        task,
        options,
        scoring?.settings.options,
        scoring?.settings.weights,
        scoring?.settings.models,
      ]);
    const [scoring] = scorings;
    if (scorings.some((other) => keyOf(other) !== keyOf(scoring))) {
      const names = scorings.map(({ name }) => name).join(', ');
      throw new UsageError(
        `The problems of "${source.name}" are scored in several ways. Choose one with --stage: ${names}.`,
      );
    }
    const offer = { task: setup.task.name, origin: source.name, stage: scoring?.name };
    const entry = this.add(
      offer,
      keyOf(scoring),
      () => setup.withScoreOptions(scoring?.settings.options ?? {}),
      scoring,
    );
    // Its mistakes should stop the start, and not the first training step.
    if (scoring) await atSetting(['stages', scoring.name], entry.open);
  }

  private add(offer: Offer, key: string, setupOf: () => Promise<TaskSetup>, scoring?: Scoring): Entry {
    const { timeout = this.timeout, weights, models } = scoring?.settings ?? {};
    let opened: Promise<RowScorer> | undefined;
    const open = (): Promise<RowScorer> => {
      opened ??= setupOf()
        .then((setup) =>
          RowScorer.open(setup, this.workers, this.lent, { reply: 'reply', timeout, weights, models }),
        )
        .catch((error: unknown) => {
          // A reference model may only have been down.
          opened = undefined;
          throw error;
        });
      return opened;
    };
    const entry = { ...offer, key, open };
    this.entries.push(entry);
    return entry;
  }
}
