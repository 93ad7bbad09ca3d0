import { once } from 'node:events';
import { createServer } from 'node:http';
import { Random } from '../../dist/schemas/random.js';

const now = () => performance.now() / 1000;

/** Each shape gives a function that takes a call's tokens. That gives 0 to admit it, or the seconds to wait. */
const SHAPES = {
  concurrency:
    ({ limit }, seen) =>
    () =>
      seen.open < limit ? 0 : 1,
  bucket({ limit, seconds }) {
    let [left, filled] = [limit * seconds, now()];
    return (tokens) => {
      [left, filled] = [Math.min(limit * seconds, left + (now() - filled) * limit), now()];
      if (left < tokens) return (tokens - left) / limit;
      left -= tokens;
      return 0;
    };
  },
  fixed({ limit, seconds }) {
    let [ends, used] = [0, 0];
    return (tokens) => {
      if (now() >= ends) [ends, used] = [(Math.floor(now() / seconds) + 1) * seconds, 0];
      if (used + tokens > limit * seconds) return ends - now();
      used += tokens;
      return 0;
    };
  },
  sliding({ limit, seconds }) {
    const log = [];
    let used = 0;
    return (tokens) => {
      while (log[0]?.ends <= now()) used -= log.shift().tokens;
      if (used + tokens > limit * seconds) return log[0].ends - now();
      used += tokens;
      log.push({ ends: now() + seconds, tokens });
      return 0;
    };
  },
};

const HINTS = {
  none: () => ({}),
  'Retry-After': (wait) => ({ 'retry-after': Math.ceil(wait) }),
  'retry-after-ms': (wait) => ({ 'retry-after-ms': Math.ceil(wait * 1000) }),
  'x-ratelimit': (wait, limit) => ({
    'x-ratelimit-limit-tokens': 60 * limit,
    'x-ratelimit-remaining-tokens': 0,
    'x-ratelimit-reset-tokens': `${Math.ceil(wait * 1000)}ms`,
  }),
};

/** A loopback server with a limit that it does not tell: on calls at once, or on tokens a second. It logs each call. */
export async function limitedServer(setting) {
  const { shape, hint, limit, latency } = setting;
  const random = new Random('limits');
  const seen = { open: 0, log: [] };
  const admit = SHAPES[shape](setting, seen);
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const send = (status, body, headers) => response.writeHead(status, headers).end(JSON.stringify(body));
    if (request.method === 'GET') return send(200, { data: [{ id: 'bench' }] });
    request.resume().on('end', () => {
      const tokens = random.int(150, 450);
      const wait = admit(tokens);
      const call = { time: now(), tokens, isRefused: wait > 0, ended: Infinity };
      seen.log.push(call);
      if (wait > 0) return send(429, { error: { message: 'Rate limit reached' } }, HINTS[hint](wait, limit));
      seen.open++;
      setTimeout(
        () => {
          seen.open--;
          call.ended = now();
          send(200, {
            choices: [{ message: { content: 'The answer is 1.' }, finish_reason: 'stop' }],
            usage: { prompt_tokens: 60, completion_tokens: tokens - 60 },
          });
        },
        random.int(500 * latency, 1500 * latency),
      );
    });
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/v1`, log: seen.log, now, close };
}
