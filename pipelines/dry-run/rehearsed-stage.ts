import { existsSync } from 'node:fs';
import { UNSENT_REASON } from '../../schemas/errors.ts';
import type { ModelRequest } from '../../schemas/model.ts';
import { emptyTally } from '../../schemas/tally.ts';
import type { Unit } from '../../stages/stage.ts';
import type { Built } from '../../store/cache.ts';
import { Store } from '../../store/store.ts';
import { StageRun } from '../stage-run.ts';

/** Reads the real shards, and puts new ones among the files that are cleared with the lock. */
export class ScratchStore extends Store {
  override path(...parts: string[]): string {
    const path = super.path(...parts);
    const [folder, file] = parts;
    return folder === 'shards' && file && !existsSync(path) ? super.path('tmp', file) : path;
  }
}

/** The calls to one model that a stage would make, of those whose requests can be known now. */
export interface Due {
  /** 48 bits of each key, since rows that ask the same share one call. */
  keys: Set<number>;
  first: ModelRequest;
  inputTokens: number;
  /** The sum of their caps. It is infinite if one has none. */
  outputCap: number;
}

/** A stage in a dry run. It builds only what shows a call or a prompt, keeps nothing, and passes on no guess. */
export class RehearsedStage extends StageRun {
  /** It calls models, or feeds a stage that does. */
  isNeeded = false;
  readonly due = new Map<string, Due>();
  /** Rows that wait for one of those calls. */
  waitingRows = 0;
  /** Units that were not built, or whose rows wait for calls. */
  private unknown = 0;

  /** All of its rows are known. */
  get isSettled(): boolean {
    return this.unknown === 0 && this.hasSettledInput;
  }

  get hasSettledInput(): boolean {
    return [...this.inputs, ...this.consulted].every((input) => (input as RehearsedStage).isSettled);
  }

  /** A part of its input might be just what an earlier run had as a whole. */
  private get lacksInput(): boolean {
    return this.isPlanned && this.stage.mode !== 'each' && !this.hasSettledInput;
  }

  override find<Detail>(key: unknown): Built<Detail> | undefined {
    return this.lacksInput ? undefined : super.find(key);
  }

  override async build<Detail>(
    _: unknown,
    build: (unit: Unit) => Promise<Built<Detail>>,
  ): Promise<Built<Detail>> {
    const showsPrompt = !this.isPlanned || (this.stage.mode === 'source' && this.record.tally.kept === 0);
    this.record.built++;
    if (showsPrompt || (this.isNeeded && !this.lacksInput)) {
      const built = await build({ advance: () => undefined });
      if (this.due.size === 0 || built.failures !== 'passing') return built;
      this.waitingRows += built.tally.reasons.reduce(
        (sum, { reason, count }) => sum + (reason.includes(UNSENT_REASON) ? count : 0),
        0,
      );
    }
    this.unknown++;
    return { shards: [], tally: emptyTally() };
  }
}
