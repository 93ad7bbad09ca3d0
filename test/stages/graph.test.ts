import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parquetSchema } from '../support/parquet.ts';
import { jsonl, questions } from '../support/project.ts';
import { sumsProject } from '../support/tasks.ts';

const stageSource = (fields: string) => `import { defineStage, drop, z } from 'rollmill';
export default defineStage({ ${fields} });`;

test('stages fan out and in, over several tasks, models and samples', async () => {
  const project = sumsProject(30, {
    loaded: { use: 'load', task: 'qa', path: 'questions.jsonl' },
    replies: { use: 'rollout', from: ['made', 'loaded'], model: ['expert', 'guess'], samples: 3 },
    right: { use: 'select', from: 'scored', where: 'reward >= 1' },
    wrong: { use: 'select', from: 'scored', where: 'reward < 1' },
    both: { use: 'select', from: ['right', 'wrong'] },
  });
  project.write('questions.jsonl', jsonl(questions(10).map((row) => ({ ...row, topic: 'sums' }))));
  await project.run();
  expect(
    (await project.sql('select task, topic, model, count(*) from stage.both group by all order by all')).map(
      Object.values,
    ),
  ).toEqual([
    ['arithmetic', null, 'expert', 90],
    ['arithmetic', null, 'guess', 90],
    ['qa', 'sums', 'expert', 30],
    ['qa', 'sums', 'guess', 30],
  ]);
  expect(await project.column("select min(reward) from results where model = 'expert'")).toEqual([1]);
});

test.for([
  ['the whole first shard', 'ordinal >= 2048', 52],
  ['every row', 'false', 0],
] as const)('case 20: later stages finish after a filter drops %s', async ([, where, rows]) => {
  const project = sumsProject(2100, {
    some: { use: 'select', from: 'made', where },
    replies: { use: 'rollout', from: 'some', model: 'expert' },
    own: { use: './stage.ts', from: 'scored' },
    asked: { use: 'sql', from: 'own', query: 'select *, 1 as one from own' },
    out: { use: 'export', from: 'asked', to: 'out' },
  });
  project.write('stage.ts', stageSource("adds: { note: z.string() }, row: () => ({ note: 'seen' })"));
  const run = await project.run();
  expect(run).toMatchObject({ status: 'complete', exports: [{ rows, published: rows > 0 }] });
  expect(
    await project.column('select count(reward + one + len(note || messages[1].content)) from stage.out'),
  ).toEqual([rows]);
});

describe('case 23', () => {
  const ADDS =
    'adds: { note: z.string().nullable(), tags: z.array(z.string()), mark: z.number(), pair: z.object({ a: z.int(), b: z.int() }) }';

  test('shards have one schema, whatever they hold', async () => {
    const project = sumsProject(2100, { own: { use: './stage.ts', from: 'scored' } });
    project.write(
      'stage.ts',
      stageSource(`${ADDS}, row: ({ ordinal }) => ordinal < 2048
      ? { note: null, tags: [], mark: 1, pair: { a: 1, b: 2 } }
      : { pair: { b: 4, a: 3 }, mark: 0.5, tags: ['x'], note: 'y' }`),
    );
    const { shards = [] } = (await project.run()).stages.find(({ name }) => name === 'own') ?? {};
    const [first, second] = await Promise.all(
      shards.map(({ file }) => parquetSchema(project.path(`.rollmill/shards/${file}.parquet`))),
    );
    expect(first?.map(({ name }) => name)).toContain('tags');
    expect(second).toEqual(first);
    expect(await project.sql('select note, tags, mark, pair from stage.own where ordinal = 2099')).toEqual([
      { note: 'y', tags: ['x'], mark: 0.5, pair: { a: 3, b: 4 } },
    ]);
  });

  test('an undeclared field is an error that names the stage, the row and the field', async () => {
    const project = sumsProject(3, { own: { use: './stage.ts', from: 'scored' } });
    project.write('stage.ts', stageSource('row: () => ({ stray: 1 })'));
    const { code, stderr } = await project.cli(['run', 'pipeline.yaml']);
    expect(code).toBe(2);
    expect(stderr).toMatch(/stages\.own: .*rollout [0-9a-f]{16}: The field "stray" is not declared/);
  });
});

test("a user's stage can change rows and drop them with a reason", async () => {
  const project = sumsProject(10, { own: { use: './stage.ts', from: 'scored', options: { factor: 3 } } });
  project.write(
    'stage.ts',
    stageSource(`options: { factor: z.number() },
    row: ({ ordinal, reward }, { factor }) => ordinal < 4 ? drop('early') : ordinal < 9 ? { reward: reward * factor } : undefined`),
  );
  await project.run();
  expect(await project.column('select reward from stage.own')).toEqual([3, 3, 3, 3, 3, 1]);
  expect(
    await project.column("select count(*) from rejects where stage = 'own' and reason = 'early'"),
  ).toEqual([4]);
});

test('a group keeps its split as the dataset grows, and the shares are kept', async () => {
  const project = sumsProject(500, {
    replies: { use: 'rollout', from: 'made', model: 'expert', samples: 2 },
    parts: { use: 'select', from: 'scored', split: { train: 0.8, test: 0.2 } },
    out: { use: 'export', from: 'parts', to: 'out', format: 'chat' },
  });
  await project.run();
  await project.run({ set: { 'stages.made.count': 2500 } });
  expect(await project.column('select count(distinct (group_id, split)) from stage.parts', 'all')).toEqual([
    2500,
  ]);
  const [share] = await project.column("select avg((split = 'test')::int) from stage.parts");
  expect(Math.abs((share as number) - 0.2)).toBeLessThan(0.032);
  expect(readdirSync(project.path('out/data'))).toEqual([
    'test-00000-of-00001.parquet',
    'train-00000-of-00001.parquet',
  ]);
});

test('an sql stage can feed a rollout, and sees a change in the files that it lists', async () => {
  const project = sumsProject(20, {
    picked: {
      use: 'sql',
      from: 'made',
      files: { wanted: 'wanted.csv' },
      query: 'from made semi join wanted using (ordinal) order by ordinal desc;',
    },
    replies: { use: 'rollout', from: 'picked', model: 'expert' },
  });
  for (const wanted of [
    [9, 2],
    [7, 5, 1],
  ]) {
    project.write('wanted.csv', `ordinal\n${wanted.join('\n')}\n`);
    await project.run();
    expect(await project.column('select ordinal from results where reward = 1')).toEqual(wanted);
  }
});
