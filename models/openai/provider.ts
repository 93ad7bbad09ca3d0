import type {
  ChatCompletionCreateParamsNonStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { ReasoningEffort } from 'openai/resources/shared';
import { z } from 'zod';
import { contentHash } from '../../schemas/hash.ts';
import { type ChatRequest, MAX_BATCH_SIZE, type OpenAiSettings } from '../../schemas/model.ts';
import type { BatchApi, Batching } from '../batch/api.ts';
import type { CallContext } from '../model.ts';
import { CallError, type Provider, type Served } from '../provider.ts';
import { readCompletion } from './completion.ts';
import { BATCH_ENDPOINT, resolveEndpoints } from './endpoint.ts';
import { Identity } from './replicas/identity.ts';
import { Replica } from './replicas/replica.ts';
import { Router } from './replicas/router.ts';
import { withLogprobs } from './reply-logprobs.ts';
import { responseFormat } from './response-format.ts';
import { serverScorer } from './scoring/scoring.ts';
import { MAX_LOGPROBS_BYTES, Server } from './server.ts';

/** vLLM holds the logits of a whole prompt for each text that it scores, and can run out of memory. */
const SCORING_CONCURRENCY = 4;

const BATCH_DISCOUNT = 0.5;

const namesSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

/** What the server says it serves, to help with a wrong name. It is only a hint, so any failure gives none. */
async function servedModels(server: Server): Promise<string> {
  const list = await server.get(`${server.api}/models`, namesSchema).catch(() => undefined);
  const names = list?.data.slice(0, 10).map(({ id }) => id) ?? [];
  return names.length > 0 ? ` The server offers: ${names.join(', ')}.` : '';
}

export async function openAiProvider(
  name: string,
  settings: OpenAiSettings,
  context: CallContext,
): Promise<Provider> {
  const endpoints = resolveEndpoints(settings);
  const [endpoint] = endpoints;
  const { model, revision, id, price, concurrency, requestsPerMinute, tokensPerMinute, retries, patience } =
    settings;
  // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
  const usualCapField = endpoint.isOpenAi ? 'max_completion_tokens' : 'max_tokens';
  const capField = settings.maxTokensField ?? usualCapField;
  const scoringConcurrency = settings.scoringConcurrency ?? Math.min(concurrency, SCORING_CONCURRENCY);
  const replicas = endpoints.map((one) => new Replica(new Server(one, settings.timeout), model));
  // A server that ignored the usual field gave other replies.
  const cap = capField === usualCapField ? undefined : capField;
  const own = endpoints.map(({ address }) =>
    contentHash({ provider: 'openai', model, revision, server: id ?? address, capField: cap }),
  );
  const identity = new Identity(name, own, revision === undefined && !endpoint.isOpenAi, context);
  const router = new Router(replicas, identity, patience, (text) => context.notify(`${name}: ${text}`));
  const scorers = new Map<string, Provider['score']>();
  let batchApi: Promise<BatchApi> | undefined;
  let offered: Promise<string> | undefined;
  let refusesTokenIds = endpoint.isOpenAi;

  function body(request: ChatRequest, seed: number): ChatCompletionCreateParamsNonStreaming {
    return {
      model,
      messages: request.messages as ChatCompletionMessageParam[],
      tools: request.tools,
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

  async function send(server: Server, request: ChatRequest, seed: number): Promise<Served> {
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
      return send(server, request, seed);
    }
    try {
      const outcome = readCompletion(reply, server.redact);
      return request.logprobs ? withLogprobs(outcome, reply.json) : outcome;
    } catch (error) {
      if (reply.status === 404 && error instanceof CallError) {
        offered ??= servedModels(server);
        error.message += await offered;
      }
      throw error;
    }
  }

  /** A scorer holds what it found out about one server's tokenizer, which new weights may change. */
  function scorerAt(replica: Replica): Provider['score'] {
    const key = `${replicas.indexOf(replica)} ${identity.hash}`;
    if (!scorers.has(key)) scorers.set(key, serverScorer(replica.server, model));
    return scorers.get(key) as Provider['score'];
  }

  async function openBatches(): Promise<BatchApi> {
    const replica = replicas[0] as Replica;
    const { openBatchApi } = await import('./batch-api.ts');
    const api = await openBatchApi(endpoint, replica.server, settings.timeout, context.stopped);
    return { ...api, upload: (path) => router.confirm(replica).then(() => api.upload(path)) };
  }

  const batching: Batching = {
    account: contentHash([endpoint.address, settings.apiKeyEnv]),
    terms:
      settings.batch && !context.outlastsFailures
        ? { size: settings.batchSize ?? MAX_BATCH_SIZE, discount: settings.batchDiscount ?? BATCH_DISCOUNT }
        : undefined,
    line: (key, request, seed) =>
      `${JSON.stringify({ custom_id: key, method: 'POST', url: BATCH_ENDPOINT, body: body(request, seed) })}\n`,
    api() {
      batchApi ??= openBatches();
      return batchApi;
    },
  };

  async function close(): Promise<void> {
    router.close();
    await Promise.all(replicas.map(({ server }) => server.close()));
  }

  await identity.settle(replicas, settings).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    get identity() {
      return identity.hash;
    },
    get revision() {
      return identity.weights;
    },
    limits: { concurrency, scoringConcurrency, requestsPerMinute, tokensPerMinute, retries, patience },
    price,
    batching,
    refresh: () => identity.refresh(replicas),
    send: (request, seed) => router.send(({ server }) => send(server, request, seed)),
    score: endpoint.isOpenAi
      ? () => Promise.reject(new CallError('unable', "OpenAI's API scores only what its models write."))
      : (request) => router.send((replica) => scorerAt(replica)(request)),
    close,
  };
}
