// An OpenAI-compatible server that reads no request. Each message from its parent gets its counts.
import { createServer } from 'node:http';
import { Random } from '../../dist/schemas/random.js';
import { proseWriter } from './prose.mjs';

const REPLY_LENGTH = 1024;
const { delay } = JSON.parse(process.argv[2]);
const random = new Random('replies');
const delays = new Random('delays');
const prose = proseWriter(random);

const seen = { calls: 0, peak: 0, seconds: 0, slotSeconds: 0 };
let open = 0;
let slotSeconds = 0;
let firstArrival;
let lastChange = 0;

/** Sums the open requests over time. The sum is kept at each arrival, so the final drain is left out. */
function track(change) {
  const now = performance.now() / 1000;
  slotSeconds += open * (now - lastChange);
  lastChange = now;
  open += change;
  if (change < 0) return;
  firstArrival ??= now;
  seen.calls++;
  seen.peak = Math.max(seen.peak, open);
  seen.seconds = now - firstArrival;
  seen.slotSeconds = slotSeconds;
}

function send(response, body) {
  const json = JSON.stringify(body);
  response.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) });
  response.end(json);
}

function reply(response) {
  const ending = `\n\nThe answer is \\boxed{${random.int(1, 9)}}.`;
  const content = prose(REPLY_LENGTH - ending.length) + ending;
  track(-1);
  send(response, {
    id: `chatcmpl-${random.bits().toString(36)}`,
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model: 'bench',
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 60, completion_tokens: 256, total_tokens: 316 },
  });
}

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  // datatrove waits for the list of models before it starts.
  if (request.method === 'GET') return send(response, { object: 'list', data: [{ id: 'bench' }] });
  request.resume().on('end', () => {
    track(1);
    if (delay) setTimeout(reply, delays.int(delay.min, delay.max), response);
    else reply(response);
  });
});

server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () => process.send(server.address().port));
process.on('message', () => process.send(seen)).on('disconnect', () => process.exit());
