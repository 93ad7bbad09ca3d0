import { createRequire } from 'node:module';
import { codeOf, Halt, isDiskFull, messageOf, UsageError } from '../../schemas/errors.ts';
import { contentHash } from '../../schemas/hash.ts';
import type { LocalSettings } from '../../schemas/model.ts';
import { CallError, type Provider, type Served } from '../provider.ts';
import { grammarSchema } from './grammar-schema.ts';
import type { Watcher } from './hub.ts';
import { findWeights } from './weights.ts';

/** Texts are scored one at a time. This many wait, so that those with one prefix can be taken together. */
const WAITING_TEXTS = 256;

function requireRuntime(): void {
  try {
    createRequire(import.meta.url).resolve('node-llama-cpp');
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND') return;
    throw new UsageError('The local provider needs its runtime. Install it with: npm install node-llama-cpp');
  }
}

interface OnDemand<Engine> {
  use(work: (engine: Engine) => Promise<Served>): Promise<Served>;
  close(): Promise<void>;
}

/** Loads an engine at its first call, and turns whatever goes wrong into a `CallError`. */
function onDemand<Engine extends { close(): Promise<void> }>(
  name: string,
  load: () => Promise<Engine>,
): OnDemand<Engine> {
  let engine: Promise<Engine> | undefined;
  let closed: Promise<void> | undefined;
  return {
    async use(work) {
      engine ??= load().catch((error: unknown) => {
        throw isDiskFull(error) ? error : new CallError('fatal', `Cannot load ${name}: ${messageOf(error)}`);
      });
      const loaded = await engine;
      try {
        return { ...(await work(loaded)), served_model: name };
      } catch (error) {
        if (error instanceof CallError || error instanceof Halt) throw error;
        throw new CallError(error instanceof UsageError ? 'lasting' : 'passing', messageOf(error));
      }
    },
    async close() {
      closed ??= engine?.then(
        (loaded) => loaded.close(),
        () => undefined,
      );
      await closed;
    },
  };
}

/** A model inside this process. Its weights are loaded only when a call is not in the journal. */
export async function localProvider(
  settings: LocalSettings,
  folder: string,
  watcher: Watcher,
): Promise<Provider> {
  requireRuntime();
  const weights = await findWeights(settings, folder, watcher);
  const writer = onDemand(settings.model, async () =>
    (await import('./writer.ts')).loadWriter(weights.path, settings),
  );
  const scorer = onDemand(settings.model, async () =>
    (await import('./scorer.ts')).loadScorer(await weights.widest(), settings, watcher.stopped),
  );
  return {
    // The context's size decides where a long reply is cut.
    identity: contentHash({ provider: 'local', weights: weights.hash, contextSize: settings.contextSize }),
    limits: { concurrency: settings.concurrency, scoringConcurrency: WAITING_TEXTS, retries: 0, patience: 0 },
    price: 'free',
    check: ({ schema }) => void (schema && grammarSchema(schema)),
    send: (request, seed) => writer.use((engine) => engine.generate(request, seed)),
    score: (request) => scorer.use((engine) => engine.score(request)),
    close: async () => void (await Promise.all([writer.close(), scorer.close()])),
  };
}
