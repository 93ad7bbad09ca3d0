import { availableParallelism } from 'node:os';
import {
  type ControlledEvaluateInputItem,
  getLlama,
  type Llama,
  type LlamaContextSequence,
  LlamaLogLevel,
  type LlamaModel,
  type Token,
} from 'node-llama-cpp';
import type { LocalSettings } from '../../schemas/model.ts';

/** One for the process, so that models which work at the same time divide the cores and do not fight for them. */
let runtime: Promise<Llama> | undefined;

export interface Loaded {
  model: LlamaModel;
  contextSize: number;
  threads: number;
}

export async function loadModel(path: string, settings: LocalSettings): Promise<Loaded> {
  runtime ??= getLlama({
    build: 'never',
    logLevel: LlamaLogLevel.error,
    progressLogs: false,
    maxThreads: availableParallelism(),
  });
  const llama = await runtime;
  const model = await llama.loadModel({ modelPath: path });
  return {
    model,
    contextSize: Math.min(settings.contextSize, model.trainContextSize),
    threads: settings.threads ?? llama.cpuMathCores,
  };
}

export function startOf({ tokens: { bos, shouldPrependBosToken } }: LlamaModel): Token[] {
  return shouldPrependBosToken && bos !== null ? [bos] : [];
}

/** The log-probability of each token from `first` on. What the sequence holds of the earlier ones is kept. */
export async function logprobsOf(
  sequence: LlamaContextSequence,
  tokens: Token[],
  first: number,
): Promise<{ values: number[]; cached: number }> {
  await sequence.adaptStateToTokens(tokens.slice(0, first - 1), false);
  const cached = sequence.nextTokenIndex;
  const target = tokens.slice(first);
  const asked = target.map((next, at): ControlledEvaluateInputItem => {
    // With no temperature the selected token is the likeliest. node-llama-cpp's `includeMax` leaves it out.
    const logits = { filter: { tokens: [next], includeSelected: true } };
    return [tokens[first - 1 + at] as Token, { generateNext: { logits, totalLogitWeight: true } }];
  });
  const results = await sequence.controlledEvaluate([...tokens.slice(cached, first - 1), ...asked]);
  const values = target.map((token, at) => {
    const { logits, totalLogitWeight } = results[first - 1 - cached + at]?.next ?? {};
    if (!logits || !totalLogitWeight) return Number.NaN;
    return (logits.get(token) ?? Number.NaN) - Math.max(...logits.values()) - Math.log(totalLogitWeight);
  });
  return { values, cached };
}
