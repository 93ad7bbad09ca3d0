export type { RunOptions } from '../pipelines/options.ts';
export type { StageProgress } from '../pipelines/progress.ts';
export { type RunResult, runPipeline as run } from '../pipelines/run.ts';
