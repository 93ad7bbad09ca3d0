import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { scoredTexts, scoringServer, textRows, textsProject } from '../support/scoring-server.ts';

const served = ({ url }: { url: string }, settings = {}) => ({
  provider: 'openai',
  model: 'mock',
  baseUrl: url,
  retries: 0,
  ...settings,
});
const BEEF = { context: 'A:', target: ' beef' };
const numbered = (count: number, words = 1) =>
  Array.from({ length: count }, (_, n) => ({ context: `Row ${n}:`, target: ' word'.repeat(words) }));
const failing = (reason: string) => ({ error: expect.stringContaining(reason) });

/** A value that spells out where its token starts and ends. */
const placed = (context: string, token: string) => -(1000 + 100 * context.length + token.length) / 1000;

describe.for(['vllm', 'sglang'] as const)('%s', (dialect) => {
  test('the target gets its own tokens, the first among them, after one start token', async () => {
    const server = await scoringServer({ dialect, logprob: placed });
    const project = textsProject(served(server), [
      { context: 'A:', target: ' beef 😂' },
      { context: 'A: ', target: 'beef' },
      { context: 'A: be', target: 'ef!' },
      { context: '', target: 'Hi' },
    ]);
    await project.run();
    const [spaced, trailing, merged, opening] = await scoredTexts(project);
    expect(spaced).toMatchObject({ values: [-1.205, -1.703], model: 'mock' });
    expect(trailing).toMatchObject({ values: [-1.205], tokens: [spaced?.tokens[0]] });
    expect(merged?.values).toEqual([-1.205, -1.701]);
    expect(opening?.values).toEqual([-1.002]);
    for (const { body } of server.calls) expect((body.prompt as number[]).lastIndexOf(0)).toBe(0);
  });

  test('a text that cannot be scored fails alone, and is not sent again', async () => {
    const logprob = (_: string, token: string) => (token === ' never' ? -Infinity : -2);
    const server = await scoringServer({ dialect, logprob, contextLimit: 20, hasStartToken: false });
    const project = textsProject(served(server), [
      { context: 'A:', target: '' },
      { context: ' ', target: 'beef' },
      { context: 'A:', target: ' it never does' },
      ...numbered(1, 30),
      BEEF,
    ]);
    await project.run();
    expect(await scoredTexts(project)).toMatchObject([
      failing('The target is empty'),
      failing('no start token'),
      failing('Token 2 of the target'),
      failing('context length'),
      { values: [-2] },
    ]);
    expect(await project.run()).toMatchObject({ calls: 0, failed: 4 });
  });
});

test('wherever a text is cut, the scored tokens cover the target and no whole token of the context', async () => {
  const piece = fc.constantFrom('a', 'bé', '7', ' ', '\n', '.', '😂');
  const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
  const texts = fc.sample(fc.record({ context: text, target: text.filter((one) => one.trim() !== '') }), {
    seed: 4,
    numRuns: size(100, 2000),
  });
  const project = textsProject(served(await scoringServer({ logprob: placed })), texts);
  await project.run();
  const scored = await scoredTexts(project);
  for (const [at, { context, target }] of texts.entries()) {
    const spans = (scored[at]?.values ?? []).map((value) => {
      const code = Math.round(-value * 1000) - 1000;
      return [Math.floor(code / 100), Math.floor(code / 100) + (code % 100)];
    });
    expect(spans[0]?.[0]).toBeLessThanOrEqual(context.trimEnd().length);
    expect(spans[0]?.[1]).toBeGreaterThan(context.trimEnd().length);
    expect(spans.at(-1)?.[1]).toBe(context.length + target.length);
  }
});

test('a server that cuts a long text fails that row', async () => {
  const server = await scoringServer({ dialect: 'sglang', contextLimit: 20, truncates: true });
  const project = textsProject(served(server), [...numbered(1, 30), BEEF]);
  await project.run();
  expect(await scoredTexts(project)).toMatchObject([
    failing('19 log-probabilities for 34 tokens'),
    { values: [-1] },
  ]);
});

test('many refused texts do not stop the run, even when the probe comes from the journal', async () => {
  const project = textsProject(served(await scoringServer({ contextLimit: 20 })), [BEEF]);
  await project.run();
  project.write('texts.jsonl', textRows([...numbered(200, 30), { context: 'B:', target: ' last' }]));
  await project.run();
  expect((await scoredTexts(project)).at(200)).toMatchObject({ values: [-1] });
});

