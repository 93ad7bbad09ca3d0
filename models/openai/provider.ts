import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import type { ReasoningEffort } from 'openai/resources/shared';
import type { ChatRequest, OpenAiSettings } from '../../schemas/model.ts';
import { CallError, type Provider, type Served } from '../provider.ts';
import { readCompletion } from './completion.ts';
import { type Endpoint, resolveEndpoint } from './endpoint.ts';
import { withLogprobs } from './reply-logprobs.ts';
import { responseFormat } from './response-format.ts';
import { serverScorer } from './scoring/scoring.ts';
import { MAX_LOGPROBS_BYTES, Server } from './server.ts';

/** vLLM holds the logits of a whole prompt for each text that it scores, and can run out of memory. */
const SCORING_CONCURRENCY = 4;

/** What the server says it serves, to help with a wrong name. It is only a hint, so any failure gives none. */
async function servedModels({ address, key }: Endpoint): Promise<string> {
  const { OpenAI } = await import('openai');
  const client = new OpenAI({
    baseURL: address,
    apiKey: key ?? 'none',
    organization: null,
    project: null,
    maxRetries: 0,
    timeout: 2000,
  });
  const names = await client.models
    .list({ signal: AbortSignal.timeout(2000) })
    .then((page) => page.data.slice(0, 10).map((model) => model.id))
    .catch(() => []);
  return names.length > 0 ? ` The server offers: ${names.join(', ')}.` : '';
}

export function openAiProvider(settings: OpenAiSettings): Provider {
  const endpoint = resolveEndpoint(settings);
  const { model, revision, id, price, concurrency, retries, patience } = settings;
  // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
  const usualCapField = endpoint.isOpenAi ? 'max_completion_tokens' : 'max_tokens';
  const capField = settings.maxTokensField ?? usualCapField;
  const scoringConcurrency = settings.scoringConcurrency ?? Math.min(concurrency, SCORING_CONCURRENCY);
  const server = new Server(endpoint, settings.timeout);
  let offered: Promise<string> | undefined;
  let refusesTokenIds = endpoint.isOpenAi;

  function body(request: ChatRequest, seed: number): ChatCompletionCreateParamsNonStreaming {
    return {
      model,
      messages: request.messages,
      temperature: request.temperature,
      top_p: request.topP,
      [capField]: request.maxTokens,
      stop: request.stop,
      reasoning_effort: request.reasoningEffort as ReasoningEffort | undefined,
      seed: settings.sendSeed ? seed : undefined,
      response_format: request.schema && responseFormat(request.schema),
      // llama-server lists 20 rivals of each token unless told otherwise, and at 0 gives no values at all.
      ...(request.logprobs && { logprobs: true, top_logprobs: 1 }),
      ...request.extraBody,
    };
  }

  async function send(request: ChatRequest, seed: number): Promise<Served> {
    const asksForIds = request.logprobs && !refusesTokenIds;
    const reply = await server.send(
      `${server.api}/chat/completions`,
      { return_token_ids: asksForIds || undefined, ...body(request, seed) },
      request.logprobs ? MAX_LOGPROBS_BYTES : undefined,
    );
    // The field is vLLM's. Most servers ignore it, and a few refuse any that they do not know.
    if (
      asksForIds &&
      (reply.status === 400 || reply.status === 422) &&
      reply.body.includes('return_token_ids')
    ) {
      refusesTokenIds = true;
      return send(request, seed);
    }
    try {
      const outcome = readCompletion(reply, server.redact);
      return request.logprobs ? withLogprobs(outcome, reply.json) : outcome;
    } catch (error) {
      if (reply.status === 404 && error instanceof CallError) {
        offered ??= servedModels(endpoint);
        error.message += await offered;
      }
      throw error;
    }
  }

  return {
    // A server that ignored the usual field gave other replies.
    identity: {
      provider: 'openai',
      model,
      revision,
      server: id ?? endpoint.address,
      capField: capField === usualCapField ? undefined : capField,
    },
    limits: { concurrency, scoringConcurrency, retries, patience },
    price,
    send,
    score: endpoint.isOpenAi
      ? () => Promise.reject(new CallError('unable', "OpenAI's API scores only what its models write."))
      : serverScorer(server, model),
    close: () => server.close(),
  };
}
