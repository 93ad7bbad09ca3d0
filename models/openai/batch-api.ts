import { openAsBlob } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import { APIError, type ClientOptions, OpenAI } from 'openai';
import type { Batch } from 'openai/resources/batches';
import { z } from 'zod';
import { preview } from '../../schemas/text.ts';
import type { BatchApi, BatchLine, BatchStatus } from '../batch/api.ts';
import { CallError } from '../provider.ts';
import { readCompletion } from './completion.ts';
import { BATCH_ENDPOINT, type Endpoint } from './endpoint.ts';
import { httpFailure, serverError } from './failures.ts';
import { withLogprobs } from './reply-logprobs.ts';
import { parseJson, type Server } from './server.ts';

/** The key in a batch's metadata that holds our name for it. */
const TAG = 'rollmill';

const ENDED = ['completed', 'failed', 'expired', 'cancelled'];

/** Milliseconds by which the server's clock may be behind ours. */
const CLOCK_SLACK = 86_400_000;

const lineSchema = z.object({
  custom_id: z.string(),
  response: z.object({ status_code: z.int(), body: z.unknown() }).nullish().catch(null),
  error: z.unknown().optional(),
});

function statusOf(batch: Batch, redact: Server['redact']): BatchStatus {
  const faults = batch.status === 'failed' ? (batch.errors?.data ?? []) : [];
  const full = faults.find(({ code }) => code === 'token_limit_exceeded');
  const stated = /Limit: ([\d,]+)/.exec(full?.message ?? '')?.[1]?.replaceAll(',', '');
  return {
    state: batch.status,
    hasEnded: ENDED.includes(batch.status),
    done: (batch.request_counts?.completed ?? 0) + (batch.request_counts?.failed ?? 0),
    files: [batch.output_file_id, batch.error_file_id].flatMap((file) => file || []),
    queueLimit: full && Number(stated ?? Infinity),
    faults: faults.map(({ code, line, message }) => ({
      // A wrong model is reported on a line, and is the fault of none.
      line: /model/.test(code ?? '') ? undefined : (line ?? undefined),
      message: preview(redact(message ?? code ?? 'no message'), 1000),
    })),
  };
}

function readLine(text: string, redact: Server['redact']): BatchLine | undefined {
  const line = lineSchema.safeParse(parseJson(text)).data;
  if (!line) return undefined;
  const { custom_id: key, response } = line;
  return {
    key,
    read(wantsLogprobs) {
      if (!response) {
        const { message } = serverError(line, 'The batch gave no reply.');
        throw new CallError('passing', preview(redact(message), 1000));
      }
      const json = response.body ?? line;
      const reply = { status: response.status_code, headers: {}, json, body: JSON.stringify(json) };
      const outcome = readCompletion(reply, redact);
      return wantsLogprobs ? withLogprobs(outcome, json) : outcome;
    },
  };
}

/** OpenAI's files and batches, through its own client. */
export async function openBatchApi(
  { url, address, key }: Endpoint,
  server: Server,
  timeout: number,
  signal: AbortSignal,
): Promise<BatchApi> {
  const client = new OpenAI({
    baseURL: address,
    apiKey: key ?? 'none',
    organization: null,
    project: null,
    defaultHeaders: key ? {} : { authorization: null },
    defaultQuery: Object.fromEntries(url.searchParams),
    maxRetries: 0,
    timeout: timeout * 1000,
    // Node's fetch declares the types of an older undici.
    fetchOptions: {
      dispatcher: await server.dispatcher(),
      redirect: 'manual',
    } as unknown as ClientOptions['fetchOptions'],
  });

  /** The client's own timeout ends at the headers, and it never takes its listener off a signal. */
  async function request<T>(send: (options: { signal: AbortSignal }) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const ended = new AbortController();
    const end = (): void => ended.abort();
    const timer = setTimeout(end, timeout * 1000);
    signal.addEventListener('abort', end);
    try {
      return await send({ signal: ended.signal });
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof APIError && error.status)) {
        let cause = error;
        while (cause instanceof Error && cause.cause) cause = cause.cause;
        return server.networkFailure(cause);
      }
      const said = serverError(error.error, error.message);
      said.message = server.redact(said.message);
      throw httpFailure(error.status, said, Object.fromEntries(error.headers ?? []));
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
    }
  }

  return {
    async upload(path) {
      const file = new File([await openAsBlob(path)], 'requests.jsonl');
      return (await request((options) => client.files.create({ file, purpose: 'batch' }, options))).id;
    },
    async create(file, name) {
      const batch = { input_file_id: file, endpoint: BATCH_ENDPOINT, completion_window: '24h' } as const;
      return (
        await request((options) => client.batches.create({ ...batch, metadata: { [TAG]: name } }, options))
      ).id;
    },
    find: (file, name, since) =>
      request(async (options) => {
        // The newest come first.
        for await (const batch of client.batches.list({ limit: 100 }, options)) {
          if (batch.metadata?.[TAG] === name || batch.input_file_id === file) return batch.id;
          if (batch.created_at * 1000 < since - CLOCK_SLACK) break;
        }
        return undefined;
      }),
    status: async (id) =>
      statusOf(await request((options) => client.batches.retrieve(id, options)), server.redact),
    async read(file, take) {
      let fault: { error: unknown } | undefined;
      await request(async (options) => {
        const { body } = await client.files.content(file, options);
        for await (const text of createInterface(Readable.fromWeb(body as ReadableStream))) {
          const line = readLine(text, server.redact);
          try {
            if (line) take(line);
          } catch (error) {
            // A full disk must not pass for a lost connection.
            fault = { error };
            return;
          }
        }
      });
      if (fault) throw fault.error;
    },
  };
}
