export type { StageProgress } from '../pipelines/progress.ts';
export { type RunOptions, type RunResult, runPipeline as run } from '../pipelines/run.ts';