describe('the probe', () => {
  const CANNOT = /pipeline\.yaml:\d+: .*"reference" cannot score a given text\. Use "provider: local"/;
  const values = (list: unknown[]) => ({
    status: 200,
    body: { choices: [{ logprobs: { token_logprobs: list } }] },
  });

  test.for([
    ['ignores "echo"', { dialect: 'ignores-echo' as const }],
    ['2 log-probabilities for 7 tokens', { before: () => values([null, -1, -1]) }],
    [
      'HTTP 400: /v1/completions: no token ids',
      { before: () => ({ status: 400, body: { error: 'no token ids' } }) },
    ],
    ['HTTP 200: /v1/completions: {"ok":true}', { before: () => ({ status: 200, body: { ok: true } }) }],
  ] as const)('refuses a server for: %s, and forgets that', async ([reason, options]) => {
    const server = await scoringServer({ ...options });
    const project = textsProject(served(server), numbered(3));
    const { code, stderr } = await project.cli(['run', 'pipeline.yaml']);
    expect([code, server.calls.length]).toEqual([2, 1]);
    expect(stderr).toMatch(CANNOT);
    expect(stderr).toContain(reason);
    Object.assign(server.options, { dialect: 'vllm', before: undefined });
    expect(await project.run()).toMatchObject({ status: 'complete', failed: 0, calls: 4 });
  });

  test('refuses a server with no /tokenize, as Ollama is, and looks only under the address given', async () => {
    const server = await scoringServer();
    const project = textsProject(served({ url: server.url.replace('/v1', '/gateway/v1') }), [BEEF]);
    await expect(project.run()).rejects.toThrow(CANNOT);
    expect(new Set(server.paths)).toEqual(new Set(['/gateway/v1/models', '/gateway/tokenize']));
  });

  test('a server that is down leaves the run to be resumed, and a rerun needs no server', async () => {
    const [down, up] = [await scoringServer(), await scoringServer()];
    down.stop();
    const project = textsProject(served(down, { id: 'moves' }), [BEEF]);
    expect(await project.cli(['run', 'pipeline.yaml'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/"reference" is not working\. Cannot reach/),
    });
    await project.run({ set: { 'models.reference.baseUrl': up.url } });
    project.remove('.rollmill/keys');
    const set = { 'models.reference.temperature': 0.5, 'models.reference.maxTokens': 9 };
    expect(await project.run({ set })).toMatchObject({ status: 'complete', calls: 0, failed: 0 });
    expect(await scoredTexts(project)).toMatchObject([{ values: [-1] }]);
  });

  test('a server that starts to ignore "echo" later stops the run, and fails no row for good', async () => {
    const server = await scoringServer();
    const project = textsProject(served(server), [BEEF]);
    await project.run();
    server.options.dialect = 'ignores-echo';
    project.write('texts.jsonl', textRows(numbered(50)));
    expect(await project.run()).toMatchObject({
      status: 'incomplete',
      reason: expect.stringContaining('ignores "echo"'),
    });
    server.options.dialect = 'vllm';
    expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
  });
});

test('equal texts share a call, a passing failure is tried again, and few calls are open at once', async () => {
  const server = await scoringServer({
    before: () => (server.calls.length === 3 ? { status: 500, body: 'oops' } : sleep(20, undefined)),
  });
  const project = textsProject(served(server, { retries: 1 }), [...numbered(30), ...numbered(30)]);
  expect(await project.run()).toMatchObject({ status: 'complete', failed: 0, calls: 31 });
  expect(server.calls).toHaveLength(32);
  expect(server.mostOpen).toBeLessThanOrEqual(4);
  expect(await project.column('select distinct logprobs.values from calls order by 1')).toEqual([
    [-1],
    [-1, -1, -1],
  ]);
});

test('a budget covers scoring, with no "maxTokens"', async () => {
  const server = await scoringServer();
  const project = textsProject(served(server, { price: { input: 1000, output: 2000 } }), numbered(40), {
    budget: 0.2,
  });
  expect(await project.run()).toMatchObject({
    status: 'incomplete',
    reason: expect.stringContaining('budget'),
  });
  // The probe is 7 tokens and each text 5, with one more written.
  const spent = 0.009 + (server.calls.length - 1) * 0.007;
  expect((await project.column('select sum(cost) from calls'))[0]).toBeCloseTo(spent, 9);
  expect(spent).toBeGreaterThan(0.1);
  expect(spent).toBeLessThanOrEqual(0.2);
});
