import type { ChatRequest, TextRequest } from './model.ts';
import type { Message, Reply, Step } from './rows.ts';

/** What a scorer is given. For an episode, the reply is the model's last, and `steps` has every turn. */
export interface Played extends Reply {
  steps: Step[];
  /** Its tokens, reasoning included, where the model's server counted them. */
  outputTokens?: number | null;
}

export interface Verdict {
  /** One unweighted number for each of the task's criteria. */
  criteria: Record<string, number>;
  correct?: boolean;
  /** The answer that was read from the reply. */
  extracted?: string | null;
  /** How the reply was wrong, such as `no_answer`. */
  errorType?: string | null;
}

export interface Score extends Verdict {
  /** A judge's reasons, for the column `judge_explanation`. */
  explanation?: string | null;
  /** Values for the columns that the task `adds`. */
  columns?: Record<string, unknown>;
  /** For an episode: a score for each of its steps. */
  steps?: StepScore[];
}

/** Its criteria are some of the task's, and are weighed like them. */
export interface StepScore extends Verdict {
  /** Anything else worth keeping, as JSON values. */
  info?: unknown;
}

/** The tokens of a target, by id, with the natural logarithm of each one's probability. */
export interface ScoredText {
  tokens: number[];
  values: number[];
  /** The name that the model's server reported. */
  model: string | null;
}

/** A model lent to a task. A failed call fails the row, even if the task catches it. */
export interface RoleModel {
  /** In `generate`, each candidate gets a reply of its own, unless it is to be `shared` by all that ask the same. */
  chat(request: string | ChatRequest, how?: { shared?: boolean }): Promise<Reply>;
  logprobs(request: TextRequest): Promise<ScoredText>;
}

export interface ScoreContext<Options, Role extends string = string> {
  options: Options;
  models: Record<Role, RoleModel>;
  /** The task's prompt for this problem. */
  readonly prompt: Message[];
  /** If the task `compares`: all replies to the problem, this one among them. Otherwise this one alone. */
  group: Played[];
}
