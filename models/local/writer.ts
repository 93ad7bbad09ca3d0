import {
  type ChatHistoryItem,
  type ChatWrapper,
  JinjaTemplateChatWrapper,
  type LlamaContextSequence,
  LlamaGrammarEvaluationState,
  type LlamaModel,
  type Token,
} from 'node-llama-cpp';
import { Halt } from '../../schemas/errors.ts';
import type { ChatRequest, LocalSettings } from '../../schemas/model.ts';
import { type Message, NO_OUTCOME } from '../../schemas/rows.ts';
import { withStart } from '../boundary.ts';
import { CallError, type Served } from '../provider.ts';
import { grammarFor } from './grammar.ts';
import { loadModel, logprobsOf, startOf } from './runtime.ts';

export interface Writer {
  generate(request: ChatRequest, seed: number): Promise<Served>;
  close(): Promise<void>;
}

function promptTokens(model: LlamaModel, wrapper: ChatWrapper | undefined, messages: Message[]): Token[] {
  let tokens: Token[];
  if (wrapper) {
    const history = messages.map(
      ({ role, content }): ChatHistoryItem =>
        role === 'assistant' ? { type: 'model', response: [content] } : { type: role, text: content },
    );
    // The wrapper keeps the template's special tokens apart from look-alikes in the messages.
    const { contextText } = wrapper.generateContextState({
      chatHistory: [...history, { type: 'model', response: [] }],
    });
    tokens = contextText.tokenize(model.tokenizer);
  } else {
    // A base model has no template, and simply continues the text.
    tokens = model.tokenize(messages.map((message) => message.content).join('\n\n'));
  }
  return withStart(startOf(model), tokens);
}

/** Loads a GGUF model with one sequence a slot; llama.cpp decodes them together in batches. */
export async function loadWriter(path: string, settings: LocalSettings): Promise<Writer> {
  const { model, contextSize, threads } = await loadModel(path, settings);
  const context = await model.createContext({ sequences: settings.concurrency, contextSize, threads });
  const template = model.fileInfo.metadata.tokenizer.chat_template;
  const wrapper = template
    ? new JinjaTemplateChatWrapper({ template, tokenizer: model.tokenizer })
    : undefined;
  const idle = Array.from({ length: settings.concurrency }, () => context.getSequence());
  const running = new Set<Promise<Served>>();
  let isClosing = false;

  async function decode(sequence: LlamaContextSequence, request: ChatRequest, seed: number): Promise<Served> {
    const prompt = promptTokens(model, wrapper, request.messages);
    // Past its context, a sequence would drop the start of the prompt in silence.
    const room = contextSize - prompt.length - 1;
    if (room < 1) {
      const message = `The prompt has ${prompt.length} tokens and the context holds ${contextSize}. Raise "contextSize".`;
      throw new CallError('lasting', message);
    }
    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    const cached = sequence.nextTokenIndex;
    const stops = [request.stop ?? []].flat().filter(Boolean);
    const said: Token[] = [];
    const textSoFar = (): string => model.detokenize(said, true);
    const grammar = request.schema && (await grammarFor(model.llama, request.schema));
    const sampling = {
      temperature: request.temperature ?? 1,
      topP: request.topP ?? 1,
      topK: 0,
      seed,
      grammarEvaluationState: grammar && new LlamaGrammarEvaluationState({ model, grammar }),
      yieldEogToken: true,
    };
    const ending: Token[] = [];
    let stopAt: number | undefined;
    let finish = 'stop';
    for await (const token of sequence.evaluate(prompt.slice(cached), sampling)) {
      if (isClosing) throw new Halt('Calls in flight were given up.');
      if (model.isEogToken(token)) {
        ending.push(token);
        break;
      }
      said.push(token);
      const places = stops.map((stop) => textSoFar().indexOf(stop)).filter((place) => place >= 0);
      if (places.length > 0) stopAt = Math.min(...places);
      else if (said.length >= Math.min(room, request.maxTokens ?? room)) finish = 'length';
      else continue;
      break;
    }
    // The sampler reports probabilities only after temperature and grammar, so the reply is read once more.
    const tokens = [...said, ...ending];
    const values =
      request.logprobs && (await logprobsOf(sequence, [...prompt, ...tokens], prompt.length)).values;
    return {
      ...NO_OUTCOME,
      logprobs: values ? { tokens, values } : undefined,
      reply: textSoFar().slice(0, stopAt).toWellFormed(),
      status: finish === 'length' ? 'truncated' : 'ok',
      finish_reason: finish,
      input_tokens: prompt.length,
      cached_tokens: cached,
      output_tokens: said.length,
    };
  }

  return {
    async generate(request, seed) {
      // The model's concurrency equals the number of sequences, so one is always idle.
      const sequence = idle.pop() as LlamaContextSequence;
      const outcome = decode(sequence, request, seed);
      running.add(outcome);
      try {
        return await outcome;
      } finally {
        running.delete(outcome);
        idle.push(sequence);
      }
    },
    async close() {
      isClosing = true;
      await Promise.allSettled(running);
      await model.dispose();
    },
  };
}
