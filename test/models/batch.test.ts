import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { batchServer, errorLine, indexOf, type Line, replyLine } from '../support/batch-server.ts';
import { size, until } from '../support/environment.ts';
import { jsonl, Project, questions } from '../support/project.ts';
import { qaPipeline, qaProject } from '../support/server.ts';

const RUN = ['run', 'pipeline.yaml'];
// A reply has 20 tokens, so it costs two cents live and one in a batch.
const model = { batch: true, maxTokens: 20, price: { input: 0, output: 1000 } };
const replies = (lines: Line[]) => ({ output: lines.map((line) => replyLine(line)) });
const sizes = ({ batches }: { batches: { lines: Line[] }[] }) => batches.map(({ lines }) => lines.length);
const indexes = (lines: Line[] = []) => lines.map(indexOf).sort((a, b) => a - b);

test('case 2: a restart polls the same batch, and resends only what it lacks', async () => {
  const server = await batchServer();
  server.end = () => undefined;
  // Exactly enough for 40 replies, and for the 5 lines that may have been billed without one.
  const project = qaProject(server.url, 40, { model, top: { budget: 0.45 } });
  const { child, ended, output } = project.start(RUN);
  await until(() => output.stderr.includes('waiting for batch batch_0'));
  child.kill('SIGKILL');
  await ended;
  server.end = (lines, number) =>
    number > 0
      ? replies(lines)
      : {
          ...replies(lines.filter((line) => indexOf(line) >= 5).reverse()),
          errors: lines.filter((line) => indexOf(line) < 3).map((line) => errorLine(line, 500, 'Oops')),
        };
  expect(await project.run()).toMatchObject({ status: 'complete', calls: 40, cost: expect.closeTo(0.4) });
  expect([sizes(server), indexes(server.batches[1]?.lines)]).toEqual([
    [40, 5],
    [0, 1, 2, 3, 4],
  ]);
  expect(server.batches[0]?.lines[0]).toMatchObject({ method: 'POST', url: '/v1/chat/completions' });
  expect(await project.sql('select distinct reward, cost from results')).toEqual([{ reward: 1, cost: 0.01 }]);
  expect(await project.column('select distinct cost from calls')).toEqual([0.01]);
  expect(readdirSync(project.path('.rollmill/batches'))).toEqual([]);

  // The replies keep their price when the model goes live, and none is bought again.
  project.write('questions.jsonl', jsonl(questions(41)));
  expect(await project.run({ set: { 'models.m.batch': false } })).toMatchObject({ calls: 1 });
  expect(await project.column('select sum(cost) from results')).toEqual([expect.closeTo(0.42)]);
  expect([server.live, server.batches.length]).toEqual([1, 2]);
});

test.for(['upload', 'create'] as const)('a kill before the answer to %s buys one batch', async (step) => {
  const server = await batchServer();
  const project = qaProject(server.url, 10, { model, top: { budget: 0.1 } });
  const { child, ended } = project.start(RUN);
  server.answers = (done) => done !== step || !child.kill('SIGKILL');
  await ended;
  server.answers = () => true;
  expect(await project.run()).toMatchObject({ status: 'complete', calls: 10 });
  expect(sizes(server)).toEqual([10]);
});

test('a lost answer makes no second batch, and expired and cancelled ones keep what they did', async () => {
  const server = await batchServer();
  server.answers = (step) => step === 'upload' || server.batches.length > 1;
  server.end = (lines, number) =>
    [
      {
        status: 'expired',
        ...replies(lines.slice(0, 4)),
        errors: lines.slice(4).map(({ custom_id }) => ({
          custom_id,
          response: null,
          error: { code: 'batch_expired', message: 'Expired' },
        })),
      },
      {
        status: 'cancelled',
        ...replies(lines.slice(0, 2)),
        errors: lines.slice(2, 3).map((line) => errorLine(line, 400, 'Too long')),
      },
    ][number] ?? replies(lines);
  const project = qaProject(server.url, 10, { model, top: { budget: 0.1 } });
  await project.run();
  expect(sizes(server)).toEqual([10, 6, 3]);
  expect(await project.sql('select error, count(*) n from results group by 1 order by 2')).toEqual([
    { error: 'HTTP 400: Too long', n: 1 },
    { error: null, n: 9 },
  ]);
});

