import type { Columns } from './columns.ts';
import type { RowKind } from './rows.ts';
import { ownFailures, type Replies, type Tally } from './tally.ts';

/** An immutable Parquet file in the store, named by its content. */
export interface Shard {
  file: string;
  rows: number;
  bytes: number;
}

/** A table that a task adds to the report. */
export interface ReportSection {
  title: string;
  note?: string;
  /** A query over the run's views. A `provider` column is not shown, but labels the `model`. */
  sql: string;
  /** The columns to draw as bars. */
  bars?: string[];
}

export interface StageRecord {
  name: string;
  use: string;
  from: string[];
  /** The stages that it looks at without passing their rows on, and the models that it may call. */
  consults?: string[];
  models?: string[];
  /** Its options that no card may show. */
  unpublished?: string[];
  kind: RowKind;
  columns: Columns;
  /** The shared view that lists this stage's rows. */
  view?: Exclude<RowKind, 'table'>;
  /** A problem can have several rows, one for each reply logged in the user's file. */
  repeats?: boolean;
  /** For a stage that stores no rows of its own: the query that makes them from its `input`. */
  query?: string;
  /** That `input` is the stage's own shards, with these columns, and not the stages that it reads from. */
  prepared?: Columns;
  sections?: ReportSection[];
  shards: Shard[];
  rejects: Shard[];
  tally: Tally;
  /** Units of work that this run did, and those that it found in the cache. */
  built: number;
  cached: number;
  /** Calls that this run made, and their cost in dollars. */
  calls: number;
  cost: number;
  /** Replies that an earlier run paid for. */
  reused: Replies;
  done: boolean;
}

export interface GateRecord {
  name: string;
  sql: string;
  passed: boolean;
  detail: string | null;
}

export interface ExportRecord {
  stage: string;
  path: string;
  rows: number;
  published: boolean;
  /** Why it was not published. */
  reason?: string;
}

/** `killed` is never stored: it is how a run reads that says `running` and whose process is gone. */
export type RunStatus = 'running' | 'killed' | 'incomplete' | 'gates_failed' | 'complete';

/** The record of one run. */
export interface Manifest {
  id: string;
  pipeline: string;
  status: RunStatus;
  /** Why the run is incomplete. */
  reason: string | null;
  started: string;
  seconds: number;
  limit: number | null;
  versions: Record<string, string>;
  /** With defaults filled in. `${NAME}` stays as written, since it may hold a secret. */
  settings: {
    seed: number | string;
    budget?: number;
    maxFailureRate?: number;
    models: Record<string, Record<string, unknown>>;
    stages: Record<string, Record<string, unknown>>;
    /** The keys of each stage that are no defaults. */
    written: Record<string, string[]>;
  };
  stages: StageRecord[];
  gates: GateRecord[];
  exports: ExportRecord[];
  notes: string[];
}

export interface RunTotals {
  calls: number;
  cost: number;
  reused: number;
  built: number;
  failed: number;
}

export function totalsOf({ stages }: Manifest): RunTotals {
  const sum = (value: (stage: StageRecord) => number): number =>
    stages.reduce((total, stage) => total + value(stage), 0);
  return {
    calls: sum((stage) => stage.calls),
    cost: sum((stage) => stage.cost),
    reused: sum((stage) => stage.reused.count),
    built: sum((stage) => stage.built),
    failed: sum((stage) => ownFailures(stage.tally)),
  };
}
