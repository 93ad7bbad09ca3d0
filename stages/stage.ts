import type { Answer, Model } from '../models/model.ts';
import type { Columns } from '../schemas/columns.ts';
import type { Manifest, Shard, StageRecord } from '../schemas/manifest.ts';
import type { ModelSettings } from '../schemas/model.ts';
import type { RowKind } from '../schemas/rows.ts';
import type { Task } from '../schemas/task.ts';
import type { UserStage } from '../schemas/user-stage.ts';
import type { Built } from '../store/cache.ts';
import type { Database } from '../store/database.ts';
import type { ExportFolder } from '../store/export-folder.ts';
import type { ShardSet, Shards } from '../store/shards.ts';
import type { Survey } from './export/survey.ts';
import type { Code, Workers } from './jobs/workers.ts';
import type { TaskSetup } from './task-setup.ts';

/** A shard holds this many problems unless its task says otherwise. */
export const SHARD_SIZE = 2048;

/** What a stage's rows look like. It is known before any row is made. */
export interface Shape {
  kind: RowKind;
  columns: Columns;
  /** The task behind each `origin` that the rows can name. */
  origins: Record<string, TaskSetup>;
  /** A problem can have several rows, one for each reply logged in the user's file. */
  repeats?: boolean;
  /** Columns that belong to these scores, and that new replies or scores do not keep. */
  scoreColumns?: string[];
  /** The JSON Schemas that the replies were asked to follow, if all of them were. */
  replySchemas?: unknown[];
  /** No problem has more than one reply. */
  isOneEach?: boolean;
}

export interface Input extends Shape {
  name: string;
}

/** What the runner lends to one stage, from planning to its last shard. */
export interface StageContext {
  name: string;
  inputs: Input[];
  /** Stages whose rows it looks at, and does not pass on. */
  consulted: Input[];
  /** One problem's rows may lie in several input shards, because they took several paths to get here. */
  isScattered: boolean;
  /** Relative paths start here. */
  folder: string;
  seed: number | string;
  limit: number | undefined;
  /** Rises with each `--fresh`. */
  attempt: number;
  hasBudget: boolean;
  shards: Shards;
  workers: Workers;
  /** Aborted once no new call or problem should start. */
  stopped: AbortSignal;
  models: Record<string, ModelSettings>;
  /** Gives nothing for an `optional` model that is not to be had. */
  model(name: string): Promise<Model | undefined>;
  task(reference: string): Promise<Code<Task>>;
  userStage(path: string): Promise<Code<UserStage>>;
  /** A database that can open no file, for checking users' SQL. */
  sealedDatabase(): Promise<Database>;
  /** Finds what `key` built before, or builds it. The stage's own code is already part of the key. */
  cached<Detail>(key: unknown, build: (unit: Unit) => Promise<Built<Detail>>): Promise<Built<Detail>>;
  /** Records a thing outside the settings that shapes the rows, so that a later run can say what changed. */
  restsOn(name: string, content: unknown): void;
  /** Counts a call towards the stage's cost, or its reuse. */
  count(answer: Answer, model: string): void;
  /** Something that the user should read when the run ends. */
  note(message: string): void;
}

/** One piece of work while it is being built. */
export interface Unit {
  /** Moves the progress display on. */
  advance(rows: number, failed?: number): void;
}

/** A part of one input shard. */
export interface Slice extends Unit {
  input: ShardSet & { shards: [Shard] };
  part: number;
  parts: number;
  /** Lets the next slice start while this one is still waiting for its last rows. */
  release(): void;
}

/** Makes problems, in order. */
export interface SourceStage {
  mode: 'source';
  shape: Shape;
  expected: number;
  produce(): AsyncIterable<Built>;
}

/** Turns each input shard into output shards, as soon as that shard exists. */
export interface ShardStage {
  mode: 'each';
  shape: Shape;
  /** All that shapes the rows, besides the input and the stage's own code. */
  key: unknown;
  /** The most rows that one input row gives, if no row is dropped. */
  fanOut?: number;
  /** For a stage that calls models: the rows that a slice gives. Slices pace themselves through `release`, and none starts after a stop. */
  pacedRows?: number;
  /** For a stage whose calls go in batches: the rows to have open at once, so as to fill them. */
  batchRows?: number;
  build(slice: Slice): Promise<Built>;
  /** A cheap last step over what `build` made, for settings that are left out of `key`. */
  refine?(built: Built): { key: unknown; build(): Promise<Built> } | undefined;
}

/** Needs all of its input at once. */
export interface WholeStage {
  mode: 'all';
  shape: Shape;
  key: unknown;
  build(inputs: ShardSet[], consulted: ShardSet[]): Promise<Built>;
}

/** Writes a folder for the user, which the runner publishes only after the gates pass. */
export interface ExportStage {
  mode: 'export';
  shape: Shape;
  key: unknown;
  target: ExportFolder;
  /** Work that SQL cannot do. Its shards then stand in for the input. */
  prepare?: ShardStage;
  /** Its rows, as a query over `input`. */
  query: string;
  /** With `writes`, it also puts the data files in the target's staging folder. */
  survey(inputs: ShardSet[], writes: boolean): Promise<Survey>;
  /** Completes the staging folder. */
  write(inputs: ShardSet[], run: Manifest, survey: Survey): Promise<void>;
  /** Sends the published rows on to a trainer. */
  feed?(inputs: ShardSet[], notify: (message: string) => void): Promise<void>;
}

export type Stage = (SourceStage | ShardStage | WholeStage | ExportStage) &
  Pick<StageRecord, 'view' | 'sections'>;

/** Checks a stage's settings against its inputs. It must find every mistake that it can, and pays for nothing. */
export type PlanStage<Settings> = (settings: Settings, context: StageContext) => Promise<Stage>;
