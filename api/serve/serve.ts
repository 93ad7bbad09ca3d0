import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Pool } from '../../pipelines/workers/pool.ts';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { DEFAULT_ROW_TIMEOUT } from '../../schemas/pipeline.ts';
import { DEFAULT_STORE } from '../../store/store.ts';
import { type LendingOptions, LentModels } from '../lent-models.ts';
import { Catalogue, type Offer } from './catalogue.ts';

const DEFAULT_PORT = 8765;
/** Seconds. OpenRLHF gives up after 180. */
const DEFAULT_DEADLINE = 170;
const LEAST_TOKEN_LENGTH = 16;
/** Longer than clients keep a connection, or one would be closed as they send on it. */
const KEEP_ALIVE = 120_000;

export interface ServeOptions extends LendingOptions {
  /** By default, 127.0.0.1. Any address but loopback needs a `token`. */
  host?: string;
  /** By default, 8765. With 0, any that is free. */
  port?: number;
  /** By default, `ROLLMILL_TOKEN` in the environment. */
  token?: string;
  /** Paths of your own tasks, besides those in the pipeline. */
  tasks?: string[];
  /** The pipeline's score stage to follow, if it scores some problems in several ways. */
  stage?: string;
  /** Seconds for one row, where no score stage sets them, and for one request. */
  timeout?: number;
  deadline?: number;
  workers?: number;
}

export interface RewardServer {
  url: string;
  offers: Offer[];
  /** Answers the requests that it has, and then stops. */
  close(): Promise<void>;
}

/** Gives rewards over HTTP, by the same code as the `score` stage. */
export async function serve(options: ServeOptions = {}): Promise<RewardServer> {
  const [{ getRequestListener }, { isLoopback, rewardApp }] = await Promise.all([
    import('@hono/node-server'),
    import('./app.ts'),
  ]);
  const { host = '127.0.0.1', port = DEFAULT_PORT, deadline = DEFAULT_DEADLINE } = options;
  const token = (options.token ?? process.env.ROLLMILL_TOKEN) || undefined;
  if (token === undefined ? !isLoopback(host) : token.length < LEAST_TOKEN_LENGTH || /[^!-~]/.test(token)) {
    throw new UsageError(
      `To listen on ${host}, set ROLLMILL_TOKEN to a secret of ${LEAST_TOKEN_LENGTH} characters or more, with no spaces. Give clients the same.`,
    );
  }
  // A store has one writer, and a server must not hold up the nightly run.
  const lent = new LentModels({ ...options, store: options.store ?? join(DEFAULT_STORE, 'serve') }, true);
  const workers = new Pool(options.workers);
  const catalogue = new Catalogue(workers, lent, options.timeout ?? DEFAULT_ROW_TIMEOUT);
  const app = rewardApp({
    catalogue,
    token,
    deadline,
    fault: () => lent.fault,
    notify: options.onMessage ?? (() => undefined),
  });
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE }, listener);
  async function close(): Promise<void> {
    const idling = setInterval(() => server.closeIdleConnections(), 50);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(idling);
    await Promise.all([workers.close(), lent.close()]);
  }
  try {
    await catalogue.fill(options.tasks ?? [], options.stage);
    await once(server.listen({ port, host, backlog: 4096 }), 'listening').catch((error: unknown) => {
      throw new UsageError(
        `Cannot listen on ${host}:${port}: ${messageOf(error)}. Choose another --host or --port.`,
      );
    });
  } catch (error) {
    await close();
    throw error;
  }
  const { port: chosen } = server.address() as AddressInfo;
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${chosen}`,
    offers: catalogue.offers,
    close,
  };
}
