import { cpSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jsonl, Project, questions } from '../support/project.ts';
import { completion, failure, mockServer, qaPipeline, qaProject, rightAnswer } from '../support/server.ts';

const TASK = `import { defineTask, z } from 'rollmill';
import { wording } from './wording.ts';
import { points } from './points.ts';
export default defineTask({
  name: 'own', summary: '',
  options: { score: { bonus: z.number().default(0) } },
  data: z.object({ question: z.string(), answer: z.string() }),
  prompt: ({ question }) => wording(question),
  score: (_, reply, { options }) => ({ criteria: { points: points() + options.bonus, length: reply.text.length } }),
  weights: { points: 1, length: 0 },
});`;

function ownTaskProject(url: string) {
  const made = { use: 'load', task: './task.ts', path: 'questions.jsonl' };
  const project = qaProject(url, 20, { stages: { made } });
  project.write('task.ts', TASK);
  project.write('wording.ts', 'export const wording = (text: string) => text;');
  project.write('points.ts', 'export const points = () => 1;');
  return project;
}

test('case 4: whatever changes the request makes new calls', async () => {
  const server = await mockServer();
  const project = ownTaskProject(server.url);
  await project.run();
  const changes = {
    'stages.replies.system': 'Be brief.',
    'stages.replies.temperature': 0.5,
    'models.m.temperature': 0.25,
    'stages.replies.extraBody': { tools: [{ type: 'function', function: { name: 'add' } }] },
    'models.m.extraBody': { response_format: { type: 'json_object' } },
    'models.m.model': 'other',
    'models.m.revision': 2,
    'models.m.maxTokensField': 'max_completion_tokens',
  };
  for (const [path, value] of Object.entries(changes)) {
    expect((await project.run({ set: { [path]: value } })).calls, path).toBe(20);
  }
  project.write('wording.ts', "export const wording = (text: string) => text + ' Think.';");
  await project.run();
  expect(server.calls.length).toBe(20 * 10);
  expect(server.calls.at(-1)?.prompt).toMatch(/ Think\.$/);
});

test('case 5: what leaves the request alone makes no call', async () => {
  const server = await mockServer();
  const first = qaProject(server.url, 20);
  await first.run();
  const project = new Project();
  cpSync(first.folder, project.folder, { recursive: true });
  rmSync(first.folder, { recursive: true });
  expect(await project.run()).toMatchObject({ built: 0, calls: 0, reused: 20 });
  expect(await project.run({ set: { 'models.m.concurrency': 3 }, workers: 1 })).toMatchObject({ built: 0 });

  project.write('questions.jsonl', jsonl(questions(20).reverse()));
  await project.run();
  expect(await project.column('select answer from results limit 1')).toEqual(['20']);
  project.write(
    'pipeline.yaml',
    qaPipeline(server.url, { stages: { best: { use: 'select', from: 'scored' } } }),
  );
  expect((await project.run()).built).toBe(1);
  expect(server.calls.length).toBe(20);

  project.write('questions.jsonl', jsonl(questions(21)));
  expect(await project.run()).toMatchObject({ calls: 1, reused: 20 });
  expect(server.calls.length).toBe(21);
});

test('case 6: an edited scorer, option or weight gives new scores with the server gone', async () => {
  const server = await mockServer(() => 'four');
  const project = ownTaskProject(server.url);
  await project.run();
  server.stop();
  const rewards = async (set = {}) => {
    expect(await project.run({ set })).toMatchObject({ status: 'complete', calls: 0 });
    return project.column('select distinct reward from results');
  };
  project.write('points.ts', 'export const points = () => 2;');
  expect(await rewards()).toEqual([2]);
  project.write('task.ts', TASK.replace('points() +', '3 * points() +'));
  expect(await rewards()).toEqual([6]);
  expect(await rewards({ 'stages.scored.options.bonus': 1 })).toEqual([7]);
  expect(await rewards({ 'stages.scored.weights.length': 0.5 })).toEqual([8]);
  expect(await rewards()).toEqual([6]);
});

