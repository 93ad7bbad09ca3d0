import { rowsIn } from '../schemas/tally.ts';
import type { StageRun } from './stage-run.ts';

export interface StageProgress {
  name: string;
  /** Rows dealt with so far. */
  rows: number;
  /** Unknown until the filters before it have finished. */
  total: number | null;
  failed: number;
  cost: number;
  /** Replies reused, which took no time and so say nothing about the rate. */
  reused: number;
  done: boolean;
}

function expectedIn(run: StageRun): number | null {
  if (!run.isPlanned) return null;
  const { stage, record } = run;
  if (record.done) return rowsIn(record.tally);
  if (stage.mode === 'source') return stage.expected;
  const counts = run.inputs.map(expectedOut);
  if (counts.includes(null)) return null;
  return (
    counts.reduce<number>((sum, count) => sum + (count ?? 0), 0) *
    (stage.mode === 'each' ? (stage.fanOut ?? 1) : 1)
  );
}

function expectedOut(run: StageRun): number | null {
  const { stage, record } = run;
  if (record.done) return run.output.inOrder().reduce((sum, shard) => sum + shard.rows, 0);
  return stage.mode === 'source' || (stage.mode === 'each' && stage.fanOut) ? expectedIn(run) : null;
}

export function progressOf(run: StageRun): StageProgress {
  const { record, underWay } = run;
  const isMaking = run.isPlanned && run.stage.mode === 'source' && !record.done;
  return {
    name: record.name,
    rows: (isMaking ? record.tally.kept : rowsIn(record.tally)) + underWay.rows,
    total: expectedIn(run),
    failed: record.tally.failed + underWay.failed,
    cost: record.cost,
    reused: record.reused.count,
    done: record.done,
  };
}
