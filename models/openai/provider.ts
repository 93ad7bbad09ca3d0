import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import type { ReasoningEffort } from 'openai/resources/shared';
import { codeOf, Halt, messageOf } from '../../schemas/errors.ts';
import type { ChatRequest, OpenAiSettings } from '../../schemas/model.ts';
import type { Outcome } from '../../schemas/rows.ts';
import { CallError, type Provider } from '../provider.ts';
import { readCompletion } from './completion.ts';
import { type Endpoint, resolveEndpoint } from './endpoint.ts';
import type { Transport } from './transport.ts';

const UNREACHABLE = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

async function connect({ url, address, key }: Endpoint, timeout: number): Promise<Transport> {
  const { Transport } = await import('./transport.ts');
  const headers = { 'content-type': 'application/json', 'user-agent': 'rollmill' };
  const target = new URL(`${address}/chat/completions${url.search}`);
  return new Transport(target, key ? { ...headers, authorization: `Bearer ${key}` } : headers, timeout);
}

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
  // Some gateways take their token in the path or the query.
  const tokens = endpoint.url.pathname.split('/').filter((part) => part.length >= 16);
  const secrets = [endpoint.key ?? '', ...tokens, ...endpoint.url.searchParams.values()].filter(
    (secret) => secret.length >= 8,
  );
  const redact = (text: string): string =>
    secrets.reduce((safe, secret) => safe.replaceAll(secret, '[key]'), text);
  let transport: Promise<Transport> | undefined;
  let offered: Promise<string> | undefined;
  let wasReached = false;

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
      ...request.extraBody,
    };
  }

  function networkFailure(error: unknown): never {
    if (error instanceof CallError || error instanceof Halt) throw error;
    const isUnreachable = UNREACHABLE.test(codeOf(error) ?? '');
    const problem = `${isUnreachable ? 'Cannot reach' : 'Lost the connection to'} ${endpoint.url.origin}`;
    const remedy = isUnreachable ? ' Check that the server runs, and "baseUrl".' : '';
    // A server that answered before is probably restarting; one that never did is probably a wrong address.
    const kind = isUnreachable && wasReached ? 'busy' : 'passing';
    throw new CallError(kind, `${problem}: ${redact(messageOf(error))}.${remedy}`, {
      maybeBilled: !isUnreachable,
    });
  }

  async function send(request: ChatRequest, seed: number): Promise<Outcome> {
    transport ??= connect(endpoint, settings.timeout);
    const reply = await (await transport).post(JSON.stringify(body(request, seed))).catch(networkFailure);
    wasReached = true;
    try {
      return readCompletion(reply, redact);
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
    limits: { concurrency, retries, patience },
    price,
    send,
    close: async () => (await transport)?.close(new Halt('Calls in flight were given up.')),
  };
}
