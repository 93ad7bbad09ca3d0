import type { Token } from 'node-llama-cpp';
import pLimit from 'p-limit';
import { Halt } from '../../schemas/errors.ts';
import type { LocalSettings, TextRequest } from '../../schemas/model.ts';
import { NO_OUTCOME } from '../../schemas/rows.ts';
import { sharedLength, type Tokenized, type Tokenizer, targetLogprobs, tokenize } from '../boundary.ts';
import type { Served } from '../provider.ts';
import { loadModel, logprobsOf, startOf } from './runtime.ts';

const BATCH_SIZE = 256;

/** The oldest text goes next unless another saves more tokens than this, so none waits for ever. */
const TOKENS_WORTH_A_TURN = 4;

export interface Scorer {
  score(request: TextRequest): Promise<Served>;
  close(): Promise<void>;
}

interface Waiting extends Tokenized<Token> {
  resolve(served: Served): void;
  reject(error: unknown): void;
}

/**
 * Scores texts one after another on one sequence: a single text already keeps the cores busy,
 * and sequences cannot share a prefix. The text that shares most with the last one goes next.
 */
export async function loadScorer(
  path: string,
  settings: LocalSettings,
  stopped: AbortSignal,
): Promise<Scorer> {
  const { model, contextSize, threads } = await loadModel(path, settings);
  // Flash attention and a 16-bit cache each move a value by more than a small reward is worth.
  const context = await model.createContext({
    contextSize,
    threads,
    batchSize: BATCH_SIZE,
    flashAttention: false,
    experimentalKvCacheKeyType: 'F32',
    experimentalKvCacheValueType: 'F32',
  });
  const sequence = context.getSequence();
  const tokenizer: Tokenizer<Token> = {
    start: startOf(model),
    encode: (text) => model.tokenize(text),
    limit: { tokens: contextSize, remedy: 'Shorten it, or raise "contextSize".' },
  };
  const waiting: Waiting[] = [];
  const inTurn = pLimit(1);
  let isClosing = false;

  function takeNext(): Waiting {
    const held = sequence.contextTokens;
    const saved = waiting.map(
      ({ tokens }, at) => sharedLength(tokens, held) + (at === 0 ? TOKENS_WORTH_A_TURN : 0),
    );
    return waiting.splice(saved.indexOf(Math.max(...saved)), 1)[0] as Waiting;
  }

  async function evaluate(text: Tokenized<Token>): Promise<Served> {
    stopped.throwIfAborted();
    if (isClosing) throw new Halt('Calls in flight were given up.');
    const { values, cached } = await logprobsOf(sequence, text.tokens, text.first);
    return {
      ...NO_OUTCOME,
      status: 'ok',
      logprobs: targetLogprobs(text, values),
      input_tokens: text.tokens.length,
      cached_tokens: cached,
      output_tokens: 0,
    };
  }

  return {
    async score(request) {
      const text = await tokenize(request, tokenizer);
      return new Promise((resolve, reject) => {
        waiting.push({ ...text, resolve, reject });
        void inTurn(() => {
          const next = takeNext();
          return evaluate(next).then(next.resolve, next.reject);
        });
      });
    },
    async close() {
      isClosing = true;
      await inTurn(() => model.dispose());
    },
  };
}
