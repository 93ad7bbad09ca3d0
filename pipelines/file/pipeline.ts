import type { z } from 'zod';
import { atSetting, describeFault, SettingError, settingError, UsageError } from '../../schemas/errors.ts';
import { contentHash, isPlainObject } from '../../schemas/hash.ts';
import type { Manifest } from '../../schemas/manifest.ts';
import type { ModelSettings } from '../../schemas/model.ts';
import { unknownName } from '../../schemas/names.ts';
import {
  GATE_SCHEMAS,
  type Gate,
  type PipelineInput,
  pipelineSchema,
  STAGE_SCHEMAS,
  type StageName,
  userStageSchema,
} from '../../schemas/pipeline.ts';
import type { Benchmark } from '../../schemas/select.ts';
import { parseSettings } from '../../schemas/validate.ts';
import type { StageKind } from '../../stages/index.ts';
import type { AttemptedStage } from '../../store/attempts.ts';
import { isCodePath } from '../code/load-code.ts';
import { readModel } from './model-settings.ts';
import { withOverrides } from './overrides.ts';
import { readSource, type Source } from './source.ts';

export interface DeclaredStage {
  name: string;
  kind: StageKind;
  settings: { use: string; from?: string[]; maxFailureRate?: number; decontaminate?: Benchmark[] };
  /** Stages whose rows it looks at, and does not pass on. */
  consults: string[];
}

/** A pipeline whose settings are valid, each taken alone. */
export interface Pipeline
  extends Omit<z.output<typeof pipelineSchema>, 'name' | 'models' | 'stages' | 'gates'> {
  gates: Gate[];
  name: string;
  folder: string;
  models: Record<string, ModelSettings>;
  /** Each comes after those that it reads from. */
  stages: DeclaredStage[];
  shown: Manifest['settings'];
  /** Runs `work`, and gives any mistake that it finds in a setting its file and line. */
  locating<T>(work: () => Promise<T>): Promise<T>;
}

function readStage(name: string, written: { use: string }): Omit<DeclaredStage, 'consults'> {
  const { use } = written;
  if (isCodePath(use)) return { name, kind: 'user', settings: parseSettings(userStageSchema, written) };
  if (!Object.hasOwn(STAGE_SCHEMAS, use)) {
    throw settingError(
      ['use'],
      `${unknownName('kind of stage', use, Object.keys(STAGE_SCHEMAS))} Or give a file, such as ./my-stage.ts.`,
    );
  }
  const schema: z.ZodType<DeclaredStage['settings']> = STAGE_SCHEMAS[use as StageName];
  return { name, kind: use as StageName, settings: parseSettings(schema, written) };
}

function inBuildOrder(stages: DeclaredStage[]): DeclaredStage[] {
  const ordered = new Set<DeclaredStage>();
  function visit(stage: DeclaredStage, trail: string[]): void {
    if (ordered.has(stage)) return;
    const { from = [] } = stage.settings;
    for (const name of [...from, ...stage.consults]) {
      const path = ['stages', stage.name, from.includes(name) ? 'from' : 'decontaminate'];
      const input = stages.find((other) => other.name === name);
      if (!input)
        throw settingError(
          path,
          unknownName(
            'stage',
            name,
            stages.filter((other) => other !== stage).map((other) => other.name),
          ),
        );
      if (input.kind === 'export')
        throw settingError(path, `"${name}" is an export. Read from the stage that it reads from.`);
      const loop = [...trail, stage.name];
      if (loop.includes(name)) {
        throw settingError(
          path,
          `These stages read from each other: ${[...loop.slice(loop.indexOf(name)), name].join(', ')}. Break the loop.`,
        );
      }
      visit(input, loop);
    }
    ordered.add(stage);
  }
  for (const stage of stages) {
    // SQL would not tell them apart.
    const twin = stages.find(
      (other) => other !== stage && other.name.toLowerCase() === stage.name.toLowerCase(),
    );
    if (twin)
      throw settingError(
        ['stages', twin.name],
        `It differs from "${stage.name}" only in letter case. Rename one.`,
      );
    visit(stage, []);
  }
  return [...ordered];
}

async function resolvePipeline(source: Source, locating: Pipeline['locating']): Promise<Pipeline> {
  if (!isPlainObject(source.content))
    throw settingError([], 'A pipeline is a map with "stages". "rollmill init" writes one.');
  const top = parseSettings(pipelineSchema, source.content);
  const models: Pipeline['models'] = {};
  const shown: Pipeline['shown'] = {
    seed: top.seed,
    budget: top.budget,
    maxFailureRate: source.content.maxFailureRate as number | undefined,
    models: {},
    stages: {},
    written: {},
  };
  for (const [name, written] of Object.entries(top.models)) {
    const model = await atSetting(['models', name], () => readModel(written));
    [models[name], shown.models[name]] = [model.settings, model.shown];
  }
  const stages: DeclaredStage[] = [];
  for (const [name, written] of Object.entries(top.stages)) {
    const stage = await atSetting(['stages', name], () => readStage(name, written));
    const benchmarks = (stage.settings.decontaminate ?? []).map(({ from }) => from);
    stages.push({ ...stage, consults: benchmarks.filter((other) => Object.hasOwn(top.stages, other)) });
    shown.stages[name] = { ...stage.settings, ...written };
    shown.written[name] = Object.keys(written);
  }
  const gates: Gate[] = [];
  for (const [index, written] of top.gates.entries()) {
    const schema: z.ZodType<Gate> = GATE_SCHEMAS['use' in written ? 'readyMade' : 'sql'];
    gates.push(await atSetting(['gates', index], () => parseSettings(schema, written)));
  }
  return {
    ...top,
    gates,
    name: top.name ?? source.name,
    folder: source.folder,
    models,
    stages: inBuildOrder(stages),
    shown,
    locating,
  };
}

/** Each stage with a hash of its settings, in which its inputs are left out and its models stand for their names. */
export function signedStages({ stages, shown }: Pipeline): AttemptedStage[] {
  return stages.map(({ name, settings }) => {
    const { from: _, model = [], ...rest } = settings as DeclaredStage['settings'] & { model?: string[] };
    return {
      stage: name,
      signature: contentHash(JSON.stringify([rest, model.map((player) => shown.models[player])])),
    };
  });
}

export async function readPipeline(
  pipeline: string | PipelineInput,
  overrides: Record<string, unknown> = {},
): Promise<Pipeline> {
  const source = withOverrides(await readSource(pipeline), overrides);
  async function locating<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      const lines = error.faults
        .slice(0, 10)
        .map((fault) => [source.locate(fault.path), describeFault(fault)].filter(Boolean).join(': '));
      throw new UsageError(lines.join('\n'));
    }
  }
  return locating(() => resolvePipeline(source, locating));
}
