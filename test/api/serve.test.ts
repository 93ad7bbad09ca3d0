import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ServeOptions, score, serve } from 'rollmill';
import { describe, expect, onTestFinished, test } from 'vitest';
import { need, program, until } from '../support/environment.ts';
import { higherNumber, readQuestion, served } from '../support/judge.ts';
import { Project, questions, ROOT, start } from '../support/project.ts';
import { failure, mockServer } from '../support/server.ts';
import { taskSource } from '../support/tasks.ts';

const TOKEN = 'a-secret-of-some-length';
const SUM = { question: 'What is 2 + 2?', answer: '4' };
const problem = (task: string, data: object, origin = 'made') => JSON.stringify({ task, origin, data });

async function serving(options: ServeOptions = {}, project = new Project()) {
  const server = await serve({ port: 0, store: project.path('store'), workers: 1, ...options });
  onTestFinished(() => server.close());
  async function post(body: unknown, path = '/score', headers = {}) {
    const response = await fetch(server.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  }
  const outcomes = async (body: unknown) =>
    (await post(body)).results.map((result: Record<string, unknown>) => result.reward ?? result.error_type);
  return { ...server, post, outcomes };
}

const servingPipeline = (stages: object, models = {}, options = {}, files = {}, top = {}) => {
  const all = { replies: { use: 'rollout', from: 'made', model: 'policy' }, ...stages };
  const policy = { provider: 'scripted', policy: 'expert' };
  const project = new Project({
    ...files,
    'pipeline.yaml': { ...top, models: { policy, ...models }, stages: all },
  });
  return serving({ pipeline: project.path('pipeline.yaml'), ...options }, project);
};

test('a batch gets what the library gives, row for row', async () => {
  const rows = [
    ...questions(300).map((row, at) => ({ ...row, reply: `It is ${at + (at % 2)}.` })),
    { reply: 'x' },
  ];
  expect((await (await serving()).post({ task: 'qa', rows })).results).toEqual(await score('qa', rows));
});

test("exported problems of several tasks are scored with the pipeline's own options, weights and code", async () => {
  const { outcomes } = await servingPipeline(
    {
      made: { use: 'load', task: 'qa', path: 'absent.csv', options: { tolerance: 0.5 } },
      own: { use: 'load', task: './task.ts', path: 'absent.csv' },
      scored: { use: 'score', from: 'replies', weights: { correct: 3 } },
    },
    {},
    {},
    {
      'task.ts': taskSource(
        'score: ({ n }, { text }) => { if (text === "boom") throw new Error(); return n; }',
      ),
    },
  );
  const rows = [
    { problem: problem('qa', SUM), reply: '4.4' },
    { problem: problem('own', { n: 7 }), reply: '' },
    { problem: { task: 'arithmetic', data: SUM }, reply: '4.4' },
    { problem: problem('own', { n: 7 }), reply: 'boom' },
    { problem: problem('own', { n: 'seven' }), reply: '' },
    { problem: problem('./task.ts', { n: 7 }), reply: '' },
    { problem: 'not JSON', reply: '' },
    { problem: problem('qa', SUM) },
    7,
  ];
  expect(await outcomes({ rows })).toEqual([3, 7, 0, 'scorer_error', ...Array(5).fill('bad_row')]);
});

test('a pipeline that scores in several ways needs a choice', async () => {
  const stages = {
    made: { use: 'generate', task: 'arithmetic', count: 1 },
    once: { use: 'score', from: 'replies' },
    twice: { use: 'score', from: 'replies', weights: { correct: 2 } },
  };
  await expect(servingPipeline(stages)).rejects.toThrow('Choose one with --stage: once, twice');
  const { outcomes } = await servingPipeline(stages, {}, { stage: 'twice' });
  expect(await outcomes({ task: 'arithmetic', rows: [{ ...SUM, reply: '4' }] })).toEqual([2]);
});

describe('with a lent judge', () => {
  const made = { use: 'generate', task: 'philosophy', count: 1 };

  test("a problem's replies are compared wherever they stand in the batch", async () => {
    const { outcomes } = await servingPipeline(
      { made },
      { judge: served((await mockServer(higherNumber)).url) },
    );
    const rows = [
      ['A?', '1'],
      ['B?', '9'],
      ['A?', '2'],
      ['B?', '8'],
      ['C?', '5'],
    ].map(([prompt, reply]) => ({ prompt, reply }));
    expect(await outcomes({ task: 'philosophy', rows })).toEqual([-1, 1, 1, -1, 'no_rival']);
  });

  test("a judge's new weights are taken up, and give no verdict of the old ones", async () => {
    const judge = await mockServer((call) => readQuestion(call).say(judge.calls.length));
    const { outcomes } = await servingPipeline({ made }, { judge: served(judge.url) });
    const gradeWith = (root: string) => {
      judge.pages['/v1/models'] = { data: [{ id: 'mock', root }] };
      return outcomes({ task: 'chat', rows: [{ prompt: 'Hi', reply: 'a' }] });
    };
    expect([await gradeWith('one'), await gradeWith('one'), await gradeWith('two')]).toEqual([
      [0.1],
      [0.1],
      [0.2],
    ]);
  });

  test('a failure, a slow judge and a spent budget give null, and the server goes on', async () => {
    const judge = await mockServer(() => failure(401, 'wrong key'));
    // The worst case of a call is $1, and each costs $0.2.
    const priced = served(judge.url, { maxTokens: 100, price: { input: 0, output: 10_000 } });
    const { outcomes } = await servingPipeline(
      { made },
      { judge: priced },
      { deadline: 5 },
      {},
      { budget: 1.3 },
    );
    const grade = (...replies: string[]) =>
      outcomes({ task: 'chat', rows: replies.map((reply) => ({ prompt: 'Hi', reply })) });
    expect(await grade('a')).toEqual(['model_failed']);
    let isSlow = true;
    judge.handler = (call) => until(() => !isSlow).then(() => readQuestion(call).say(8));
    expect(await grade('a', '')).toEqual(['deadline', 0]);
    isSlow = false;
    await expect.poll(() => grade('a'), { timeout: 60_000 }).toEqual([0.8]);
    await expect.poll(() => grade('b'), { timeout: 60_000 }).toEqual([0.8]);
    expect(await grade('c', 'a')).toEqual(['model_failed', 0.8]);
    expect(judge.calls.length).toBe(3);
  });
});

test('the OpenRLHF route scores the reply alone', async () => {
  const prompt = `<|im_start|>user\n${'Think. '.repeat(50)}The answer is 4.<|im_end|>\n<|im_start|>assistant\n`;
  const cases = [
    [`${prompt}It is 4<|im_end|>\n<|endoftext|>`, prompt],
    [`${prompt}<|im_end|>`, prompt],
    [`${prompt.slice(40)}4</s>`, prompt],
    [`${prompt}<think>\nThe answer is 4.`, `${prompt}<think>\n`],
    ['The answer is 4.', prompt],
  ];
  const body = {
    query: cases.map(([query]) => query),
    prompts: cases.map(([, asked]) => asked),
    labels: cases.map(() => problem('qa', SUM)),
  };
  expect(await (await serving()).post(body, '/openrlhf')).toMatchObject({
    rewards: [1, 0, 1, 0, null],
    scores: [1, 0, 1, 0, null],
  });
});

describe('guards', () => {
  test('a request can name no code, file or option, and its mistakes are explained', async () => {
    const project = new Project({ 'task.ts': taskSource('score: () => 1') });
    const { post } = await serving({}, project);
    const refusal = (status: number, text: string) => ({ status, error: expect.stringContaining(text) });
    expect(await post({ task: project.path('task.ts'), rows: [] })).toEqual(refusal(400, 'Unknown task'));
    expect(await post({ task: 'qa', options: {}, rows: [] })).toEqual(refusal(400, 'Unknown key "options"'));
    expect(await post({ task: 'punchline', rows: [] })).toEqual(refusal(400, '--pipeline'));
    expect(await post({ task: 'hanabi-game', rows: [] })).toEqual(refusal(400, 'whole episodes'));
    expect(await post('{"rows": [')).toEqual(refusal(400, 'not JSON'));
    expect(await post({ rows: Array(100_001).fill(0) })).toEqual(refusal(400, 'at most 100000 rows'));
    expect(await post({ rows: [] }, '/score', { 'content-type': 'text/plain' })).toEqual(
      refusal(415, 'application/json'),
    );
    expect(await post({}, '/scores')).toEqual(refusal(404, 'POST /score'));
    const deep = `{"task": "qa", "rows": [{"reply": ${'['.repeat(100_000)}${']'.repeat(100_000)}}]}`;
    expect((await post(deep)).results).toMatchObject([
      { reward: null, error: expect.stringContaining('nests') },
    ]);
  });

  const statusOf = (url: string, headers: Record<string, string | number>) =>
    new Promise((resolve) => {
      const sent = request(`${url}/score`, { method: 'POST', headers }, ({ statusCode }) => {
        sent.destroy();
        resolve(statusCode);
      });
      sent.on('error', () => undefined).flushHeaders();
    });

  test('a large body and a foreign host name are refused unread', async () => {
    const { url } = await serving();
    expect(await statusOf(url, { 'content-length': 65 * 1024 * 1024 })).toBe(413);
    expect(await statusOf(url, { host: 'rebound.invalid', 'content-length': 2 })).toBe(403);
  });

  test('any address but loopback demands a token, which every route but the health check then asks for', async () => {
    await expect(serve({ host: '0.0.0.0', port: 0 })).rejects.toThrow('set ROLLMILL_TOKEN');
    const { post, url } = await serving({ token: TOKEN });
    const statusWith = async (authorization: string) =>
      (await post({ rows: [] }, '/score', { authorization })).status;
    const basic = `Basic ${btoa(`any:${TOKEN}`)}`;
    expect(await Promise.all(['', 'Bearer wrong', `Bearer ${TOKEN}`, basic].map(statusWith))).toEqual([
      401, 401, 200, 200,
    ]);
    expect((await fetch(`${url}/health`)).status).toBe(200);
    const described = await (
      await fetch(`${url}/openapi.json`, { headers: { authorization: basic } })
    ).json();
    expect(Object.keys(described.paths)).toEqual(['/score', '/openrlhf', '/health']);
  });

  test('a scorer that hangs loses its own row', async () => {
    const project = new Project({ 'task.ts': taskSource('score({ n }) { while (n === 0); return n; }') });
    const { outcomes } = await serving({ tasks: [project.path('task.ts')], timeout: 1 }, project);
    expect(await outcomes({ task: 'own', rows: [1, 0, 2].map((n) => ({ n, reply: '' })) })).toEqual([
      1,
      'scorer_timeout',
      2,
    ]);
  });
});

test('the command serves the Python shims, and stops on a signal', async (context) => {
  const python = need(context, program('python3'), 'python3');
  const project = new Project({ 'task.ts': taskSource('score() { throw new Error("broken"); }') });
  const server = project.start(['serve', '--port', '0', '--task', './task.ts'], { ROLLMILL_TOKEN: TOKEN });
  await until(() => server.output.stdout.includes('\n'));
  const script = `
import json, os, rollmill_rewards as r
qa, own = ${JSON.stringify([problem('qa', SUM), problem('own', { n: 1 })])}
said = lambda text, **more: [{"role": "assistant", "content": text, **more}]
out = [r.trl_reward(prompts=[], completions=[said("4"), said("x"), said("5", reasoning_content="It is 4.")], problem=[qa, own, qa])]
out.append(r.compute_score(data_source="qa", solution_str="It is 4.", ground_truth=qa, extra_info={}))
for truth in (own, "4"):
    try:
        r.compute_score("x", truth)
    except r.RewardError as error:
        out.append(str(error)[:12])
os.environ["ROLLMILL_UNSCORED"] = "-1"
print(json.dumps(out + [r.compute_score("x", own)]))`;
  const env = {
    ROLLMILL_URL: server.output.stdout.trim(),
    ROLLMILL_TOKEN: TOKEN,
    PYTHONDONTWRITEBYTECODE: '1',
  };
  const { stdout, stderr } = await start(python, ['-c', script], join(ROOT, 'python'), env).ended;
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual([
    [1, null, 0],
    { score: 1, unscored: 0 },
    'broken (task',
    'row 1: Give ',
    { score: -1, unscored: 1 },
  ]);
  server.child.kill('SIGTERM');
  expect((await Promise.race([server.ended, sleep(30_000, null, { ref: false })]))?.code).toBe(0);
});
