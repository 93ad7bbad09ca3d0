import type { z } from 'zod';
import { codeOf, Halt, messageOf } from '../../schemas/errors.ts';
import { MAX_REPLY_BYTES } from '../../schemas/limits.ts';
import { CallError } from '../provider.ts';
import type { Endpoint } from './endpoint.ts';
import { httpFailure, serverError } from './failures.ts';
import type { HttpReply, Transport } from './transport.ts';

const UNREACHABLE = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

/** Log-probabilities take 100 to 200 bytes a token, so those of a whole vocabulary can pass 25 MB. */
export const MAX_LOGPROBS_BYTES = 8 * MAX_REPLY_BYTES;

/** Seconds for a server to say what it serves. */
const LOOK_TIMEOUT = 5;

export interface JsonReply extends HttpReply {
  /** Nothing, if the body is not JSON. */
  json: unknown;
}

export function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** The configured server. Every request goes to its origin, and every failure is a `CallError` without secrets. */
export class Server {
  /** The path of the OpenAI routes, and the one above it, where servers keep routes of their own. */
  readonly api: string;
  readonly root: string;
  readonly origin: string;
  private readonly secrets: string[];
  private transport: Promise<Transport> | undefined;
  private wasReached = false;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly timeout: number,
  ) {
    const { url, address, key = '' } = endpoint;
    this.origin = url.origin;
    this.api = address.slice(url.origin.length);
    this.root = this.api.replace(/\/v1$/, '');
    // Some gateways take their token in the path or the query.
    const tokens = url.pathname.split('/').filter((part) => part.length >= 16);
    this.secrets = [key, ...tokens, ...url.searchParams.values()].filter((secret) => secret.length >= 8);
  }

  readonly redact = (text: string): string =>
    this.secrets.reduce((safe, secret) => safe.replaceAll(secret, '[key]'), text);

  async send(
    path: string,
    body?: object,
    maxBytes = MAX_REPLY_BYTES,
    timeout = this.timeout,
  ): Promise<JsonReply> {
    this.transport ??= this.connect();
    const reply = await (await this.transport)
      .send(path, JSON.stringify(body), maxBytes, timeout)
      .catch((error: unknown) => this.networkFailure(error));
    this.wasReached = true;
    return { ...reply, json: parseJson(reply.body) };
  }

  /** Posts to a route that only some servers have, and reads its reply. */
  async read<T>(path: string, body: object, schema: z.ZodType<T>): Promise<T> {
    const { status, headers, json, body: text } = await this.send(path, body, MAX_LOGPROBS_BYTES);
    const parsed = status === 200 ? schema.safeParse(json) : undefined;
    if (parsed?.success) return parsed.data;
    const error = serverError(json, text);
    error.message = this.redact(`${path}: ${error.message}`).toWellFormed();
    const failure = httpFailure(status, error, headers);
    // A cut-off body, or an error inside a 200, may pass.
    const isOtherShape = status === 200 && json !== undefined && !('error' in Object(json));
    const isPage = status === 200 && /html/.test(String(headers['content-type']));
    const isMissing = [404, 405, 501].includes(status);
    throw isOtherShape || isPage || isMissing
      ? new CallError('unable', failure.message, failure.details)
      : failure;
  }

  /** Reads a route that says what the server is. It gives nothing if the server has no such route. */
  async get<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const timeout = Math.min(LOOK_TIMEOUT, this.timeout);
    const { status, headers, json, body } = await this.send(path, undefined, MAX_REPLY_BYTES, timeout);
    if (status === 200) return schema.safeParse(json).data;
    const error = serverError(json, body);
    error.message = this.redact(`${path}: ${error.message}`).toWellFormed();
    const failure = httpFailure(status, error, headers);
    if ((failure.mayPass && status !== 501) || status === 401) throw failure;
    return undefined;
  }

  /** The connections, for a client that makes its own requests. */
  async dispatcher(): Promise<Transport['dispatcher']> {
    this.transport ??= this.connect();
    return (await this.transport).dispatcher;
  }

  /** Fails the calls in flight, and connects anew for the next. */
  drop(message: string): void {
    const failure = new CallError('passing', message, { maybeBilled: true, isSilent: true });
    void this.transport?.then((transport) => transport.close(failure));
    this.transport = undefined;
  }

  async close(): Promise<void> {
    await (await this.transport)?.close(new Halt('Calls in flight were given up.'));
  }

  networkFailure(error: unknown): never {
    if (error instanceof CallError || error instanceof Halt) throw error;
    const isUnreachable = UNREACHABLE.test(codeOf(error) ?? '');
    const problem = `${isUnreachable ? 'Cannot reach' : 'Lost the connection to'} ${this.origin}`;
    const remedy = isUnreachable ? ' Check that the server runs, and "baseUrl".' : '';
    // A server that answered before is probably restarting; one that never did is probably a wrong address.
    const kind = isUnreachable && this.wasReached ? 'busy' : 'passing';
    throw new CallError(kind, `${problem}: ${this.redact(messageOf(error))}.${remedy}`, {
      maybeBilled: !isUnreachable,
      isSilent: true,
    });
  }

  private async connect(): Promise<Transport> {
    const { Transport } = await import('./transport.ts');
    const { url, key } = this.endpoint;
    const headers = { 'content-type': 'application/json', 'user-agent': 'rollmill' };
    return new Transport(url, key ? { ...headers, authorization: `Bearer ${key}` } : headers);
  }
}
