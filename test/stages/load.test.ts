import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { jsonl, Project, questions } from '../support/project.ts';
import { mockServer, qaPipeline } from '../support/server.ts';

type Files = Record<string, string | Uint8Array>;

const load = (path: string | string[], settings = {}) => ({ use: 'load', task: 'qa', path, ...settings });

const loading = (files: Files, settings = {}) =>
  new Project({ ...files, 'pipeline.yaml': { stages: { made: load(Object.keys(files), settings) } } });

async function loaded(files: Files, settings = {}) {
  const project = loading(files, settings);
  await project.run({ workers: 1 });
  return project;
}

const types = async (project: Project, columns: string) =>
  Object.fromEntries(
    (
      await project.sql(`select column_name, column_type from (describe select ${columns} from problems)`)
    ).map(Object.values),
  );

test('every format gives the same problems, groups and other columns', async () => {
  const rows = [
    { question: 'Half of 7, "exactly"?', answer: 3.5, unit: 1, weight: 0.5, easy: true, topic: 'café' },
    { question: 'Six times\nseven?', answer: 42, unit: 1, weight: 2, easy: false, topic: null },
  ];
  const csv =
    'question,answer,unit,weight,easy,topic\n"Half of 7, ""exactly""?",3.5,1,0.5,TRUE,café\n"Six times\nseven?",42,1,2,FALSE,\n';
  const files = {
    'a.jsonl': jsonl(rows),
    'a.json.gz': gzipSync(JSON.stringify(rows)),
    'a.csv': csv,
    'a.tsv': csv.replace(/,(?! )/g, '\t'),
  };
  const paths = [...Object.keys(files), 'a.parquet'];
  const stages = Object.fromEntries(paths.map((path, index) => [`s${index}`, load(path, { group: 'Unit' })]));
  const project = new Project({ ...files, 'pipeline.yaml': { stages } });
  const duckdb = await DuckDBInstance.create(':memory:');
  await (await duckdb.connect()).run(
    `copy (from '${project.path('a.jsonl')}') to '${project.path('a.parquet')}'`,
  );
  duckdb.closeSync();
  await project.run({ workers: 1 });

  const rowsOf = (stage: string) =>
    project.sql(`select * exclude (stage, origin) from problems where origin = '${stage}' order by ordinal`);
  const first = await rowsOf('s0');
  expect(first).toMatchObject(
    rows.map(({ question, answer, ...others }, ordinal) => ({
      task: 'qa',
      ordinal,
      difficulty: null,
      answer: String(answer),
      data: { question, answer: String(answer) },
      messages: [{ role: 'user', content: expect.stringContaining(question) }],
      ...others,
    })),
  );
  for (const stage of Object.keys(stages).slice(1)) expect(await rowsOf(stage), stage).toEqual(first);
});

describe('other columns', () => {
  test('have one type in every shard, whatever the first rows hold', async () => {
    const early = questions(2100).map((row) => ({ ...row, late: null, level: 1, mixed: 1, tags: [] }));
    const last = {
      mixed: 'one',
      tags: ['a'],
      level: 1.5,
      late: 7,
      extra: { a: 1 },
      answer: 0,
      question: 'Last?',
    };
    const project = await loaded({ 'a.jsonl': jsonl([...early, last]) });
    const columns = 'late, level, mixed, tags, extra';
    expect(await types(project, columns)).toEqual({
      late: 'BIGINT',
      level: 'DOUBLE',
      mixed: 'VARCHAR',
      tags: 'JSON',
      extra: 'JSON',
    });
    expect(
      await project.sql(`select ${columns} from problems where ordinal in (0, 2100) order by ordinal`),
    ).toEqual([
      { late: null, level: 1, mixed: '1', tags: [], extra: null },
      { late: 7, level: 1.5, mixed: 'one', tags: ['a'], extra: { a: 1 } },
    ]);
    const schemas = `select count(distinct file_name) as shards, count(distinct type) as types
      from parquet_schema('${project.path('.rollmill/shards/*.parquet')}') where name = 'level'`;
    expect(await project.sql(schemas)).toEqual([{ shards: 2, types: 1 }]);
  });

  test('of a table become numbers only if nothing is lost, and give way to our names', async () => {
    const project = await loaded({
      'a.csv':
        'question,answer,Zip,version,id,rate,Reward,split\na,1,007,1.10,9007199254740993,5E-01,3,test\nb,2,12,1.2,1,0.25,,\n',
    });
    expect(
      await project.sql(
        'select zip, version, id, rate, file_reward, file_split from problems order by ordinal',
      ),
    ).toEqual([
      { zip: '007', version: '1.10', id: '9007199254740993', rate: 0.5, file_reward: 3, file_split: 'test' },
      { zip: '12', version: '1.2', id: '1', rate: 0.25, file_reward: null, file_split: null },
    ]);
  });
});

