import type { z } from 'zod';
import type { Environment } from './environment.ts';
import type { ReportSection } from './manifest.ts';
import type { ChatRequest } from './model.ts';
import type { Random } from './random.ts';
import type { Message, Reply, Step } from './rows.ts';

type Fields = z.core.$ZodShape;
type None = Record<never, never>;
type Values<F extends Fields> = { [Name in keyof F]: z.output<F[Name]> };
type Given<F extends Fields> = z.input<z.ZodObject<F>>;
type Made<F extends Fields> = Given<F> | Given<F>[];

/** What a scorer is given. For an episode, the reply is the model's last, and `steps` has every turn. */
export interface Played extends Reply {
  steps: Step[];
}

export interface Score {
  /** One unweighted number for each key of the task's `weights`. */
  criteria: Record<string, number>;
  correct?: boolean;
  /** The answer that was read from the reply. */
  extracted?: string | null;
  /** How the reply was wrong, such as `no_answer`. */
  errorType?: string | null;
  /** For an episode: a score for each of its steps. */
  steps?: StepScore[];
}

/** Its criteria are some of the task's, and are weighed like them. */
export interface StepScore extends Omit<Score, 'steps'> {
  /** Anything else worth keeping, as JSON values. */
  info?: unknown;
}

/** A model lent to a task. A failed call gives the row a null reward, even if the task catches it. */
export interface RoleModel {
  chat(request: string | ChatRequest): Promise<Reply>;
}

export interface ScoreContext<Options, Role extends string = string> {
  options: Options;
  models: Record<Role, RoleModel>;
}

export type Policy<Data, Options> = (
  data: Data,
  random: Random,
  options: Options,
) => string | Promise<string>;

export interface Cheat<Data, Options> {
  reply: Policy<Data, Options>;
  /** The most mean reward that it may earn. */
  atMost: number;
}

/** The letters stand for the data's fields, the three kinds of option, the file's columns and a recording's. */
export interface Task<
  D extends Fields = Fields,
  P extends Fields = Fields,
  W extends Fields = Fields,
  S extends Fields = Fields,
  C extends Fields = Fields,
  Role extends string = string,
  State = unknown,
  Action = unknown,
  R extends Fields = Fields,
> {
  name: string;
  summary: string;
  /** Options by what they shape, so that changing one rebuilds no more than it must. */
  options?: { problem?: P; prompt?: W; score?: S };
  /** One problem, with its hidden truth. Its fields are also the columns that `load` reads. */
  data: z.ZodObject<D>;
  /** Makes one problem, or a group that must stay together. Difficulty runs from 1 to 7. */
  generate?(
    random: Random,
    difficulty: number,
    options: Values<P>,
    candidate: number,
  ): Made<D> | Promise<Made<D>>;
  /** For files whose columns are not the fields of `data`. */
  source?: {
    columns: C;
    read(row: Values<C>, options: Values<P>): Given<D>;
    /** For `format: source`: the field of `data` that each column is written from. */
    writes?: Record<keyof C, string>;
  };
  /** Problems for `audit` and `tasks`, in place of generated ones. */
  examples?: Given<D>[];
  prompt(data: Values<D>, options: Values<P & W>): string | Message[];
  /** For a task that takes several turns. `prompt` then stands before what each turn shows. */
  environment?: Environment<Values<D>, Values<P & W>, State, Action>;
  /** The gold answer as text, for the `answer` column. */
  answer?(data: Values<D>): string;
  /** What `load` compares to find duplicates and conflicts. By default: the prompt, and `answer` or else the data. */
  fingerprint?(data: Values<D>): { question: string; answer: string };
  /** Scores one reply. */
  score?(
    data: Values<D>,
    reply: Played,
    context: ScoreContext<Values<P & W & S>, Role>,
  ): Score | Promise<Score>;
  /** Scores all replies to a problem together, in place of `score`. */
  scoreGroup?(
    data: Values<D>,
    replies: Played[],
    context: ScoreContext<Values<P & W & S>, Role>,
  ): Score[] | Promise<Score[]>;
  /** The reward is the sum of weight times criterion. */
  weights: Record<string, number>;
  /** Weights that options set, in place of those in `weights`. A `score` stage's own weights win over both. */
  weightsFor?(options: Values<P & W & S>): Record<string, number>;
  /** The models that scoring needs, which a stage binds by name. */
  roles?: readonly Role[];
  /** Scripted players. `audit` needs `expert` and `random`. */
  policies?: Record<string, Policy<Values<D>, Values<P & W>>>;
  cheats?: Record<string, Cheat<Values<D>, Values<P & W>>>;
  /** The least mean reward that the expert must earn. By default, the sum of the positive weights. */
  expertAtLeast?: number;
  /** For `rollmill replay`: plays recorded actions through the task's engine. */
  replay?: { recording: z.ZodObject<R>; play(recording: Values<R>): object | Promise<object> };
  report?: ReportSection[];
  /** Problems in a shard. Lower it for problems that are slow to make or large. */
  shardSize?: number;
  /** Runs once in each worker before its first row, outside any deadline: start engines here. */
  open?(): void | Promise<void>;
  close?(): void | Promise<void>;
}

/**
 * Declares a task. Make it the default export of a file, and name that file as a stage's `task`.
 *
 *     export default defineTask({
 *       name: 'reverse',
 *       summary: 'Spell a word backwards.',
 *       data: z.object({ word: z.string() }),
 *       prompt: ({ word }) => `Spell "${word}" backwards.`,
 *       score: ({ word }, { text }) => ({ criteria: { exact: Number(text === [...word].reverse().join('')) } }),
 *       weights: { exact: 1 },
 *     });
 */
export function defineTask<
  D extends Fields,
  P extends Fields = None,
  W extends Fields = None,
  S extends Fields = None,
  C extends Fields = None,
  const Role extends string = never,
  State = unknown,
  Action = unknown,
  R extends Fields = None,
>(task: Task<D, P, W, S, C, Role, State, Action, R>): Task<D, P, W, S, C, Role, State, Action, R> {
  return task;
}

/** The columns that a task reads from a file. */
export const sourceColumns = (task: Task): Fields => task.source?.columns ?? task.data.shape;

export const policyNames = (task: Task): string[] => Object.keys((task.environment ?? task).policies ?? {});
