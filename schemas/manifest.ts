import type { Columns } from './columns.ts';
import type { ReportSection } from './report.ts';
import type { RowKind } from './rows.ts';
import { ownFailures, type Replies, type Tally } from './tally.ts';

/** An immutable Parquet file in the store, named by its content. */
export interface Shard {
  file: string;
  rows: number;
  bytes: number;
}

export type { ReportSection };

/** The two parts of every stage's `basis`. */
export const OWN_CODE = "rollmill's own code";
export const ATTEMPT = 'the attempt (--fresh)';

export const modelBasis = (model: string): string => `the model "${model}"`;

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
  /** A hash of each thing that shapes its rows and that its settings do not show, by a name such as `the file a.csv`. */
  basis: Record<string, string>;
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

/** How one model did on one task. Means leave out rollouts that have no score. */
export interface ResultSummary {
  stage: string;
  task: string;
  model: string;
  provider: string;
  rollouts: number;
  scored: number;
  truncated: number;
  reward: number | null;
  /** Half the width of the reward's 95% interval, clustered by `group_id`. */
  margin: number | null;
  accuracy: number | null;
}

export interface GateRecord {
  name: string;
  /** A ready-made gate has none. */
  sql?: string;
  passed: boolean;
  /** Why it failed, or what a ready-made gate found. */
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
  /** The day that `seed: date` stands for. */
  date: string;
  /** The unfinished run that this one goes on with, when the first of them started, and what they all spent. */
  resumes: { run: string; since: string; spent: number } | null;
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
  /** The weights that each model's server named, where it named any. */
  revisions: Record<string, string>;
  /** The pipeline's own sections of the report. */
  sections: ReportSection[];
  stages: StageRecord[];
  /** Kept here, so that trends read no rows and outlast them. */
  results: ResultSummary[];
  /** `gc` has removed its rows. */
  freed?: boolean;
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

/** It built all that was asked of it, whatever its gates then said. */
export const isFinished = ({ status }: Manifest): boolean =>
  status === 'complete' || status === 'gates_failed';

/** A limited, incomplete or empty run is never a baseline. */
export const isWhole = (run: Manifest): boolean =>
  isFinished(run) &&
  run.limit === null &&
  (run.results.length > 0 || !run.stages.some(({ view }) => view === 'results'));

/** The files behind some stages or units of work. */
export const shardsOf = (holders: readonly { shards: Shard[]; rejects?: Shard[] }[]): Shard[] =>
  holders.flatMap(({ shards, rejects = [] }) => [...shards, ...rejects]);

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
