import { readRecord, writeAtomically } from '../schemas/atomic-file.ts';
import { contentHash } from '../schemas/hash.ts';
import type { Store } from './store.ts';

interface Attempt {
  number: number;
  finished: boolean;
}

/** Which attempt each stage of a pipeline is on. `--fresh` starts the next one, and later runs stay on it. */
export class Attempts {
  private readonly path: string;
  private readonly stages: Map<string, Attempt>;

  constructor(store: Store, pipeline: string, fresh: readonly string[]) {
    this.path = store.path('attempts', `${contentHash(pipeline)}.json`);
    this.stages = new Map(readRecord<[string, Attempt][]>(this.path));
    for (const stage of fresh) {
      const last = this.stages.get(stage) ?? { number: 0, finished: true };
      // Repeating a `--fresh` command that was cut short resumes it, and buys no third set of replies.
      if (last.finished) this.stages.set(stage, { number: last.number + 1, finished: false });
    }
  }

  of(stage: string): number {
    return this.stages.get(stage)?.number ?? 0;
  }

  save(): void {
    if (this.stages.size > 0) writeAtomically(this.path, JSON.stringify([...this.stages]), { flush: true });
  }

  finish(): void {
    const open = [...this.stages.values()].filter((attempt) => !attempt.finished);
    for (const attempt of open) attempt.finished = true;
    if (open.length > 0) this.save();
  }
}
