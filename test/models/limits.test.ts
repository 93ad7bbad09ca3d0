import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { size, until } from '../support/environment.ts';
import { completion, failure, mockServer, qaProject, rightAnswer } from '../support/server.ts';

describe('case 21', () => {
  // A reply has 20 tokens, so each call costs its worst case of one cent.
  const model = { concurrency: 256, maxTokens: 20, price: { input: 0, output: 500 } };

  test('kills, failures and resumes never take the server past the cap', async () => {
    const server = await mockServer();
    const project = qaProject(server.url, 150, { model: { ...model, concurrency: 16 }, top: { budget: 1 } });
    for (let kills = 1; kills <= 2; kills++) {
      server.handler = (call) => {
        if (server.calls.length > 30 * kills - 16) return undefined;
        return server.calls.length % 5 ? rightAnswer(call) : failure(502, 'Bad gateway');
      };
      const { child, ended } = project.start(['run', 'pipeline.yaml']);
      await until(() => server.calls.length >= 30 * kills - 5);
      child.kill('SIGKILL');
      await ended;
    }
    server.handler = rightAnswer;
    const last = await project.run({ set: { 'models.m.concurrency': 256 } });
    expect(last).toMatchObject({
      status: 'incomplete',
      reason: expect.stringContaining('$1.00 is spent in all'),
    });
    expect(server.calls.length).toBeLessThanOrEqual(100);
    expect(server.calls.length).toBeGreaterThan(90);
    expect(await project.run()).toMatchObject({ status: 'incomplete', calls: 0 });
    expect(await project.run({ set: { budget: 3 } })).toMatchObject({ status: 'complete', failed: 0 });
  });

  test.for([
    ['a reported cost', { prompt_tokens: 10, completion_tokens: 20, cost: 0.03 }],
    ['reasoning outside the cap', { prompt_tokens: 10, completion_tokens: 20, total_tokens: 70 }],
  ] as const)('%s above the worst case raises it for the next calls', async ([, usage]) => {
    const server = await mockServer(() => completion({ content: '1' }, 'stop', { usage }));
    const project = qaProject(server.url, 50, { model: { ...model, concurrency: 4 }, top: { budget: 0.5 } });
    expect(await project.run()).toMatchObject({ calls: 16, cost: expect.closeTo(0.48) });
  });
});

test('case 18: a hidden limit of 16 loses no row, and few calls are refused once it is found', async () => {
  let admitted = 0;
  const refused: boolean[] = [];
  const notBefore = new Map<number, number>();
  const early: number[] = [];
  const server = await mockServer(async (call) => {
    if (performance.now() < (notBefore.get(call.index) ?? 0)) early.push(call.index);
    refused.push(admitted >= 16);
    if (admitted >= 16) {
      notBefore.set(call.index, performance.now() + 980);
      return failure(429, 'Busy', { 'retry-after': '1' });
    }
    admitted++;
    await sleep(40);
    admitted--;
    return call.index === 7 ? failure(400, 'Too long') : rightAnswer(call);
  });
  const rows = size(1000, 10_000);
  const project = qaProject(server.url, rows, { model: { concurrency: 256, retries: 0 } });
  expect(await project.run()).toMatchObject({ status: 'complete' });
  expect(await project.column('select sum(reward) from results')).toEqual([rows - 1]);
  expect([early, refused.filter((one) => !one).length]).toEqual([[], rows]);
  expect(refused.slice(-rows / 2).filter(Boolean).length).toBeLessThan(0.05 * (rows / 2));
});

test.for([{ requestsPerMinute: 3000 }, { tokensPerMinute: 90_000 }])(
  '%j stays within a limit of that size',
  async (limit) => {
    // 50 calls of 30 tokens a second, with a second's worth in hand.
    let [left, filled] = [50, performance.now()];
    const server = await mockServer((call) => {
      [left, filled] = [Math.min(50, left + (performance.now() - filled) / 20), performance.now()];
      return --left < 0 ? failure(429, 'Too fast') : rightAnswer(call);
    });
    expect(await qaProject(server.url, 100, { model: { ...limit, maxTokens: 20 } }).run()).toMatchObject({
      calls: 100,
    });
    expect(server.calls.length).toBe(100);
  },
);

test('a limit that outlasts patience stops the run, and fails no row', async () => {
  const server = await mockServer((call) =>
    call.index === 3 ? failure(429, 'Daily limit', { 'retry-after': '3600' }) : rightAnswer(call),
  );
  const project = qaProject(server.url, 100);
  expect(await project.run()).toMatchObject({
    status: 'incomplete',
    failed: 0,
    reason: expect.stringContaining('Daily limit'),
  });
  server.handler = rightAnswer;
  expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
});

test.for([
  [400, 'Your credit balance is too low to access the Anthropic API.'],
  [400, 'You have reached your specified workspace API usage limits.'],
  [402, 'Insufficient credits'],
  [403, 'Key limit exceeded (total limit)'],
] as const)('%i "%s" stops the run at once', async ([status, message]) => {
  const server = await mockServer(() => failure(status, message));
  const result = await qaProject(server.url, 100, { model: { concurrency: 4 } }).run();
  expect(result.reason).toContain('Add credit');
  expect(server.calls.length).toBeLessThanOrEqual(4);
});

test('random refusals do not slow a run to a crawl', async () => {
  let state = 1;
  const server = await mockServer((call) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % 10 < 3 ? failure(429, 'Upstream is busy', { 'retry-after': '0' }) : rightAnswer(call);
  });
  expect(await qaProject(server.url, 1000).run()).toMatchObject({
    status: 'complete',
    calls: 1000,
    failed: 0,
  });
});
