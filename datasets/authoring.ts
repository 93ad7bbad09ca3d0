// What a task, stage or pipeline file gets from `import ... from 'rollmill'`. Workers load it, so it stays light.
export { z } from 'zod';
export type { Environment } from '../schemas/environment.ts';
export type { ChatRequest } from '../schemas/model.ts';
export { filePath, unpublished } from '../schemas/options.ts';
export { definePipeline, type PipelineInput } from '../schemas/pipeline.ts';
export type { Random } from '../schemas/random.ts';
export type { Message, Problem, Reply, Result, Rollout, Step } from '../schemas/rows.ts';
export type { Played, RoleModel, Score, StepScore } from '../schemas/score.ts';
export { drop, Unscorable } from '../schemas/set-aside.ts';
export { defineTask, type Task } from '../schemas/task.ts';
export {
  type Profile,
  type Trace,
  type TraceStep,
  traceDepth,
  traceProse,
  workedSolution,
} from '../schemas/trace.ts';
export { defineStage, type StageRow, type UserStage } from '../schemas/user-stage.ts';
export { type AnswerCheck, type AnswerRules, checkAnswer } from './answers/check.ts';
export { readJson, readTag } from './answers/strict.ts';
export { checkTrace, STEP_COLUMNS, type StepJudge, withSteps } from './gym/credit.ts';
export { byMoves } from './gym/interactive.ts';
export type { Moves } from './gym/moves.ts';
export { askJudge } from './judges/ask.ts';
export { PAIRWISE, rankByJudge } from './judges/pairwise.ts';
export { gradeByRubric } from './judges/rubric.ts';
export { VR_CLI, vrCli } from './likelihood/vr-cli.ts';
