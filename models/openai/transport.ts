import type { IncomingHttpHeaders } from 'node:http';
import { type Dispatcher, EnvHttpProxyAgent, Pool } from 'undici';
import { inMebibytes } from '../../schemas/limits.ts';
import { CallError } from '../provider.ts';

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

/**
 * Requests to one server, with one deadline from the request to the last byte.
 * It uses undici's lowest layer: the openai client and fetch double the cost of a call, and lose error bodies.
 */
export class Transport {
  readonly dispatcher: Dispatcher;

  constructor(
    private readonly server: URL,
    private readonly headers: Record<string, string>,
  ) {
    // undici's own timeouts would cut off a model that thinks for five minutes.
    const options = { headersTimeout: 0, bodyTimeout: 0 };
    const isLoopback = /^(?:localhost|127\.[\d.]+|\[::1\])$/.test(server.hostname);
    this.dispatcher = isLoopback ? new Pool(server.origin, options) : new EnvHttpProxyAgent(options);
  }

  /** A request with a body is a POST. */
  send(path: string, body: string | undefined, maxBytes: number, timeout: number): Promise<HttpReply> {
    const { server, headers } = this;
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      const reply: HttpReply = { status: 0, headers: {}, body: '' };
      let size = 0;
      let request: Dispatcher.DispatchController | undefined;
      let late: CallError | undefined;
      const timer = setTimeout(() => {
        const message = `No complete reply within ${timeout} s. If the model is just slow, raise its "timeout".`;
        late = new CallError('passing', message, { maybeBilled: true, isSilent: true });
        request?.abort(late);
        reject(late);
      }, timeout * 1000);

      this.dispatcher.dispatch(
        { origin: server.origin, path: path + server.search, method: body ? 'POST' : 'GET', headers, body },
        {
          onRequestStart(controller) {
            request = controller;
            if (late) controller.abort(late);
          },
          onResponseStart(_, status, replyHeaders) {
            reply.status = status;
            reply.headers = replyHeaders;
          },
          onResponseData(controller, chunk) {
            chunks.push(chunk);
            size += chunk.length;
            if (size <= maxBytes) return;
            const message = `The reply is over the limit of ${inMebibytes(maxBytes)}. Set "maxTokens".`;
            controller.abort(new CallError('lasting', message, { maybeBilled: true }));
          },
          onResponseEnd() {
            clearTimeout(timer);
            reply.body = (chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)).toString();
            resolve(reply);
          },
          onResponseError(_, error) {
            clearTimeout(timer);
            reject(error);
          },
        },
      );
    });
  }

  close(reason: Error): Promise<void> {
    return this.dispatcher.destroy(reason);
  }
}
