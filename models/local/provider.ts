import { createRequire } from 'node:module';
import { codeOf, Halt, messageOf, UsageError } from '../../schemas/errors.ts';
import type { LocalSettings } from '../../schemas/model.ts';
import { CallError, type Provider } from '../provider.ts';
import type { Engine } from './engine.ts';
import type { Watcher } from './hub.ts';
import { findWeights } from './weights.ts';

function requireRuntime(): void {
  try {
    createRequire(import.meta.url).resolve('node-llama-cpp');
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND') return;
    throw new UsageError('The local provider needs its runtime. Install it with: npm install node-llama-cpp');
  }
}

/** A model inside this process. Its weights are loaded only when a call is not in the journal. */
export async function localProvider(
  settings: LocalSettings,
  folder: string,
  watcher: Watcher,
): Promise<Provider> {
  requireRuntime();
  const weights = await findWeights(settings, folder, watcher);
  let engine: Promise<Engine> | undefined;
  let closed: Promise<void> | undefined;

  async function load(): Promise<Engine> {
    try {
      return await (await import('./engine.ts')).loadEngine(weights.path, settings);
    } catch (error) {
      throw new CallError('fatal', `Cannot load ${weights.path}: ${messageOf(error)}`);
    }
  }

  return {
    // The context's size decides where a long reply is cut.
    identity: { provider: 'local', weights: weights.hash, contextSize: settings.contextSize },
    limits: { concurrency: settings.concurrency, retries: 0, patience: 0 },
    price: 'free',
    async send(request, seed) {
      engine ??= load();
      try {
        return { ...(await (await engine).generate(request, seed)), served_model: settings.model };
      } catch (error) {
        throw error instanceof CallError || error instanceof Halt
          ? error
          : new CallError('passing', messageOf(error));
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