test('bad golds and duplicates are counted, shown and listed', async () => {
  const rows = [
    ['kept', '0.5'],
    ['blank', ' '],
    ['error', '#DIV/0!'],
    ['disputed', '1'],
    [' kept ', '1/2'],
    ['disputed', '2'],
    ['disputed', '1'],
    ['worked', '2 + 2\n#### 4'],
  ].map(([question, answer]) => ({ question, answer }));
  const project = loading({ 'a.jsonl': `${jsonl(rows)}{"question": \n` });
  const { code, stdout, stderr } = await project.cli(['run', 'pipeline.yaml']);
  expect(code).toBe(0);
  for (const shown of [/1 .*blank answer/, /1 .*unreadable answer/, /3 .*conflicting duplicate/, /a.jsonl:3/])
    expect(stdout + stderr).toMatch(shown);
  expect(await project.column('select answer from problems order by ordinal')).toEqual(['0.5', '4']);
  expect(await project.column("select place || ' ' || reason from rejects order by place")).toEqual([
    'a.jsonl:2 blank answer',
    'a.jsonl:3 unreadable answer',
    'a.jsonl:4 conflicting duplicate',
    'a.jsonl:5 duplicate',
    'a.jsonl:6 conflicting duplicate',
    'a.jsonl:7 conflicting duplicate',
    'a.jsonl:9 unreadable row',
  ]);
});

test('a conflict in a later file removes the first row, and --limit counts what is kept', async () => {
  const project = loading({
    'a.jsonl': jsonl(questions(2100)),
    'b.csv': 'question,answer\nWhat is 1 + 1?,3\n',
  });
  await project.run({ limit: 3, workers: 1 });
  expect(await project.column('select answer from problems order by ordinal')).toEqual(['1', '3', '4']);
  await project.run({ limit: 2050 });
  expect(await project.sql('select count(*) as n, max(ordinal) as last from problems')).toEqual([
    { n: 2050, last: 2050 },
  ]);
  await project.run();
  expect(await project.column('select count(*) from problems')).toEqual([2099]);
});

test('"columns" and "group" name the columns of the file, and an edit is read', async () => {
  const settings = { columns: { question: 'Problem', answer: 'gold' }, group: 'story' };
  const text = 'problem,Gold,answer,story\na,1,x,s\nb,2,y, s\nc,3,z,\nd,4,w,\n';
  const project = await loaded({ 'a.csv': text }, settings);
  const groups =
    "select string_agg(answer || file_answer, ' ' order by ordinal) from problems group by group_id order by 1";
  expect(await project.column(groups)).toEqual(['1x 2y', '3z', '4w']);
  project.write('a.csv', text.replace('d,4,w,', 'd,5,w,s'));
  await project.run({ workers: 1 });
  expect(await project.column(groups)).toEqual(['1x 2y 5w', '3z']);
});

