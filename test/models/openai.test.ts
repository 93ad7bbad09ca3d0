import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { parseLines, until } from '../support/environment.ts';
import { readParquet } from '../support/parquet.ts';
import type { Project } from '../support/project.ts';
import { completion, failure, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const RUN = ['run', 'pipeline.yaml'];
const exportAs = (format: string, file: string) => ({
  use: 'export',
  from: 'scored',
  format,
  file,
  to: `${format}-${file}`,
});
const exported = (project: Project, folder: string) =>
  parseLines(project.read(`${folder}/data/train-00000-of-00001.jsonl`));

describe('replies', () => {
  test('case 13: every spelling of reasoning fills one column, through the cache and into exports', async () => {
    const messages = [
      { content: 'So 1.', reasoning: 'Hm.' },
      { content: 'So 1.', reasoning_content: 'Hm.' },
      { content: '<think>\nHm.\n</think>\n\nSo 1.' },
      { content: 'Hm.</think>So 1.' },
      { content: '<thinking>Hm.</thinking> So 1.' },
    ];
    const server = await mockServer(({ index }) => completion(messages[index] as object));
    const project = qaProject(server.url, 5, { stages: { sft: exportAs('chat', 'jsonl') } });
    await project.run();
    project.remove('.rollmill/shards');
    expect((await project.run()).calls).toBe(0);
    expect(await project.sql('select reply, reasoning from results')).toEqual(
      Array(5).fill({ reply: 'So 1.', reasoning: 'Hm.' }),
    );
    expect(exported(project, 'chat-jsonl').map((row) => row.messages[1].content)).toEqual(
      Array(5).fill('<think>\nHm.\n</think>\n\nSo 1.'),
    );
  });

  test('case 14: reasoning is never graded', async () => {
    const messages = [
      { reasoning: 'The answer is 1.', content: 'The answer is 7.' },
      { content: '<think>The answer is \\boxed{2}.</think>The answer is 7.' },
      { reasoning: 'The answer is 3.', content: null },
      { reasoning: 'It may be 9.', content: '{"answer": 4}' },
    ];
    const server = await mockServer(({ index }) => completion(messages[index] as object));
    const project = qaProject(server.url, 4);
    await project.run();
    expect(await project.column('select reward from results')).toEqual([0, 0, 0, 1]);
    expect(await project.column('select reply::json from results where ordinal = 3')).toEqual([
      { answer: 4 },
    ]);
  });

  test('case 15: a truncated reply costs one call, is counted, and is not trained on', async () => {
    const server = await mockServer((call) =>
      call.index < 2 ? completion({ content: call.index ? 'Let me' : null }, 'length') : rightAnswer(call),
    );
    const project = qaProject(server.url, 5, {
      stages: { sft: exportAs('chat', 'jsonl') },
      top: { report: 'report.html' },
    });
    const run = await project.run();
    expect(server.calls.length).toBe(5);
    expect(run.results).toMatchObject([{ rollouts: 5, scored: 5, truncated: 2 }]);
    expect(await project.sql('select status, reward from results limit 2')).toEqual(
      Array(2).fill({ status: 'truncated', reward: 0 }),
    );
    expect(project.read('report.html')).toContain('2 dropped: truncated');
    expect(exported(project, 'chat-jsonl').length).toBe(3);
    await project.run({ set: { 'stages.sft.include': ['truncated'] } });
    expect(exported(project, 'chat-jsonl').length).toBe(4);
  });

  test('case 16: a lone surrogate is repaired and flagged, in Parquet and JSONL alike', async () => {
    const server = await mockServer(({ index }) => (index === 7 ? 'a\ud83db' : `${'x'.repeat(78)}😀😀😀`));
    const project = qaProject(server.url, 20, {
      stages: { a: exportAs('rows', 'jsonl'), b: exportAs('rows', 'parquet') },
    });
    expect((await project.run()).status).toBe('complete');
    const lines = exported(project, 'rows-jsonl');
    const parquet = await readParquet(project.path('rows-parquet/data/train-00000-of-00001.parquet'));
    expect(parquet.map((row) => row.reply)).toEqual(lines.map((row) => row.reply));
    expect(lines.length).toBe(20);
    for (const file of ['jsonl', 'parquet']) {
      const files = project.path(`rows-${file}/data/*.${file}`);
      expect(await project.column(`select reply from '${files}' where repaired`)).toEqual(['a\ufffdb']);
    }
    const { stdout } = await project.cli(['sql', 'select reply from results limit 1']);
    expect(stdout).toContain('x😀…');
  });

  test('a refusal is scored, and an aborted generation is a failure', async () => {
    const answers = [
      completion({ content: null, refusal: 'I cannot.' }),
      completion({ content: '' }, 'content_filter'),
      completion({ content: 'The answer is 3.' }, 'abort'),
      { body: '<html>Bad gateway</html>' },
      completion({ content: [{ type: 'text', text: 'The answer is 5.' }] }),
    ];
    const server = await mockServer(({ index }) => answers[index]);
    const project = qaProject(server.url, 5, { model: { retries: 0 } });
    await project.run();
    expect((await project.sql('select status, reward from results')).map(Object.values)).toEqual([
      ['refused', 0],
      ['refused', 0],
      ['failed', null],
      ['failed', null],
      ['ok', 1],
    ]);
  });

  test.for([
    completion({ content: 'Let me th' }, 'insufficient_system_resource'),
    {
      body: {
        choices: [
          { finish_reason: null, message: { content: 'Let' }, error: { code: 502, message: 'Lost' } },
        ],
      },
    },
  ])('a 200 that reports a failure is never scored: %j', async (answer) => {
    const project = qaProject((await mockServer(() => answer)).url, 1, { model: { retries: 0 } });
    await project.run();
    expect(await project.sql('select status, reward from results')).toEqual([
      { status: 'failed', reward: null },
    ]);
  });

  test('a reply with nothing but space or reasoning is not trained on', async () => {
    const server = await mockServer(({ index }) => ['\n\n', '<think>Hm.</think>', '3'][index]);
    const project = qaProject(server.url, 3, { stages: { sft: exportAs('chat', 'jsonl') } });
    expect((await project.run()).exports).toMatchObject([{ rows: 1 }]);
  });

  test('a reply over the limit fails alone', async () => {
    const server = await mockServer((call) =>
      call.index === 0 ? 'x'.repeat(9 * 2 ** 20) : rightAnswer(call),
    );
    const project = qaProject(server.url, 3);
    await project.run();
    expect(await project.column('select error from results')).toEqual([
      expect.stringContaining('8 MiB'),
      null,
      null,
    ]);
    expect(server.calls.length).toBe(3);
  });
});

describe('requests and money', () => {
  test('only the settings that are given are sent, and a rollout overrides its model', async () => {
    const server = await mockServer();
    const project = qaProject(server.url, 1, {
      model: { temperature: 1, maxTokens: 9, sendSeed: false },
      rollout: { temperature: 0, system: 'Be brief.', extraBody: { top_k: 5 } },
    });
    await project.run({ set: { 'stages.made.options.instruction': '' } });
    expect(server.calls[0]?.body).toEqual({
      model: 'mock',
      temperature: 0,
      max_tokens: 9,
      top_k: 5,
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: 'What is 0 + 1?' },
      ],
    });
  });

  test('cost follows usage, with cached tokens at their own price', async () => {
    const usage = {
      prompt_tokens: 1000,
      completion_tokens: 500,
      prompt_tokens_details: { cached_tokens: 400 },
    };
    const server = await mockServer(() => completion({ content: '1' }, 'stop', { usage }));
    const project = qaProject(server.url, 10, {
      model: { price: { input: 2, output: 8, cachedInput: 0.5 } },
    });
    expect((await project.run()).cost).toBeCloseTo(10 * (0.0012 + 0.0002 + 0.004), 9);
    expect(await project.run({ set: { 'models.m.price': { input: 1, output: 2 } } })).toMatchObject({
      calls: 0,
      cost: 0,
    });
    expect(await project.column('select distinct cost from results')).toEqual([0.002]);
  });

  test('a run says when its cost is unknown', async () => {
    const run = await qaProject((await mockServer()).url, 1).run();
    expect(run.notes).toEqual([expect.stringContaining('the cost leaves out "m"')]);
  });

  test('a budget stops the run before it is overspent, and a higher one resumes', async () => {
    const server = await mockServer();
    const model = { price: { input: 0, output: 500 }, maxTokens: 20, concurrency: 64 };
    const project = qaProject(server.url, 100, { model, top: { budget: 0.305 } });
    expect(await project.run()).toMatchObject({ status: 'incomplete', calls: 30 });
    expect(await project.run({ set: { budget: 5 } })).toMatchObject({ status: 'complete', calls: 70 });
  });

  test("a model's concurrency holds across stages", async () => {
    const server = await mockServer((call) => sleep(5, rightAnswer(call)));
    const stages = { again: { use: 'rollout', from: 'made', model: 'm', temperature: 1 } };
    await qaProject(server.url, 60, { model: { concurrency: 5 }, stages }).run();
    expect([server.calls.length, server.mostOpen]).toEqual([120, 5]);
  });

  test('one slow call holds up no later shard', async () => {
    const server = await mockServer(async (call) => {
      if (call.index === 0) await until(() => server.calls.length === 5000);
      return rightAnswer(call);
    });
    const project = qaProject(server.url, 5000);
    await project.run();
    expect(await project.column('select ordinal from results')).toEqual([...Array(5000).keys()]);
  });

  test('a secret in the address is in no error', async () => {
    const secret = '0123456789abcdef0123';
    const server = await mockServer(({ index, response }) =>
      index ? failure(400, `No route ${response.req.url}`) : void response.destroy(),
    );
    const project = qaProject(server.url.replace('/v1', '/${SECRET}/v1'), 2, { model: { retries: 0 } });
    const { stdout } = await project.cli([...RUN, '--json'], { SECRET: secret });
    const errors = await project.column('select error from results');
    expect(errors).toEqual([
      expect.stringContaining('Lost the connection'),
      expect.stringContaining('/[key]/v1'),
    ]);
    expect(stdout + errors.join()).not.toContain(secret);
  });

  test('OPENAI_API_KEY goes only to its own server, and no key is stored or printed', async () => {
    const key = 'sk-test-0123456789abcdef';
    const server = await mockServer((call) =>
      call.index === 0 ? failure(400, `Bad request from ${call.headers.authorization}`) : rightAnswer(call),
    );
    const project = qaProject(server.url, 2, { top: { report: 'report.html' } });
    const sentKey = async (env: object, ...settings: string[]) => {
      const args = [`models.m.revision=${server.calls.length}`, ...settings].flatMap((setting) => [
        '--set',
        setting,
      ]);
      const { stdout, stderr } = await project.cli([...RUN, ...args], { OPENAI_BASE_URL: '', ...env });
      expect(stdout + stderr).not.toContain(key);
      return server.calls.at(-1)?.headers.authorization;
    };
    expect(await sentKey({ OPENAI_API_KEY: key })).toBeUndefined();
    expect(await sentKey({ OPENAI_API_KEY: key, OPENAI_BASE_URL: server.url })).toBe(`Bearer ${key}`);
    expect(await sentKey({ MINE: key }, 'models.m.apiKeyEnv=MINE')).toBe(`Bearer ${key}`);
    for (const entry of readdirSync(project.folder, { recursive: true, withFileTypes: true })) {
      if (entry.isFile())
        expect(readFileSync(join(entry.parentPath, entry.name), 'latin1')).not.toContain(key);
    }
    expect(await project.column('select error from calls where lasting')).toEqual([
      expect.stringContaining('[key]'),
    ]);
  });
});
