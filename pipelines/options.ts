import { UsageError } from '../schemas/errors.ts';
import { unknownName } from '../schemas/names.ts';
import { checkTag } from '../store/tags.ts';
import type { Pipeline } from './file/pipeline.ts';
import { checkDate } from './night.ts';
import type { StageProgress } from './progress.ts';

export interface RunOptions {
  /** The store's folder. By default, `.rollmill` in the working folder. */
  store?: string;
  /** Settings to change, by dotted path: `{ 'stages.made.count': 100 }`. */
  set?: Record<string, unknown>;
  /** Takes this many problems from each source, and publishes no export. */
  limit?: number;
  /** Stages that start a new attempt, with new replies. */
  fresh?: string[];
  /** Also tries again the rows whose failure was a lasting one. */
  retryFailed?: boolean;
  /** The day that `seed: date` stands for, as YYYY-MM-DD. By default, today. */
  date?: string;
  /** Names for this run. Each moves here from whichever run had it, if this one is complete and passes its gates. */
  tag?: string[];
  /** Lets `no-drop` gates pass whatever they find, so that later runs are compared with this one. */
  newBaseline?: boolean;
  /** Threads for task code. By default, one a core. */
  workers?: number;
  /** Stops the run. Calls in flight get ten seconds to land. */
  signal?: AbortSignal;
  /** Ends that wait. */
  abandonSignal?: AbortSignal;
  onProgress?(stages: StageProgress[]): void;
  /** Retries, downloads and waits, as they happen. */
  onMessage?(message: string): void;
}

export function checkOptions(
  { limit, workers, date, tag = [], fresh = [] }: RunOptions,
  pipeline: Pipeline,
): void {
  for (const [name, value] of Object.entries({ limit, workers })) {
    if (value !== undefined && !(Number.isSafeInteger(value) && value > 0))
      throw new UsageError(`--${name} takes a whole number, 1 or more.`);
  }
  if (date !== undefined) checkDate(date);
  for (const name of tag) checkTag(name);
  const names = pipeline.stages.map((stage) => stage.name);
  const stray = fresh.find((name) => !names.includes(name));
  if (stray !== undefined) throw new UsageError(`--fresh: ${unknownName('stage', stray, names)}`);
}
