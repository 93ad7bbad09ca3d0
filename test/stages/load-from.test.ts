import { expect, test } from 'vitest';
import { served } from '../support/judge.ts';
import { Project } from '../support/project.ts';
import { type Answer, completion, failure, mockServer } from '../support/server.ts';

/** Topic i gets the i-th reply. */
async function writing(replies: Answer[], load: object, rollout = {}) {
  const server = await mockServer(({ index, prompt }) =>
    prompt.startsWith('Topic') ? replies[index] : 'It is 2.',
  );
  const rows = replies.map((_, index) => ({ n: index, answer: 'stale', tags: ['a', index] }));
  const project = new Project({
    'pipeline.yaml': {
      maxFailureRate: 1,
      models: { m: served(server.url) },
      stages: {
        topics: { use: 'load', task: 'template', rows, options: { prompt: 'Topic {{n}}' } },
        parts: {
          use: 'sql',
          from: 'topics',
          query: "select *, 9007199254740993 as big, date '2027-01-04' as day from topics",
        },
        written: { use: 'rollout', from: 'parts', model: 'm', ...rollout },
        made: { use: 'load', from: 'written', ...load },
      },
    },
  });
  return { server, project };
}

const qa = (n: number) => ({ Question: `What is ${n} + 1?`, answer: n + 1 });

test("each item becomes a problem with its parent's group and columns, and the rest are counted", async () => {
  const { project, server } = await writing(
    [
      JSON.stringify([qa(1), qa(2), { question: 'No answer?' }, 'text']),
      `<think>[1]</think>Here you are:\n\`\`\`json\n${JSON.stringify({ title: 'Sums', items: [qa(3), qa(1)] })}\n\`\`\`\nSee [1].`,
      `Sure! ${JSON.stringify({ ...qa(4), steps: ['add'] })}`,
      'I would rather not.',
      completion({ content: JSON.stringify([qa(5)]) }, 'length'),
      JSON.stringify({ easy: [qa(6)], hard: [qa(7)] }),
      '[]',
      failure(500, 'down'),
    ],
    { task: 'qa' },
  );
  const later = {
    'stages.replies': { use: 'rollout', from: 'made', model: 'm' },
    'stages.scored': { use: 'score', from: 'replies' },
  };
  await project.run({ set: later });
  expect(await project.sql('select answer, n, reward from results')).toEqual([
    { answer: '2', n: 0, reward: 1 },
    { answer: '3', n: 0, reward: 0 },
    { answer: '4', n: 1, reward: 0 },
    { answer: '5', n: 2, reward: 0 },
  ]);
  const same = ['group_id', 'tags', 'big', 'day']
    .map((name) => `made.${name} = written.${name}`)
    .join(' and ');
  expect(
    await project.column(
      `select count(*) from stage.made join stage.written on written_by = rollout_id where ${same}`,
    ),
  ).toEqual([4]);
  expect(await project.column('select reason from rejects order by 1')).toEqual([
    'blank answer',
    'duplicate',
    'empty list',
    'truncated reply',
    'unreadable reply',
    'unreadable reply',
    'unreadable row',
  ]);
  expect(await project.sql("select kept, dropped, failed from stages where stage = 'made'")).toEqual([
    { kept: 4, dropped: 7, failed: 1 },
  ]);
  server.handler = () => JSON.stringify([qa(8)]);
  expect((await project.run({ set: later })).calls).toBe(2);
});

test("plain texts fill the one column that is missing, beside the parent's", async () => {
  const { project } = await writing([JSON.stringify({ a: ['One?', 'Two?'], b: [] })], {
    task: 'template',
    list: 'a',
    options: { prompt: '{{n}}: {{question}}' },
  });
  await project.run();
  expect(await project.column('select messages[1].content from stage.made')).toEqual(['0: One?', '0: Two?']);
});

test('a schema that lacks a column is refused before any call', async () => {
  const schema = { type: 'array', items: { type: 'object', properties: { question: {}, answr: {} } } };
  const { project, server } = await writing(['[]'], { task: 'qa' }, { schema });
  await expect(project.run()).rejects.toThrow('Unknown column "answer". Did you mean "answr"?');
  expect(server.calls).toEqual([]);
});

test('replies that hold no problem at all are a mistake that says why', async () => {
  const { project } = await writing(['No.'], { task: 'qa' });
  await expect(project.run()).rejects.toThrow(/No reply gave a problem.*"No\." is no JSON list or object/);
  await expect(project.run({ set: { 'stages.made.path': 'a.csv' } })).rejects.toThrow('Give one of "path"');
});

test("an item's own values win, and no prompt stands in two groups", async () => {
  const items = [{ n: 10, level: 'hard' }, { n: 11, answer: 'new' }, { rewritten: 12 }];
  const schema = { type: 'array', items: { type: 'object', properties: { n: {}, level: {}, answer: {} } } };
  const { project } = await writing(
    [JSON.stringify(items), '[{"n": 10}]'],
    { task: 'template', options: { prompt: '{{n}}' } },
    { schema },
  );
  await project.run();
  expect(await project.sql('select n, level, answer, file_answer from stage.made')).toEqual([
    { n: 10, level: 'hard', answer: 'stale', file_answer: 'stale' },
    { n: 11, level: null, answer: 'new', file_answer: 'new' },
  ]);
  expect(await project.column('select reason from rejects')).toEqual(['unreadable row', 'duplicate']);
});

test("a reworded question keeps its parent's gold where the columns say so", async () => {
  const { project } = await writing(['["Again?"]'], { task: 'qa', columns: { answer: 'answer' } });
  await project.run();
  expect(await project.column('select data from stage.made')).toEqual([
    { question: 'Again?', answer: 'stale' },
  ]);
});
