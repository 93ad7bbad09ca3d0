import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readLines, until } from '../support/environment.ts';
import { readParquet } from '../support/parquet.ts';
import { failure, mockServer, qaProject } from '../support/server.ts';
import { sumsProject } from '../support/tasks.ts';

const RUN = ['run', 'pipeline.yaml'];
const out = { use: 'export', from: 'scored', format: 'chat', file: 'jsonl', to: 'out' };
const DATA = 'out/data/train-00000-of-00001.jsonl';

test('chat holds what the model was sent and what it said, and the card names the files', async () => {
  const server = await mockServer();
  const inOrder = { ...out, shuffle: false };
  const stages = { out: inOrder, table: { ...inOrder, file: 'parquet', to: 'table' } };
  const project = qaProject(server.url, 3, {
    rollout: { system: 'Be brief.' },
    model: { concurrency: 1 },
    stages,
  });
  await project.run();
  const expected = server.calls.map(({ body, index }) => ({
    messages: [...body.messages, { role: 'assistant', content: `The answer is ${index + 1}.` }],
  }));
  expect(readLines(project.path(DATA))).toEqual(expected);
  expect(await readParquet(project.path('table/data/train-00000-of-00001.parquet'))).toEqual(expected);
  expect(parse(project.read('out/README.md').split('---')[1] as string).configs).toEqual([
    { config_name: 'default', data_files: [{ split: 'train', path: 'data/train-*.jsonl' }] },
  ]);
});

test('the card says when replies are scripted', async () => {
  const project = sumsProject(3, { out });
  await project.run();
  expect(project.read('out/README.md')).toContain('| expert | a scripted player, not a model | 3 |');
});

test('a limited, incomplete, empty or gated run leaves the last export as it was', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 10, {
    model: { retries: 0 },
    stages: { best: { use: 'select', from: 'scored' }, out: { ...out, from: 'best' } },
    top: {
      gates: [{ name: 'accuracy', sql: 'select avg(reward) >= 0.5, avg(reward) as mean from results' }],
    },
  });
  await project.run();
  const published = project.read(DATA);
  const attempt = async (code: number, said: string, ...args: string[]) => {
    const ended = await project.cli([...RUN, ...args]);
    expect([ended.code, ended.stdout]).toEqual([code, expect.stringContaining(said)]);
    expect(project.read(DATA)).toBe(published);
  };
  await attempt(0, 'the run was limited', '--limit', '2');
  await attempt(0, 'it has no rows, since "best" kept none of 10 rows', '--set', 'stages.best.where=false');
  server.handler = () => 'The answer is 0.';
  await attempt(3, 'Gate FAILED: accuracy (it gave false, mean = 0)', '--set', 'models.m.revision=2');
  server.handler = () => failure(500, 'down');
  await attempt(1, 'the run is incomplete', '--set', 'models.m.revision=3');
  expect(readdirSync(project.folder).toSorted()).toEqual([
    '.rollmill',
    'out',
    'pipeline.yaml',
    'questions.jsonl',
  ]);
});

test.for([
  'select avg(reward) > 0 from results where false',
  'select true from results where false',
  'select ordinal > 0 from results',
])('the gate "%s" fails', async (sql) => {
  expect((await sumsProject(3, {}, { gates: [{ name: 'g', sql }] }).run()).status).toBe('gates_failed');
});

test('an export is replaced whole, and comes back if it is deleted', async () => {
  const project = sumsProject(10, { out });
  await project.run();
  await project.run({ set: { 'stages.out.file': 'parquet' } });
  expect(readdirSync(project.path('out/data'))).toEqual(['train-00000-of-00001.parquet']);
  project.remove('out/data');
  await project.run();
  expect(readLines(project.path(DATA)).length).toBe(10);
});

test('a folder with files that are not ours is refused before any call', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 3, { stages: { out } });
  project.write('out/notes.txt', 'mine');
  await expect(project.run()).rejects.toThrow('holds "notes.txt", which rollmill did not write');
  expect([server.calls.length, project.read('out/notes.txt')]).toEqual([0, 'mine']);
});

test.for(['jsonl', 'parquet'])(
  "source, as %s, holds each problem once in its task's columns, and loads back",
  async (file) => {
    const project = sumsProject(20, {
      made: { use: 'generate', task: './task.ts', count: 20 },
      replies: { use: 'rollout', from: 'made', model: 'expert', samples: 3 },
      out: { ...out, format: 'source', file },
    });
    project.write(
      'task.ts',
      `import { defineTask, z } from 'rollmill';
    export default defineTask({
      name: 'mixed', summary: '',
      data: z.object({ n: z.int(), share: z.number(), odd: z.boolean(), 'a/b "c"': z.string(), list: z.array(z.object({ x: z.number() })) }),
      generate: (random) => ({ n: random.int(0, 2 ** 50), share: random.float(), odd: random.chance(0.5), 'a/b "c"': '007', list: [{ x: random.float() }] }),
      prompt: ({ n }) => 'Say ' + n, score: () => ({ criteria: { a: 1 } }), weights: { a: 1 }, policies: { expert: () => 'Yes' },
    });`,
    );
    expect((await project.run()).exports).toMatchObject([{ rows: 20 }]);
    const made = await project.sql('select problem_id, data from problems');
    await project.run({ set: { stages: { made: { use: 'load', task: './task.ts', path: 'out' } } } });
    expect(await project.sql('select problem_id, data from problems')).toEqual(made);
  },
);

test('a folder that gains a file during the run holds back every export', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 1, { stages: { out, second: { ...out, to: 'second' } } });
  server.handler = () => {
    project.write('second/notes.txt', 'mine');
    return '1';
  };
  await expect(project.run()).rejects.toThrow('notes.txt');
  expect([project.has('out'), project.read('second/notes.txt')]).toEqual([false, 'mine']);
});

test('a crash while an export is being written leaves the last one whole, and the next run clears up', async () => {
  const copies = (count: number) => `select scored.* from scored, range(${count})`;
  const project = sumsProject(10, {
    many: { use: 'sql', from: 'scored', query: copies(1) },
    out: { ...out, from: 'many', file: 'arrow' },
  });
  await project.run();
  const files = ['out/README.md', 'out/data/train-00000-of-00001.arrow'];
  const published = files.map((file) => project.read(file));
  const staged = () => readdirSync(project.folder).filter((name) => name.includes('rollmill-new'));
  const { child, ended } = project.start([...RUN, '--set', `stages.many.query=${copies(5000)}`]);
  await until(() => staged().length > 0);
  child.kill('SIGKILL');
  await ended;
  expect([staged().length, files.map((file) => project.read(file))]).toEqual([1, published]);
  await project.run({ set: { 'stages.many.query': copies(2) } });
  expect([staged(), project.read('out/README.md')]).toEqual([[], expect.stringContaining('| train | 20 |')]);
});
