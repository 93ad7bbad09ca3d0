import { hash, timingSafeEqual } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { z } from 'zod';
import { messageOf, UsageError } from '../../schemas/errors.ts';
import { inMebibytes } from '../../schemas/limits.ts';
import { preview } from '../../schemas/text.ts';
import { parseSettings } from '../../schemas/validate.ts';
import { parseExactly } from '../../store/files/json-row.ts';
import type { ScoredRow } from '../row-scorer.ts';
import { type Batch, batchSchema, scoreBatch } from './batch.ts';
import type { Catalogue } from './catalogue.ts';
import { openApi } from './openapi.ts';
import { batchOf, openRlhfReply, openRlhfSchema } from './openrlhf.ts';

const MAX_BODY_BYTES = 64 * 1024 * 1024;
/** Of all the requests that are being scored, even past their deadlines. */
const MAX_OPEN_BYTES = 4 * MAX_BODY_BYTES;

export interface AppSettings {
  catalogue: Catalogue;
  token: string | undefined;
  deadline: number;
  /** Why the server can score no more, if so. */
  fault(): string | undefined;
  notify(message: string): void;
}

export const isLoopback = (host: string): boolean =>
  /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message });
}

/** OpenRLHF can set no header, but sends a password that its address holds. */
function tokenIn(authorization = ''): string {
  const [scheme = '', value = ''] = authorization.split(' ');
  if (scheme.toLowerCase() !== 'basic') return value;
  return Buffer.from(value, 'base64')
    .toString()
    .replace(/^[^:]*:/, '');
}

function checkCaller({ req }: Context, token: string | undefined): void {
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  if (token !== undefined && !timingSafeEqual(digest(tokenIn(req.header('authorization'))), digest(token)))
    refuse(401, 'Send the server\'s ROLLMILL_TOKEN, as "Authorization: Bearer TOKEN".');
  // A web page could otherwise reach a server on loopback under a name of its own.
  if (token === undefined && !isLoopback(new URL(req.url).hostname))
    refuse(403, 'Without a token, this server answers only as localhost or 127.0.0.1.');
}

export function rewardApp({ catalogue, token, deadline, fault, notify }: AppSettings): Hono {
  let openBytes = 0;

  async function score<Body>(
    { req }: Context,
    schema: z.ZodType<Body>,
    toBatch: (body: Body) => Batch,
  ): Promise<ScoredRow[]> {
    // A web page cannot send this type without leave.
    if (!/^application\/json\b/i.test(req.header('content-type') ?? ''))
      refuse(415, 'Send "Content-Type: application/json".');
    if (openBytes > MAX_OPEN_BYTES) refuse(503, 'Too much work is waiting. Try again shortly.');
    const text = await req.text();
    let body: unknown;
    try {
      body = parseExactly(text);
    } catch (error) {
      refuse(400, `The body is not JSON: ${preview(messageOf(error), 200)}`);
    }
    const scoring = scoreBatch(toBatch(parseSettings(schema, body)), catalogue, deadline);
    const { length } = text;
    openBytes += length;
    void scoring
      .then(
        ({ ended }) => ended,
        () => undefined,
      )
      .then(() => {
        openBytes -= length;
      });
    return (await scoring).results;
  }

  return new Hono()
    .get('/health', (context) =>
      fault() ? context.json({ error: fault() }, 503) : context.json({ status: 'ok' }),
    )
    .use(async (context, next) => {
      checkCaller(context, token);
      await next();
    })
    .use(
      bodyLimit({
        maxSize: MAX_BODY_BYTES,
        onError: () =>
          refuse(413, `The body is over the limit of ${inMebibytes(MAX_BODY_BYTES)}. Send smaller batches.`),
      }),
    )
    .get('/openapi.json', (context) => context.json(openApi(token !== undefined)))
    .post('/score', async (context) =>
      context.json<object>({ results: await score(context, batchSchema, (batch) => batch) }),
    )
    .post('/openrlhf', async (context) =>
      context.json(openRlhfReply(await score(context, openRlhfSchema, batchOf))),
    )
    .notFound((context) =>
      context.json(
        { error: 'The routes are POST /score, POST /openrlhf, GET /health and GET /openapi.json.' },
        404,
      ),
    )
    .onError((error, context) => {
      const status = error instanceof HTTPException ? error.status : error instanceof UsageError ? 400 : 500;
      if (status === 500) notify(`A request failed: ${error.stack}`);
      return context.json({ error: preview(error.message, 2000) }, status);
    });
}
