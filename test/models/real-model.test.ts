import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need, program, referenceFile, size, until } from '../support/environment.ts';
import { jsonl, Project, start } from '../support/project.ts';
import { llamaServer, SMOLLM, smolLm } from '../support/real-model.ts';
import { mockServer } from '../support/server.ts';

// Prompt tokens and greedy replies from Python's transformers 5.27.1, in 32-bit floats.
// Every token there leads by a logit or more, so rounding on other CPUs cannot change it.
const REFERENCE = [
  {
    question: 'What is the capital of Japan?',
    answer: 'Tokyo',
    tokens: 37,
    said: 'The capital of Japan is Tokyo.',
  },
  {
    question: 'What is the capital of Germany?',
    answer: 'Berlin',
    tokens: 37,
    said: 'The capital of Germany is Berlin.',
  },
];

const referenceProject = (model: object) =>
  new Project({
    'questions.jsonl': jsonl(REFERENCE),
    'pipeline.yaml': {
      models: { m: { temperature: 0, maxTokens: 12, ...model } },
      stages: {
        made: { use: 'load', task: 'qa', path: 'questions.jsonl', options: { instruction: '' } },
        replies: { use: 'rollout', from: 'made', model: 'm' },
        scored: { use: 'score', from: 'replies' },
      },
    },
  });

test('a local model says what transformers says, and obeys its limits', async (context) => {
  const weights = await smolLm(context);
  const project = referenceProject({ provider: 'local', model: SMOLLM });
  const replies = async (set = {}) => {
    await project.run({ set });
    return (await project.sql('select input_tokens, reply, status, reward from results')).map(Object.values);
  };
  const expected = REFERENCE.map(({ tokens, said }) => [tokens, said, 'ok', 1]);
  expect(await replies()).toEqual(expected);
  expect(await replies({ 'models.m.model': weights })).toEqual(expected);
  expect((await replies({ 'models.m.maxTokens': 2 }))[0]).toEqual([37, 'The capital', 'truncated', 0]);
  expect((await replies({ 'models.m.stop': ' is' }))[0]).toEqual([37, 'The capital of Japan', 'ok', 0]);
  await replies({ 'models.m.contextSize': 64, 'stages.replies.system': 'Think. '.repeat(64) });
  expect(await project.column('select error from results')).toEqual(
    Array(2).fill(expect.stringContaining('Raise "contextSize"')),
  );
});

test('a local model that is not there is a mistake, and a file that is no model stops the run', async () => {
  const project = referenceProject({ provider: 'local', model: './absent.gguf' });
  await expect(project.run()).rejects.toThrow(/pipeline\.yaml:\d+: .*There is no .*absent\.gguf/);
  project.write('absent.gguf', 'not a model');
  expect(await project.run()).toMatchObject({
    status: 'incomplete',
    reason: expect.stringContaining('Cannot load'),
  });
});

test('llama-server says what transformers says', async (context) => {
  const project = referenceProject({
    provider: 'openai',
    model: 'smollm2',
    baseUrl: await llamaServer(context),
  });
  await project.run();
  expect((await project.sql('select input_tokens, reply from results')).map(Object.values)).toEqual(
    REFERENCE.map(({ tokens, said }) => [tokens, said]),
  );
});

test.for(['local', 'openai'])(
  'GSM8K through %s: killed halfway, it resumes; run again, it makes no call',
  async (provider, context) => {
    const path = referenceFile(context, 'reasoning/gsm8k_test.jsonl');
    const count = size(12, 150);
    await smolLm(context);
    const place =
      provider === 'local'
        ? { model: SMOLLM, threads: 1 }
        : { model: 'smollm2', baseUrl: await llamaServer(context) };
    const project = new Project({
      'pipeline.yaml': {
        report: 'report.html',
        models: { m: { provider, ...place, concurrency: 4, temperature: 0, maxTokens: size(32, 256) } },
        stages: {
          gsm: { use: 'load', task: 'qa', path },
          first: { use: 'select', from: 'gsm', where: `ordinal < ${count}` },
          replies: { use: 'rollout', from: 'first', model: 'm' },
          scored: { use: 'score', from: 'replies' },
          rows: { use: 'export', from: 'scored', to: 'out' },
        },
      },
    });
    const journaled = () => {
      const files = project.has('.rollmill/journal') ? readdirSync(project.path('.rollmill/journal')) : [];
      const segment = files.find((name) => name.endsWith('.jsonl'));
      return segment ? project.read(`.rollmill/journal/${segment}`).split('\n').length - 1 : 0;
    };
    const killed = project.start(['run', 'pipeline.yaml']);
    await until(() => journaled() >= count / 2);
    killed.child.kill('SIGKILL');
    await killed.ended;
    const saved = journaled();
    expect(saved).toBeLessThan(count);

    expect(await project.run()).toMatchObject({
      status: 'complete',
      calls: count - saved,
      results: [{ scored: count }],
      exports: [{ rows: count, published: true }],
    });
    expect(await project.run()).toMatchObject({ calls: 0, built: 0, reused: count });
    expect(project.read('report.html')).toContain('Transcripts');
  },
);

test('llama-server names its weights, and two of them share the calls', async (context) => {
  const command = need(context, program('llama-server'), 'llama-server');
  const quantize = need(context, program('llama-quantize'), 'llama-quantize');
  const spare = [await mockServer(), await mockServer()];
  for (const server of spare) server.stop();
  const [one, two] = spare.map(({ url }) => url) as [string, string];
  const project = referenceProject({ provider: 'openai', model: 'nightly', baseUrl: one, maxTokens: 2 });
  const write = async (file: string, type: string) =>
    expect(
      (await start(quantize, [await smolLm(context), project.path(file), type, '1'], '.').ended).code,
    ).toBe(0);
  async function serve(url: string, file: string) {
    const settings = ['--alias', 'nightly', '--threads', '1', '--ctx-size', '1024', '--no-warmup'];
    const { child, ended, output } = start(
      command,
      ['--model', project.path(file), '--port', new URL(url).port, ...settings],
      '.',
    );
    // It answers 503 while it loads, which rollmill must wait out.
    await until(() => fetch(`${url}/models`).catch(() => false));
    return { output, stop: () => child.kill('SIGKILL') && ended };
  }
  await write('a.gguf', 'Q8_0');
  await write('b.gguf', 'Q4_0');

  let first = await serve(one, 'a.gguf');
  expect(await project.run()).toMatchObject({
    calls: 2,
    revisions: { m: expect.stringContaining('a.gguf') },
  });
  await first.stop();
  first = await serve(one, 'a.gguf');
  const second = await serve(two, 'a.gguf');
  for (const url of [one, two]) await until(async () => (await fetch(`${url}/models`)).ok);
  const both = { 'models.m.baseUrl': [two, one], 'stages.replies.samples': 3 };
  expect(await project.run({ set: both })).toMatchObject({ status: 'complete', calls: 4 });
  for (const { output } of [first, second]) expect(output.stderr).toContain('eval time');

  await first.stop();
  expect(await project.run({ set: { ...both, 'stages.replies.samples': 4 } })).toMatchObject({
    calls: 2,
    failed: 0,
  });
  first = await serve(one, 'b.gguf');
  expect(await project.run()).toMatchObject({
    calls: 2,
    revisions: { m: expect.stringContaining('b.gguf') },
  });
  await expect(project.run({ set: both })).rejects.toThrow('different weights');

  // New weights at an old path show in their size.
  await first.stop();
  await write('b.gguf', 'Q8_0');
  await serve(one, 'b.gguf');
  expect(await project.run()).toMatchObject({ calls: 2 });
});
