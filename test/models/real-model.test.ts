import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { referenceFile, size, until } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { llamaServer, SMOLLM, smolLm } from '../support/real-model.ts';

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
