import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished, type TestContext } from 'vitest';
import { readLines, referenceFile } from './environment.ts';

/** The steps of the recording that a source of data meets, before a trainer has started and after. */
const WAITING: Record<string, number> = { '/info': 1, '/register-env': 2 };
const STARTED: Record<string, number> = {
  '/info': 8,
  '/register-env': 7,
  '/scored_data_list': 19,
  '/disconnect-env': 21,
};
export const MISSING_FIELDS = 14;

/** An Atropos API on loopback that answers as the real one was recorded to. */
export async function mockAtropos(context: TestContext) {
  const exchanges = readLines(referenceFile(context, 'environments/atropos-api-exchanges.jsonl'));
  const mock = {
    url: '',
    isStarted: true,
    paths: [] as string[],
    registered: [] as object[],
    groups: [] as { messages: { content: string }[][] }[],
    /** What a request with groups meets: another step of the recording, or a connection lost after it was taken. */
    fault: (): number | 'lost' | undefined => undefined,
  };
  const server = createServer(async (request, response) => {
    const path = request.url as string;
    const body = JSON.parse((await text(request)) || 'null');
    mock.paths.push(path);
    if (path === '/register-env') mock.registered.push(body);
    const fault = path === '/scored_data_list' ? mock.fault() : undefined;
    if (path === '/scored_data_list' && typeof fault !== 'number') mock.groups.push(...body);
    if (fault === 'lost') return void response.destroy();
    const step = fault ?? (mock.isStarted ? STARTED : WAITING)[path];
    const { status = 404, response: answer = {} } =
      exchanges.find((exchange) => exchange.step === step) ?? {};
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mock.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return mock;
}