test("a batch that is refused stops the run with the server's words", async () => {
  const server = await batchServer();
  server.end = () => ({
    status: 'failed',
    faults: [{ code: 'model_not_found', line: 1, message: 'No such model' }],
  });
  const result = await qaProject(server.url, 10, { model }).run();
  expect(result).toMatchObject({ status: 'incomplete', reason: expect.stringContaining('No such model') });
  expect(sizes(server)).toEqual([10]);
});

test('a full queue gets smaller batches, and a budget holds no more than it covers', async () => {
  const server = await batchServer();
  const message = 'Enqueued token limit reached for mock. Limit: 200 enqueued tokens.';
  server.end = (lines) =>
    lines.length > 30
      ? { status: 'failed', faults: [{ code: 'token_limit_exceeded', line: null, message }] }
      : replies(lines);
  const result = await qaProject(server.url, 100, { model, top: { budget: 0.6 } }).run();
  expect(result).toMatchObject({
    status: 'incomplete',
    calls: 60,
    reason: expect.stringContaining('$0.60 is spent'),
  });
  expect(sizes(server).filter((count) => count > 30).length).toBeLessThanOrEqual(2);
});

test('Ctrl-C leaves the batch running, and its replies are kept though nobody asks for them', async () => {
  const server = await batchServer();
  const { end } = server;
  server.end = () => undefined;
  const project = qaProject(server.url, 10, { model });
  const { child, ended } = project.start(RUN);
  await until(() => server.batches[0]?.polls);
  child.kill('SIGINT');
  expect((await ended).code).toBe(1);
  server.end = end;
  const other = await project.run({ set: { 'stages.replies.system': 'Be brief.', 'models.m.batch': false } });
  expect(other.notes.join()).toContain('its replies are kept');
  expect(await project.run()).toMatchObject({ status: 'complete', calls: 0 });
  expect(sizes(server)).toEqual([10]);
});

test('a large job and its judge each go out in full batches, all at once', async () => {
  const [rows, batchSize] = [size(4500, 120_000), size(2500, 50_000)];
  const [policy, judge] = [await batchServer(), await batchServer()];
  const first = Math.min(2, Math.floor(rows / batchSize) + 1);
  policy.end = (lines) => (policy.batches.length >= first ? replies(lines) : undefined);
  judge.end = (lines) =>
    judge.batches.length >= first ? { output: lines.map((line) => replyLine(line, 'yes')) } : undefined;
  const pipeline = qaPipeline(policy.url, { model: { batch: true, batchSize } });
  const project = new Project({
    'questions.jsonl': jsonl(questions(rows)),
    'task.mjs': `import { defineTask, z } from 'rollmill';
      export default defineTask({
        name: 'judged', summary: 'Judged.', data: z.object({ question: z.string() }),
        prompt: ({ question }) => question,
        roles: ['judge'], weights: { good: 1 },
        score: async (data, reply, { models }) => {
          const { text } = await models.judge.chat(reply.text);
          return { criteria: { good: Number(text === 'yes') } };
        },
      });`,
    'pipeline.yaml': {
      models: { ...pipeline.models, judge: { ...pipeline.models.m, baseUrl: judge.url } },
      stages: { ...pipeline.stages, made: { ...pipeline.stages.made, task: './task.mjs' } },
    },
  });
  expect(await project.run()).toMatchObject({ status: 'complete', calls: 2 * rows });
  expect(await project.column('select sum(reward) from results')).toEqual([rows]);
  expect(Math.max(...sizes(policy))).toBe(batchSize);
  for (const server of [policy, judge]) expect(server.batches.length).toBeLessThanOrEqual(size(4, 10));
});

test.runIf(size(0, 1))('no file is over 200 MB', async () => {
  const server = await batchServer();
  const rollout = { system: 'x'.repeat(100_000) };
  expect(await qaProject(server.url, 2100, { model, rollout }).run()).toMatchObject({ calls: 2100 });
  expect(server.batches.map(({ bytes }) => bytes <= 200e6)).toEqual([true, true]);
});
