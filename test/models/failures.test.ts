import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { failure, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const RUN = ['run', 'pipeline.yaml'];

describe('case 17: a server that never answers properly', () => {
  const model = { retries: 1, patience: 2, timeout: 1 };

  test('a closed port is reported, and ends the run', async () => {
    const server = await mockServer();
    server.stop();
    const project = qaProject(server.url, 500, { model: { ...model, id: 'moves' } });
    const { code, stderr } = await project.cli(RUN);
    expect(code).toBe(1);
    expect(stderr).toMatch(/Cannot reach .*ECONNREFUSED.*trying again/);
    const working = await mockServer();
    expect(await project.run({ set: { 'models.m.baseUrl': working.url } })).toMatchObject({
      status: 'complete',
      failed: 0,
    });
  });

  test("a permanent 429 ends the run with the server's words", async () => {
    const server = await mockServer(() => failure(429, 'Tier limit reached'));
    const project = qaProject(server.url, 500, { model });
    const { code, stderr } = await project.cli(RUN);
    expect(code).toBe(1);
    expect(stderr).toMatch(/Tier limit reached.*trying again/);
    expect(await project.column('select distinct error from calls')).toEqual([
      'HTTP 429: Tier limit reached',
    ]);
    server.handler = rightAnswer;
    expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
  });

  test('a body that stalls after its headers meets the deadline', async () => {
    const server = await mockServer(({ response }) => void response.writeHead(200).write('{"choices":'));
    const project = qaProject(server.url, 5, { model });
    const { code, stderr } = await project.cli(RUN);
    expect(code).toBe(1);
    expect(stderr).toContain('No complete reply within 1 s');
    expect(server.calls.length).toBe(10);
    server.handler = rightAnswer;
    expect(await project.run()).toMatchObject({ status: 'complete', calls: 5 });
  });
});

test('a 429 is waited out without losing a row, and Retry-After is kept', async () => {
  let blockedUntil = 0;
  const early: number[] = [];
  const server = await mockServer((call) => {
    if (server.calls.length === 10) {
      blockedUntil = performance.now() + 1000;
      return failure(429, 'Slow down', { 'retry-after': '1' });
    }
    if (performance.now() < blockedUntil - 20) early.push(call.index);
    return rightAnswer(call);
  });
  const project = qaProject(server.url, 30, { model: { retries: 0, concurrency: 1 } });
  expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
  expect([server.calls.length, early]).toEqual([31, []]);
});

test('a server that admits few calls at once loses no row', async () => {
  let admitted = 0;
  const server = await mockServer(async (call) => {
    if (admitted >= 16) return failure(429, 'Busy', { 'retry-after-ms': '20' });
    admitted++;
    await sleep(5);
    admitted--;
    return rightAnswer(call);
  });
  const project = qaProject(server.url, 300, { model: { concurrency: 256 } });
  await project.run();
  expect(await project.column('select sum(reward) from results')).toEqual([300]);
});

test('a 500 or a dropped connection is tried again in the same run', async () => {
  const seen = new Set<number>();
  const server = await mockServer((call) => {
    if (seen.has(call.index)) return rightAnswer(call);
    seen.add(call.index);
    return call.index % 2 ? failure(500, 'Oops') : void call.response.destroy();
  });
  const project = qaProject(server.url, 6);
  expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
  expect(await project.column('select distinct tries from calls')).toEqual([2]);
});

describe('case 19', () => {
  test('one 400 in 100 is sent once and spoils no other row', async () => {
    const server = await mockServer((call) =>
      call.index === 50 ? failure(400, 'Too long') : rightAnswer(call),
    );
    const project = qaProject(server.url, 100);
    expect((await project.cli(RUN)).code).toBe(0);
    expect(server.calls.length).toBe(100);
    expect(await project.column('select sum(reward) from results')).toEqual([99]);
    expect(await project.sql("select ordinal, reward, error from results where status = 'failed'")).toEqual([
      { ordinal: 50, reward: null, error: 'HTTP 400: Too long' },
    ]);
  });

  test.for([
    [failure(401, 'Wrong key'), 'apiKeyEnv'],
    [failure(404, 'No such model'), 'The server offers: mock.'],
    [{ status: 429, body: { error: { message: 'Quota', code: 'insufficient_quota' } } }, 'Add credit'],
  ] as const)('%j stops the run within one window of calls', async ([answer, remedy]) => {
    const server = await mockServer(() => answer);
    const project = qaProject(server.url, 1000, { model: { concurrency: 16 } });
    const { code, stderr } = await project.cli(RUN);
    expect(code).toBe(1);
    expect(stderr).toContain(remedy);
    expect(server.calls.length).toBeLessThanOrEqual(16);
    server.handler = rightAnswer;
    expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
  });
});
