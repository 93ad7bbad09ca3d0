export { type DryRun, dryRun, type PlannedStage } from '../pipelines/dry-run/dry-run.ts';
