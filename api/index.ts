export * from '../datasets/authoring.ts';
export type { StageProgress } from '../pipelines/progress.ts';
export { Halt, UsageError } from '../schemas/errors.ts';
export type { Manifest } from '../schemas/manifest.ts';
export type { Value } from '../store/values.ts';
export { type AuditFinding, type AuditOptions, audit } from './audit.ts';
export { type Collected, type Damage, type GcOptions, gc, type Verified, verify } from './care.ts';
export { type Comparison, type DiffOptions, diff, type Flip, type PairedResult } from './diff.ts';
export { type DryRun, dryRun, type PlannedStage } from './dry-run.ts';
export {
  type Observation,
  openEnvironment,
  type ResetOptions,
  type Stepped,
  type TaskEnvironment,
} from './environment.ts';
export { type GeneratedProblem, type GenerateOptions, generate, generateBatches } from './generate.ts';
export { type QueryOptions, query, queryArrow, viewsSql } from './query.ts';
export { type Replayed, type ReplayOptions, replay, replayFile } from './replay.ts';
export { type ReportOptions, report } from './report.ts';
export type { ScoredRow } from './row-scorer.ts';
export { type RunOptions, type RunResult, run } from './run.ts';
export { type ListedRun, listRuns, tag, untag } from './runs.ts';
export { type ScoreOptions, score, scoreFile } from './score.ts';
export { type RewardServer, type ServeOptions, serve } from './serve/serve.ts';
export { describeTask, listTasks, type TaskDescription } from './tasks.ts';
