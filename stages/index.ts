import type { StageName } from '../schemas/pipeline.ts';
import type { PlanStage } from './stage.ts';

/** Each kind of stage is a module that exports `plan`, and loads only when a pipeline uses it. */
const MODULES: Record<StageName | 'user', string> = {
  generate: 'generate',
  load: 'load/load',
  rollout: 'rollout/rollout',
  score: 'score/score',
  select: 'select/select',
  turns: 'turns',
  sql: 'sql',
  export: 'export/export',
  user: 'user',
};

export type StageKind = keyof typeof MODULES;

export const stageModuleUrl = (kind: StageKind): string =>
  new URL(`./${MODULES[kind]}.js`, import.meta.url).href;

export async function stagePlanner(kind: StageKind): Promise<PlanStage<unknown>> {
  return ((await import(stageModuleUrl(kind))) as { plan: PlanStage<unknown> }).plan;
}
