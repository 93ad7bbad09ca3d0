import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import type { Store } from './store.ts';

export interface AttemptedStage {
  stage: string;
  /** A hash of what the stage asks for, with no name in it. */
  signature: string;
}

interface Attempt extends AttemptedStage {
  pipeline: string;
  number: number;
  finished: boolean;
}

/** Which attempt each stage of a pipeline is on. `--fresh` starts the next one, and later runs stay on it. */
export class Attempts {
  private readonly path: string;
  private readonly others: Attempt[];
  private readonly own: Attempt[];
  private saved: string;

  constructor(store: Store, pipeline: string, stages: readonly AttemptedStage[], fresh: readonly string[]) {
    this.path = store.path('attempts.json');
    const known = readRecord<Attempt[]>(this.path) ?? [];
    this.saved = JSON.stringify(known);
    const isOwn = (attempt: Attempt, stage: string): boolean =>
      attempt.pipeline === pipeline && attempt.stage === stage;
    this.others = known.filter((attempt) => !stages.some(({ stage }) => isOwn(attempt, stage)));
    this.own = stages.map(({ stage, signature }) => {
      // A stage or pipeline that was renamed goes on with its attempt, or older replies would come back unasked.
      const last =
        known.find((attempt) => isOwn(attempt, stage)) ??
        known.findLast((attempt) => attempt.signature === signature);
      const { number = 0, finished = true } = last ?? {};
      // Repeating a `--fresh` command that was cut short resumes it, and buys no third set of replies.
      const isNew = finished && fresh.includes(stage);
      return { pipeline, stage, signature, number: number + Number(isNew), finished: finished && !isNew };
    });
  }

  of(stage: string): number {
    return this.own.find((attempt) => attempt.stage === stage)?.number ?? 0;
  }

  save(): void {
    const text = JSON.stringify([...this.others, ...this.own]);
    if (text !== this.saved) writeAtomically(this.path, text, { flush: true });
    this.saved = text;
  }

  finish(): void {
    for (const attempt of this.own) attempt.finished = true;
    this.save();
  }
}