test("cells are fitted to a user's task, and a row that breaks it fails alone", async () => {
  const task = `
    import { defineTask, z } from 'rollmill';
    export default defineTask({
      name: 'pick',
      summary: 'Pick an item.',
      data: z.object({ items: z.array(z.string()), index: z.int(), loud: z.boolean().default(false) }),
      prompt: ({ items, index }) => items[index].toUpperCase(),
      score: () => ({ criteria: { seen: 1 } }),
      weights: { seen: 1 },
    });`;
  const project = loading(
    { 'a.csv': 'items,index,loud\n"[""a""]",0,TRUE\n"[""a""]",5,\na,0,\n"[""b"",""c""]",1,\n' },
    { task: './pick.ts', maxFailureRate: 0.5 },
  );
  project.write('pick.ts', task);
  await project.run({ workers: 1 });
  expect(await project.column('select data from problems order by ordinal')).toEqual([
    { items: ['a'], index: 0, loud: true },
    { items: ['b', 'c'], index: 1, loud: false },
  ]);
  expect(await project.sql('select place, reason, detail from rejects order by place')).toMatchObject([
    { place: 'a.csv:3', reason: 'failed' },
    { place: 'a.csv:4', reason: 'unreadable items', detail: expect.stringContaining('Write it as JSON') },
  ]);
});

test('the column provider scores logged replies, and a repeated question is another sample', async () => {
  const project = new Project({
    'questions.jsonl': jsonl([
      { question: 'a?', answer: 1, Reply: '<think>2</think>1' },
      { question: 'b?', answer: 2, Reply: null },
      { question: 'a? ', answer: '1.0', Reply: 2 },
      { question: 'c?', answer: 3, Reply: '' },
    ]),
    'pipeline.yaml': qaPipeline('', {
      rollout: { maxFailureRate: 1 },
      top: { models: { m: { provider: 'column', column: 'reply' } } },
    }),
  });
  await project.run({ workers: 1 });
  expect(
    await project.sql('select answer, sample, reply, status, reward from results order by ordinal, sample'),
  ).toEqual([
    { answer: '1', sample: 0, reply: '1', status: 'ok', reward: 1 },
    { answer: '1', sample: 1, reply: '2', status: 'ok', reward: 0 },
    { answer: '2', sample: 0, reply: null, status: 'failed', reward: null },
    { answer: '3', sample: 0, reply: '', status: 'ok', reward: 0 },
  ]);
  expect(await project.column('select count(distinct (problem_id, group_id)) from results')).toEqual([3]);
});

test('a mistake at the end of a file exits 2 before any call', async () => {
  const server = await mockServer();
  const lines = questions(3000).map(({ question, answer }) => `${question},${answer}\n`);
  const project = new Project({
    'a.csv': `question,answer\n${lines.join('')}"open,1\n`,
    'pipeline.yaml': qaPipeline(server.url, { stages: { made: load('a.csv') } }),
  });
  const { code, stderr } = await project.cli(['run', 'pipeline.yaml']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/pipeline.yaml:\d+: .*a.csv:3002: A quote opens here and never closes. Close it/);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(server.calls).toEqual([]);
});

const ROW = { question: 'a?', answer: '1' };
const wide = Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`c${index}`, index]));

test.each<[string, object[], object, RegExp]>([
  ['no rows', [], {}, /There are no rows in a.jsonl/],
  ['only bad rows', [{ ...ROW, answer: '' }], {}, /No row could be used. a.jsonl:1 \(blank answer\)/],
  ['whole columns', [{ question: { 0: 'a?' }, answer: { 0: '1' } }], {}, /orient="records"/],
  ['a missing column', [{ problem: 'a?', answer: '1' }], {}, /Unknown column "question".*under "columns"/],
  ['a reversed mapping', [ROW], { columns: { problem: 'question' } }, /task's column first/],
  ['a missing group', [ROW], { group: 'story' }, /a.jsonl: Unknown column "story"/],
  ['clashing names', [{ ...ROW, model: 1, file_model: 2 }], {}, /a.jsonl:1: .*both be kept as "file_model"/],
  ['too many columns', [{ ...ROW, ...wide }], {}, /a.jsonl:1: .*more than 500 other columns/],
])('%s is refused', async (_, rows, settings, message) => {
  await expect(loaded({ 'a.jsonl': jsonl(rows) }, settings)).rejects.toThrow(message);
});
