import type { z } from 'zod';
import type { Environment } from './environment.ts';
import type { ReportSection } from './manifest.ts';
import type { Random } from './random.ts';
import type { Message } from './rows.ts';
import type { Played, RoleModel, Score, ScoreContext } from './score.ts';
import type { Dropped } from './set-aside.ts';
import type { Tool } from './tools.ts';
import type { Profile, Trace } from './trace.ts';

type Fields = z.core.$ZodShape;
type None = Record<never, never>;
type Values<F extends Fields> = { [Name in keyof F]: z.output<F[Name]> };
type Given<F extends Fields> = z.input<z.ZodObject<F>>;
type Made<F extends Fields> = Given<F> | Given<F>[] | Dropped;
type Awaitable<Value> = Value | Promise<Value>;

/** A value, or the function that works it out from the task's options. */
export type ByOptions<Value, Options> = Value | ((options: Options) => Value);

/** How a task reads a file whose columns are not the fields of its `data`. */
export interface Source<
  D extends Fields,
  P extends Fields,
  W extends Fields,
  S extends Fields,
  C extends Fields,
> {
  columns: C;
  /** For optional columns: a file must have all those of one of these lists. */
  layouts?: (keyof C & string)[][];
  /** The columns that options name. With it, `read` is given every column of the row, as text. */
  named?(options: Values<P & W> & Partial<Values<S>>): string[];
  read(row: Values<C>, options: Values<P>): Given<D> | Dropped;
  /** For `format: source`: the field of `data` that each column is written from. */
  writes?: Partial<Record<keyof C, string>>;
}

/** Rows with one `question` are duplicates, and conflict if their `answer` differs. Those with one `group` share a split. */
export interface Fingerprint {
  question: string;
  answer: string;
  group?: string;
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

/** What takes the place of a task's own parts under the option `interactive`. `byMoves` makes one. */
export interface Interactive<Data, Options> {
  /** Prompt options that only this mode has. */
  options?: Fields;
  prompt(data: Data, options: Options): string | Message[];
  environment: Environment<Data, Options, unknown, unknown>;
  score(
    data: Data,
    reply: Played,
    context: ScoreContext<Options, never>,
  ): Awaitable<Score | number | boolean>;
  weights: Record<string, number>;
  adds?: Fields;
  report?: ReportSection[];
  expertAtLeast?: number;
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
  /** The models that it asks for. `author` serves `generate`, the rest serve `score`, and `reference` scores texts. */
  roles?: ByOptions<readonly Role[], Values<P & W & S>>;

  /** One problem, with its hidden truth. Its fields are also the columns that `load` reads. */
  data: z.ZodObject<D>;
  /** The kinds of problem that `generate` can be asked for. */
  kinds?: ByOptions<readonly string[], Values<P>>;
  /** Makes one problem, or a group that must stay together. Difficulty runs from 1 to 7, and `kind` is empty without `kinds`. */
  generate?(
    random: Random,
    difficulty: number,
    options: Values<P>,
    context: { candidate: number; kind: string; models: Record<Role, RoleModel> },
  ): Awaitable<Made<D>>;
  source?: Source<D, P, W, S, C>;
  /** What `load` compares. By default: the prompt, and `answer` or else the data. */
  fingerprint?(data: Values<D>, options: Values<P & W>): Fingerprint;

  prompt(data: Values<D>, options: Values<P & W>): string | Message[];
  /** The tools that the model is offered with the prompt. Its reply may call them, and nothing runs them. */
  tools?(data: Values<D>): Tool[] | undefined;
  /** For a task that takes several turns. `prompt` then stands before what each turn shows. */
  environment?: Environment<Values<D>, Values<P & W>, State, Action>;
  /** The gold answer as text, for the `answer` column. */
  answer?(data: Values<D>): string | null;
  /** Its solution step by step, for the column `trace`. */
  trace?(data: Values<D>): Trace | null;
  /** What makes it hard, for the column `profile`. */
  profile?(data: Values<D>, trace: Trace | null): Profile | null;
  /** Gives the task the prompt option `interactive`, under which it takes several turns. */
  interactive?: Interactive<NoInfer<Values<D>>, NoInfer<Values<P & W>>>;

  /** Scores one reply or episode. A task with one criterion can give just its number, or true or false. */
  score(
    data: Values<D>,
    reply: Played,
    context: ScoreContext<Values<P & W & S>, Role>,
  ): Awaitable<Score | number | boolean>;
  /** The criteria. The reward is the sum of weight times criterion. By default there is one, `score`. */
  weights?: ByOptions<Record<string, number>, Values<P & W & S>>;
  /** `score` needs the problem's other replies, as `group`. */
  compares?: ByOptions<boolean, Values<P & W & S>>;
  /** Columns that its scores add to `results`. */
  adds?: Fields;
  report?: ReportSection[];

  /** Problems for `audit` and `tasks`, in place of generated ones. */
  examples?: Given<D>[];
  /** Scripted players. `audit` needs `expert` and `random`. */
  policies?: Record<string, Policy<Values<D>, Values<P & W>>>;
  cheats?: Record<string, Cheat<Values<D>, Values<P & W>>>;
  /** The least mean reward that the expert must earn. By default, the sum of the positive weights. */
  expertAtLeast?: number;
  /** For `rollmill replay`: plays recorded actions through the task's engine. */
  replay?: { recording: z.ZodObject<R>; play(recording: Values<R>): Awaitable<object> };

  /** Problems in a shard. Lower it for problems that are slow to make or large. */
  shardSize?: number;
  /** Runs once in each worker before its first row, outside any deadline: start engines here. */
  open?(): Awaitable<void>;
  close?(): Awaitable<void>;
}

/**
 * Declares a task. Make it the default export of a file, and name that file as a stage's `task`.
 *
 *     export default defineTask({
 *       name: 'reverse',
 *       summary: 'Spell a word backwards.',
 *       data: z.object({ word: z.string() }),
 *       prompt: ({ word }) => `Spell "${word}" backwards.`,
 *       score: ({ word }, { text }) => text === [...word].reverse().join(''),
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

/** The roles that a kind of stage must fill. */
export const rolesIn = (stage: 'generate' | 'score', roles: readonly string[]): string[] =>
  roles.filter((role) => (role === 'author') === (stage === 'generate'));

export const policyNames = (task: Task): string[] => Object.keys((task.environment ?? task).policies ?? {});
