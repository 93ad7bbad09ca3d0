// What a task, stage or pipeline file gets from `import ... from 'rollmill'`. Workers load it, so it stays light.
export { z } from 'zod';
export type { Environment } from '../schemas/environment.ts';
export type { ChatRequest } from '../schemas/model.ts';
export { filePath } from '../schemas/options.ts';
export { definePipeline, type PipelineInput } from '../schemas/pipeline.ts';
export type { Random } from '../schemas/random.ts';
export type { Message, Problem, Reply, Result, Rollout, Step } from '../schemas/rows.ts';
export {
  defineTask,
  type Played,
  type RoleModel,
  type Score,
  type StepScore,
  type Task,
} from '../schemas/task.ts';
export { defineStage, drop, type StageRow, type UserStage } from '../schemas/user-stage.ts';
export { type AnswerCheck, type AnswerRules, checkAnswer } from './answers/check.ts';
