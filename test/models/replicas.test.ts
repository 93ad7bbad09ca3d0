import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { jsonl, questions } from '../support/project.ts';
import { mockServer, qaProject, rightAnswer } from '../support/server.ts';

const vllm = (root: string) => ({
  '/v1/models': { data: [{ id: 'mock', owned_by: 'vllm', root, created: Math.random() }] },
});

describe('replicas', () => {
  test('adding, reordering and removing them repeats no call, and the card names none', async () => {
    const [a, b] = [await mockServer(), await mockServer()];
    for (const { pages } of [a, b]) Object.assign(pages, vllm('/private/step-1'));
    const stages = { out: { use: 'export', from: 'scored', to: 'out' } };
    const project = qaProject(b.url, 10, { stages });
    await project.run();
    project.write('questions.jsonl', jsonl(questions(30)));
    const both = await project.run({ set: { 'models.m.baseUrl': [`${a.url}?token=hush-hush`, b.url] } });
    expect([both.calls, a.calls.length > 0, b.calls.length > 10]).toEqual([20, true, true]);
    expect(JSON.stringify(both)).not.toContain('hush');
    expect(project.read('out/README.md')).toContain('BASE_URL_2');
    expect(project.read('out/README.md')).not.toMatch(/127\.0\.0\.1|private/);
    for (const baseUrl of [[b.url, a.url], a.url])
      expect(await project.run({ set: { 'models.m.baseUrl': baseUrl } })).toMatchObject({ calls: 0 });

    Object.assign(a.pages, vllm('/private/step-2'));
    await expect(project.run({ set: { 'models.m.baseUrl': [a.url, b.url] } })).rejects.toThrow(
      'different weights',
    );
  });

  test('a dead one is routed around, and taken back when it returns', async () => {
    const back = await mockServer();
    back.stop();
    const steady = await mockServer(async (call) => {
      if (steady.calls.length === 5) await back.restart();
      if (back.calls.length === 0) await sleep(50);
      return rightAnswer(call);
    });
    const project = qaProject([back.url, steady.url], 200, { model: { concurrency: 2, retries: 0 } });
    expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
    expect(back.calls.length).toBeGreaterThan(0);
  });

  test('a hung one gets no more calls, and loses those that it holds', async () => {
    const [hung, steady] = [await mockServer(() => undefined), await mockServer()];
    const project = qaProject([hung.url, steady.url], 100, { model: { concurrency: 8, patience: 1 } });
    expect(await project.run()).toMatchObject({ status: 'complete', failed: 0 });
    expect(steady.calls.length).toBe(100);
    expect(hung.calls.length).toBeLessThan(16);
  });
});

describe('the weights that a server names', () => {
  const sglang = (version: string) => ({
    '/v1/models': { data: [{ id: 'mock', owned_by: 'sglang', root: 'mock' }] },
    '/get_model_info': { model_path: '/ckpt', weight_version: version },
  });
  const ollama = (digest: string) => ({
    '/v1/models': { data: [{ id: 'mock:latest', owned_by: 'library' }] },
    '/api/tags': { models: [{ name: 'mock:latest', digest }] },
  });

  test.for([vllm, sglang, ollama])(
    'are the revision, and are remembered while it is down (%#)',
    async (pagesOf) => {
      const server = await mockServer();
      const project = qaProject(server.url, 5);
      const callsWith = async (weights: string) => {
        Object.assign(server.pages, pagesOf(weights));
        const { calls, revisions } = await project.run();
        expect(revisions.m).toContain(weights);
        return calls;
      };
      expect([await callsWith('one'), await callsWith('one'), await callsWith('two')]).toEqual([5, 0, 5]);
      server.stop();
      const offline = await project.run();
      expect(offline).toMatchObject({ status: 'complete', calls: 0 });
      expect(offline.notes.join()).toMatch(/last ones were used.*two/);
    },
  );

  test('do not count beside a revision of your own', async () => {
    const server = await mockServer();
    const project = qaProject(server.url, 5, { model: { revision: 'mine' } });
    for (const weights of ['one', 'two']) {
      Object.assign(server.pages, vllm(weights));
      await project.run();
    }
    expect(server.calls.length).toBe(5);
  });

  test('stop a run if they change in it, and no new reply passes for an old one', async () => {
    const server = await mockServer(() => {
      if (server.calls.length === 20) Object.assign(server.pages, vllm('two'));
      return server.calls.length < 20 ? 'old' : 'new';
    });
    Object.assign(server.pages, vllm('one'));
    const project = qaProject(server.url, 100, { model: { concurrency: 4 } });
    expect(await project.run()).toMatchObject({
      status: 'incomplete',
      reason: expect.stringContaining('from one to two'),
    });
    expect(await project.column('select distinct reply from calls where reply is not null')).toEqual(['old']);
    expect(await project.run()).toMatchObject({ status: 'complete', calls: 100 });
  });

  test('must be confirmed by a server that was down at planning', async () => {
    const server = await mockServer();
    Object.assign(server.pages, vllm('one'));
    const project = qaProject(server.url, 5);
    await project.run();
    server.stop();
    Object.assign(server.pages, vllm('two'));
    project.write('questions.jsonl', jsonl(questions(6)));
    const result = await project.run({
      onMessage: (text) => void (/trying again/.test(text) && server.restart()),
    });
    expect([result.reason, server.calls.length]).toEqual([expect.stringContaining('from one to two'), 5]);
  });

  test('leave no trace of a dry run', async () => {
    const server = await mockServer();
    Object.assign(server.pages, vllm('one'));
    const project = qaProject(server.url, 5, {
      model: { batch: true, maxTokens: 1000, price: { input: 0, output: 100 } },
      top: { budget: 1 },
    });
    const { stdout } = await project.cli(['run', 'pipeline.yaml', '--dry-run', '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ calls: 5, cost: 0.25 });
    const written = project.has('.rollmill') ? readdirSync(project.path('.rollmill')) : [];
    expect([server.calls, written.filter((name) => /servers|spend|batches/.test(name))]).toEqual([[], []]);
  });
});
