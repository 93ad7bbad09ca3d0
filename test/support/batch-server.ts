import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { parseLines } from './environment.ts';
import { jsonl } from './project.ts';
import { completion } from './server.ts';

export interface Line {
  custom_id: string;
  method: string;
  url: string;
  body: { messages: { content: string }[] };
}

export const indexOf = ({ body }: Pick<Line, 'body'>) =>
  Number(/\d+/.exec(body.messages.at(-1)?.content ?? '')?.[0]);

export const replyLine = (line: Line, content = `The answer is ${indexOf(line) + 1}.`) => ({
  custom_id: line.custom_id,
  response: { status_code: 200, ...completion({ content }) },
  error: null,
});

export const errorLine = ({ custom_id }: Line, status_code: number, message: string) => ({
  custom_id,
  response: { status_code, body: { error: { message } } },
  error: null,
});

export interface Ending {
  status?: string;
  output?: object[];
  errors?: object[];
  faults?: object[];
}

/** OpenAI's files and batches on loopback. `end` says how a batch ends, or gives nothing while it runs. */
export async function batchServer() {
  const files = new Map<string, string>();
  const keep = (text: string) => {
    files.set(`file-${files.size}`, text);
    return `file-${files.size - 1}`;
  };
  const mock = {
    url: '',
    batches: [] as {
      id: string;
      lines: Line[];
      bytes: number;
      polls: number;
      shown: Record<string, unknown>;
    }[],
    live: 0,
    uploads: 0,
    end: (lines: Line[], _number: number): Ending | undefined => ({
      output: lines.map((line) => replyLine(line)).reverse(),
    }),
    /** Called when a step has been carried out. Its answer is lost if this gives false. */
    answers: (_step: 'upload' | 'create') => true,
  };

  function poll(id: string | undefined) {
    const number = mock.batches.findIndex((batch) => batch.id === id);
    const batch = mock.batches[number];
    if (!batch) return undefined;
    batch.polls++;
    const ending = batch.shown.status === 'in_progress' && mock.end(batch.lines, number);
    if (!ending) return batch.shown;
    return Object.assign(batch.shown, {
      status: ending.status ?? 'completed',
      output_file_id: ending.output ? keep(jsonl(ending.output)) : null,
      error_file_id: ending.errors ? keep(jsonl(ending.errors)) : null,
      errors: ending.faults ? { object: 'list', data: ending.faults } : null,
    });
  }

  async function route(method: string, path: string, body: Buffer, type: string) {
    const [, , kind, id] = path.split('/');
    if (kind === 'chat') {
      mock.live++;
      return completion({ content: `The answer is ${indexOf({ body: JSON.parse(String(body)) }) + 1}.` })
        .body;
    }
    if (method === 'GET' && kind === 'files') return files.get(id ?? '');
    if (method === 'GET' && kind === 'batches')
      return id ? poll(id) : { data: mock.batches.map(({ shown }) => shown).reverse(), has_more: false };
    if (kind === 'files') {
      const form = await new Response(body, { headers: { 'content-type': type } }).formData();
      if (form.get('purpose') !== 'batch') return undefined;
      mock.uploads++;
      const file = keep(await (form.get('file') as File).text());
      return mock.answers('upload') ? { id: file } : null;
    }
    if (kind !== 'batches') return undefined;
    const asked = JSON.parse(String(body));
    const text = files.get(asked.input_file_id) ?? '';
    const shown = {
      ...asked,
      id: `batch_${mock.batches.length}`,
      status: 'in_progress',
      created_at: Math.floor(Date.now() / 1000),
    };
    mock.batches.push({
      id: shown.id,
      lines: parseLines(text),
      bytes: Buffer.byteLength(text),
      polls: 0,
      shown,
    });
    return mock.answers('create') ? shown : null;
  }

  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => []));
    if (!request.complete) return;
    const { method = '', url = '', headers } = request;
    const answer = await route(method, url.split('?')[0] ?? '', body, headers['content-type'] ?? '');
    if (answer === null) return void response.destroy();
    response.writeHead(answer === undefined ? 404 : 200, { 'content-type': 'application/json' });
    response.end(
      typeof answer === 'string' ? answer : JSON.stringify(answer ?? { error: { message: 'Not found' } }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mock.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  onTestFinished(() => server.close().closeAllConnections());
  return mock;
}
