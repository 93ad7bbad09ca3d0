import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { jsonl, Project, questions } from './project.ts';

export interface Call {
  body: { messages: { role: string; content: string }[] } & Record<string, unknown>;
  headers: IncomingHttpHeaders;
  prompt: string;
  /** The i of "What is i + 1?". */
  index: number;
  response: ServerResponse;
}

/** Text is a reply. `undefined` leaves the response to the handler. */
export type Answer =
  string | { status?: number; headers?: Record<string, string>; body: unknown } | undefined;
type Handler = (call: Call) => Answer | Promise<Answer>;

export const completion = (message: object, finish = 'stop', rest = {}) => ({
  body: {
    model: 'mock',
    choices: [{ index: 0, finish_reason: finish, message: { role: 'assistant', ...message } }],
    usage: { prompt_tokens: 10, completion_tokens: 20 },
    ...rest,
  },
});

export const failure = (status: number, message: string, headers?: Record<string, string>) => ({
  status,
  headers,
  body: { error: { message } },
});

export const rightAnswer = ({ index }: Call) => `The answer is ${index + 1}.`;

/** An OpenAI-compatible server on loopback that records its calls. */
export async function mockServer(handler: Handler = rightAnswer) {
  /** What GET gives, by path. With `null` it hangs. */
  const pages: Record<string, object | null> = { '/v1/models': { data: [{ id: 'mock' }] } };
  const mock = { url: '', calls: [] as Call[], handler, pages, open: 0, mostOpen: 0, stop, restart };
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') {
      const page = pages[request.url?.split('?')[0] ?? ''];
      if (page !== null)
        response
          .writeHead(page ? 200 : 404, { 'content-type': 'application/json' })
          .end(JSON.stringify(page ?? {}));
      return;
    }
    const chunks = await request.toArray().catch(() => []);
    if (!request.complete) return;
    const body = JSON.parse(Buffer.concat(chunks).toString());
    const prompt = body.messages.at(-1).content;
    const call = { body, headers: request.headers, prompt, index: Number(/\d+/.exec(prompt)?.[0]), response };
    mock.calls.push(call);
    mock.mostOpen = Math.max(mock.mostOpen, ++mock.open);
    const answer = await mock.handler(call);
    mock.open--;
    if (answer === undefined) return;
    const reply: Answer = typeof answer === 'string' ? completion({ content: answer }) : answer;
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  async function restart() {
    await once(server.listen(Number(new URL(mock.url).port), '127.0.0.1'), 'listening');
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mock.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  onTestFinished(stop);
  return mock;
}

interface Extras {
  model?: object;
  rollout?: object;
  stages?: object;
  top?: object;
}

/** Loads questions.jsonl, asks the model "m", and scores. */
export const qaPipeline = (baseUrl: string | string[], { model, rollout, stages, top }: Extras = {}) => ({
  models: { m: { provider: 'openai', model: 'mock', baseUrl, ...model } },
  stages: {
    made: { use: 'load', task: 'qa', path: 'questions.jsonl' },
    replies: { use: 'rollout', from: 'made', model: 'm', ...rollout },
    scored: { use: 'score', from: 'replies' },
    ...stages,
  },
  ...top,
});

export const qaProject = (baseUrl: string | string[], count: number, extras?: Extras) =>
  new Project({ 'questions.jsonl': jsonl(questions(count)), 'pipeline.yaml': qaPipeline(baseUrl, extras) });
