import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseLines } from '../support/environment.ts';
import { higherNumber, reportTable, served } from '../support/judge.ts';
import { jsonl, Project } from '../support/project.ts';
import { type Call, completion, mockServer } from '../support/server.ts';
import { taskSource } from '../support/tasks.ts';

const pipeline = (pairs: object, models: object, options = {}) => ({
  report: 'report.html',
  models: {
    warm: { provider: 'scripted', policy: 'chosen' },
    curt: { provider: 'scripted', policy: 'rejected' },
    ...models,
  },
  stages: {
    pairs: { task: 'style', ...pairs },
    sides: { use: 'rollout', from: 'pairs', model: ['warm', 'curt'] },
    scored: { use: 'score', from: 'sides', options },
    kept: { use: 'select', from: 'scored', where: 'correct' },
    dpo: { use: 'export', from: 'kept', format: 'source', file: 'jsonl', to: 'dpo' },
    rows: { use: 'export', from: 'scored', file: 'jsonl', to: 'rows' },
  },
});
const exported = (project: Project, folder: string) =>
  project.read(`${folder}/data/${readdirSync(project.path(folder, 'data'))[0]}`);

const part = ({ body }: Call) => /warmly|curtly/.exec(body.messages[0]?.content ?? '')?.[0] ?? 'prompt';

test('an author writes each side at its own temperature, and no steering reaches an export', async () => {
  let prompts = 0;
  const author = await mockServer((call) => {
    if (part(call) === 'prompt') return `"Message ${[1, 1, 2, 3][prompts++] ?? prompts}"`;
    const isWarm = part(call) === 'warmly';
    if (call.index === 2 && isWarm) return completion({ content: 'Oh dear, I' }, 'length');
    return isWarm && call.index !== 3 ? 'So glad to hear it!' : 'Noted.';
  });
  const project = new Project({
    'pipeline.yaml': pipeline(
      { use: 'generate', count: 3, options: { chosenSystem: 'Answer warmly.' } },
      { author: served(author.url, { concurrency: 1, maxTokens: 99 }) },
    ),
  });
  await project.run({ workers: 1 });
  const sent = new Set(
    author.calls.map((call) => `${part(call)} ${call.body.temperature} ${call.body.max_tokens}`),
  );
  expect(sent).toEqual(new Set(['prompt 0.8 99', 'warmly 0.7 99', 'curtly 0.4 99']));
  expect(await project.column("select reason from rejects where stage = 'pairs'")).toEqual([
    'duplicate',
    'the chosen reply was truncated',
    'the two replies are equal',
  ]);
  expect(parseLines(exported(project, 'dpo'))).toEqual(
    [1, 5, 6].map((n) => ({ prompt: `Message ${n}`, chosen: 'So glad to hear it!', rejected: 'Noted.' })),
  );
  expect(exported(project, 'rows') + project.read('rows/README.md')).not.toMatch(/warmly|curtly/);
  expect(project.read('rows/README.md')).toContain('\n  author:\n');
  expect(reportTable(project, 'length-only baseline')).toMatchObject([
    { Pairs: '3', 'Longer is chosen': '1.000' },
  ]);
  // Three calls for each of six prompts, less the two sides of the repeated one.
  expect(author.calls.length).toBe(16);
  project.remove('.rollmill/shards');
  expect((await project.run({ workers: 1 })).calls).toBe(0);
  await project.run({ workers: 1, set: { 'stages.pairs.options.rejectedTemperature': 0.3 } });
  expect(author.calls.slice(16).map(part)).toEqual(Array(5).fill('curtly'));
});

test("an author that is always asked the same writes each candidate's problem anew", async () => {
  const author = await mockServer(() => String(author.calls.length));
  const fields = `roles: ['author'], score: () => 1,
    generate: async (_, __, ___, { models }) => ({ n: Number((await models.author.chat('Pick a number.')).text) }),`;
  const project = new Project({
    'task.ts': taskSource(fields),
    'pipeline.yaml': {
      models: { author: served(author.url) },
      stages: { made: { use: 'generate', task: './task.ts', count: 20 } },
    },
  });
  expect((await project.run()).calls).toBe(20);
  expect((await project.run({ set: { 'stages.made.count': 21 } })).calls).toBe(1);
  expect(await project.column('select count(*) from problems')).toEqual([21]);
});

test('an author that only repeats itself is soon given up on', async () => {
  const author = await mockServer((call) => part(call));
  const project = new Project({
    'pipeline.yaml': pipeline({ use: 'generate', count: 5 }, { author: served(author.url) }),
  });
  const { notes, calls } = await project.run();
  expect(notes.join()).toContain('ran out after 1 distinct problem');
  expect(calls).toBeLessThan(200);
});

test('a judge confirms a loaded pair only if the chosen side wins in both orders', async () => {
  const judge = await mockServer(higherNumber);
  const pairs = [
    ['2', '1'],
    ['1', '2'],
    ['5 a', '5 b'],
    ['same', 'same '],
  ].map(([chosen, rejected], index) => ({ prompt: `Hello ${index}`, chosen, rejected }));
  const project = new Project({
    'pairs.jsonl': jsonl(pairs),
    'pipeline.yaml': pipeline(
      { use: 'load', path: 'pairs.jsonl' },
      { judge: served(judge.url) },
      { judge: true },
    ),
  });
  expect((await project.run()).calls).toBe(6);
  expect(parseLines(exported(project, 'dpo'))).toEqual([pairs[0]]);
  await project.run({ set: { 'stages.scored.options.judge': false } });
  expect(parseLines(exported(project, 'dpo'))).toEqual(pairs.slice(0, 3));
});
