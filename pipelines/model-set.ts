import { OpenBatches } from '../models/batch/open-batches.ts';
import { Journal } from '../models/journal/journal.ts';
import type { CallContext, Model } from '../models/model.ts';
import { openModel } from '../models/open-model.ts';
import { FileBudget } from '../models/spend/budget.ts';
import { readAccount, SpendFile } from '../models/spend/spend-file.ts';
import { atSetting, Halt, messageOf, UsageError } from '../schemas/errors.ts';
import type { Store } from '../store/store.ts';
import type { Pipeline } from './file/pipeline.ts';
import type { Stop } from './stop.ts';

export interface ModelSetOptions {
  run: string;
  retryFailed: boolean;
  /** A model that stops working, or the end of the budget, fails only the calls that meet it. */
  outlastsFailures?: boolean;
  rehearse?: CallContext['rehearse'];
  stop: Stop;
  notify(message: string): void;
  note(message: string): void;
}

/** A pipeline's models, each opened once, so that its limits and the budget hold across all stages. */
export class ModelSet {
  private readonly opened = new Map<string, Promise<Model | undefined>>();
  private readonly context: CallContext;
  private readonly spendFile: SpendFile | undefined;
  private readonly budget: FileBudget | undefined;
  private journal: Journal | undefined;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly store: Store,
    private readonly options: ModelSetOptions,
  ) {
    const { run, retryFailed, outlastsFailures = false, rehearse, stop, notify } = options;
    this.spendFile = rehearse ? undefined : new SpendFile(store.path('spend'), run);
    if (pipeline.budget !== undefined)
      this.budget = new FileBudget(pipeline.budget, this.spendFile, stop.halted);
    this.context = {
      run,
      retryFailed,
      outlastsFailures,
      rehearse,
      notify,
      note: options.note,
      store: store.root,
      batches: new OpenBatches(store.path('batches')),
      identities: new Map(),
      budget: this.budget,
      stopped: stop.halted,
      stop(reason) {
        if (!(outlastsFailures && reason instanceof Halt)) stop.absorb(reason);
      },
      journal: () => {
        this.journal ??= new Journal(store.path('journal'), run, (reason) => stop.absorb(reason));
        return this.journal;
      },
    };
  }

  /** Gives nothing for a player that makes no calls, or an optional model that is not to be had. */
  get(name: string): Promise<Model | undefined> {
    if (!this.opened.has(name)) this.opened.set(name, this.open(name));
    return this.opened.get(name) as Promise<Model | undefined>;
  }

  /**
   * Counts what an unfinished run had spent, with those before it, against this run's budget, and gives that sum.
   * `recorded` stands in if that run had no budget. Batches still out stay reserved, and are this run's cost when they end.
   */
  goOnFrom(run: string, recorded: number): number {
    const account = readAccount(this.store.path('spend'), run) ?? {
      spent: recorded,
      batches: {},
      overruns: {},
    };
    this.budget?.carry(account);
    // A batch without an uploaded file was never created.
    for (const { name, file } of this.context.batches.left) if (!file) this.budget?.settleBatch(name, 0);
    return account.spent;
  }

  /** Waits for the calls in flight. A stopped worker leaves its calls behind, and they are being paid for. */
  settled(): Promise<void> {
    return this.each((model) => model.settled());
  }

  /** Gives up the calls in flight. */
  abandon(): Promise<void> {
    return this.each((model) => model.provider.close());
  }

  async close(): Promise<void> {
    await this.abandon();
    await this.spendFile?.close();
    await this.journal?.close();
  }

  private async each(work: (model: Model) => Promise<void>): Promise<void> {
    await Promise.allSettled(
      [...this.opened.values()].map((opening) => opening.then((model) => model && work(model))),
    );
  }

  private async open(name: string): Promise<Model | undefined> {
    const { models, folder, locating } = this.pipeline;
    const settings = models[name];
    if (settings?.provider !== 'openai' && settings?.provider !== 'local') return undefined;
    const open = async (): Promise<Model | undefined> => {
      try {
        return await openModel(name, settings, folder, this.context);
      } catch (error) {
        if (!(error instanceof UsageError && 'optional' in settings && settings.optional)) throw error;
        this.options.note(`The optional model "${name}" was left out. ${messageOf(error)}`);
        return undefined;
      }
    };
    return locating(() => atSetting(['models', name], open));
  }
}