test('case 7: each sample is its own call, and more samples keep the first', async () => {
  const server = await mockServer();
  server.handler = () => `reply ${server.calls.length}`;
  const project = qaProject(server.url, 5, { rollout: { samples: 4 } });
  expect((await project.run()).calls).toBe(20);
  const firstFour = 'select problem_id, sample, reply from results where sample < 4';
  const before = await project.sql(firstFour);
  expect((await project.run()).calls).toBe(0);
  expect((await project.run({ set: { 'stages.replies.samples': 6 } })).calls).toBe(10);
  expect(await project.sql(firstFour)).toEqual(before);
  expect(
    await project.sql(
      'select count(distinct reply) a, count(distinct (problem_id, sample)) b, count(*) c from results',
    ),
  ).toEqual([{ a: 30, b: 30, c: 30 }]);
  expect(new Set(server.calls.map(({ body }) => body.seed)).size).toBe(30);
});

test('case 3: only the failed calls are made again, and the earlier attempt stays', async () => {
  const server = await mockServer((call) =>
    call.index < 5 ? failure(500, 'out of memory') : call.index < 20 ? 'The answer is 0.' : rightAnswer(call),
  );
  const project = qaProject(server.url, 100, { model: { retries: 0 } });
  const first = await project.run();
  expect(first).toMatchObject({ status: 'incomplete', failed: 5 });
  server.handler = rightAnswer;
  expect(await project.run()).toMatchObject({ status: 'complete', calls: 5 });
  expect(server.calls.length).toBe(105);
  const counts = 'select count(*) from results group by reward order by reward desc nulls last';
  expect(await project.column(counts)).toEqual([85, 15]);
  expect(await project.column(counts, first.id)).toEqual([80, 15, 5]);
});

test('a lasting failure waits for --retry-failed', async () => {
  const server = await mockServer((call) =>
    call.index === 3 ? failure(400, 'too long') : rightAnswer(call),
  );
  const project = qaProject(server.url, 100);
  await project.run();
  server.handler = rightAnswer;
  expect(await project.run()).toMatchObject({ calls: 0, failed: 1 });
  expect(await project.run({ retryFailed: true })).toMatchObject({ calls: 1, failed: 0 });
  expect(await project.run()).toMatchObject({ calls: 0, failed: 0, built: 0 });
});

test('--fresh buys one new set of replies, resumes, and deletes nothing', async () => {
  const server = await mockServer(() => 'old');
  const project = qaProject(server.url, 10, { model: { retries: 0 } });
  const old = await project.run();
  server.handler = ({ index }) => (index < 4 ? failure(500, 'down') : 'new');
  expect((await project.run({ fresh: ['replies'] })).status).toBe('incomplete');
  server.handler = () => 'new';
  expect((await project.run({ fresh: ['replies'] })).calls).toBe(4);
  expect((await project.run()).calls).toBe(0);
  expect(await project.column('select distinct reply from results')).toEqual(['new']);
  expect(await project.column('select distinct reply from results', old.id)).toEqual(['old']);

  project.write('pipeline.yaml', project.read('pipeline.yaml').replaceAll('replies', 'answers'));
  expect((await project.run({ set: { name: 'renamed' } })).calls).toBe(0);
  expect(await project.column('select distinct reply from results')).toEqual(['new']);
});

test('the full run reuses the replies of a limited one', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 30);
  expect((await project.run({ limit: 7 })).calls).toBe(7);
  expect(await project.run()).toMatchObject({ calls: 23, reused: 7 });
});

test('lost or damaged shards and indexes cost no call', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 30);
  await project.run();
  const before = await project.sql('select * exclude (run) from results');
  for (const folder of ['shards', 'journal']) {
    for (const name of readdirSync(project.path('.rollmill', folder))) {
      if (!name.endsWith('.jsonl')) truncateSync(project.path('.rollmill', folder, name), 40);
    }
  }
  expect(await project.run()).toMatchObject({ status: 'complete', calls: 0 });
  expect(await project.sql('select * exclude (run) from results')).toEqual(before);
});

test('a moved server keeps its replies only under an id', async () => {
  const [one, other] = [await mockServer(), await mockServer()];
  const project = qaProject(one.url, 5);
  await project.run();
  expect((await project.run({ set: { 'models.m.baseUrl': other.url } })).calls).toBe(5);
  await project.run({ set: { 'models.m.id': 'cluster' } });
  expect(
    (await project.run({ set: { 'models.m.id': 'cluster', 'models.m.baseUrl': other.url } })).calls,
  ).toBe(0);
});

test('a stage says when its replies came from several models', async () => {
  const server = await mockServer(({ index }) =>
    completion({ content: '1' }, 'stop', { model: `v${index % 2}` }),
  );
  const project = qaProject(server.url, 4);
  await project.run();
  expect((await project.run()).notes.join()).toContain('several models (v0, v1)');
});
