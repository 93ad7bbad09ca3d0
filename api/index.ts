export * from '../datasets/authoring.ts';
export type { StageProgress } from '../pipelines/progress.ts';
export { Halt, UsageError } from '../schemas/errors.ts';
export type { Manifest } from '../schemas/manifest.ts';
export type { Value } from '../store/values.ts';
export { type AuditFinding, type AuditOptions, audit } from './audit.ts';
export {
  type Observation,
  openEnvironment,
  type ResetOptions,
  type Stepped,
  type TaskEnvironment,
} from './environment.ts';
export { type GeneratedProblem, type GenerateOptions, generate, generateBatches } from './generate.ts';
export { listRuns, type QueryOptions, query, queryArrow, report } from './query.ts';
export { type Replayed, type ReplayOptions, replay, replayFile } from './replay.ts';
export type { ScoredRow } from './row-scorer.ts';
export { type RunOptions, type RunResult, run } from './run.ts';
export { type ScoreOptions, score, scoreFile } from './score.ts';
export { type RewardServer, type ServeOptions, serve } from './serve/serve.ts';
export { describeTask, listTasks, type TaskDescription } from './tasks.ts';
