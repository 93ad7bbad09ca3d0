import type { ModelRequest } from '../../schemas/model.ts';
import type { Reply } from '../../schemas/rows.ts';
import type { ScoredText } from '../../schemas/score.ts';
import type { JOBS } from './index.ts';

/** A module's default export, with the address that workers import it from and the hash of all its source. */
export interface Code<Value> {
  value: Value;
  url: string;
  hash: string;
}

export interface JobFailure {
  type: 'error' | 'timeout' | 'crash' | 'model';
  message: string;
  /** The same input would fail in the same way. */
  lasting: boolean;
}

export type JobResult<Value> = { value: Value; failure?: undefined } | { failure: JobFailure };

/** A call that task code makes from a worker. `repeat` counts the same request within one item. */
export interface RoleCall {
  role: string;
  request: ModelRequest;
  repeat: number;
  /** For a turn of an episode. */
  step?: number;
  /** An author's candidates share this reply, where each would have its own. */
  shared?: boolean;
}

/** What a call gives back. */
export type Said = Reply & { scored?: ScoredText };

export type AskModel = (
  role: string,
  request: ModelRequest,
  how?: Pick<RoleCall, 'step' | 'shared'>,
) => Promise<Said>;

type Jobs = typeof JOBS;
export type JobName = keyof Jobs;
export type JobItem<Name extends JobName> = Parameters<Jobs[Name]>[2];
export type JobValue<Name extends JobName> = Awaited<ReturnType<Jobs[Name]>>;

export interface Job<Name extends JobName = JobName> {
  name: Name;
  code: Code<Parameters<Jobs[Name]>[0]>;
  setup: Parameters<Jobs[Name]>[1];
  /** Seconds for one item, apart from queueing and waiting for models. */
  timeout: number;
  /** Answers an item's model calls on the main thread. */
  answer?(call: RoleCall, item: number): Promise<JobResult<Said>>;
}

/** Runs task code away from the main thread. */
export interface Workers {
  readonly size: number;
  /** One result an item, in order. An item that throws, hangs or kills its worker fails alone. */
  map<Name extends JobName>(job: Job<Name>, items: JobItem<Name>[]): Promise<JobResult<JobValue<Name>>[]>;
}
