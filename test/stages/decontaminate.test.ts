import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines, referenceFile, size } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { keptOf, loadQa, qaFile, runCounted, writer } from '../support/selection.ts';
import { mockServer } from '../support/server.ts';
import { sumsProject } from '../support/tasks.ts';

const against = (texts: string[], benchmark: string[], options = {}) =>
  keptOf(texts, { decontaminate: ['held.jsonl'] }, { 'held.jsonl': qaFile(benchmark) }, options);

test('GSM8K questions with changed case and punctuation all go, and the other questions all stay', async (context) => {
  const rows = readLines(referenceFile(context, 'reasoning/gsm8k_test.jsonl'));
  const [held, unrelated] = [rows.slice(0, 75), rows.slice(75).map((row) => row.question)];
  const changes = [
    (text: string) => text.toUpperCase(),
    (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, ''),
    (text: string) => text.toUpperCase().replace(/[^\p{L}\p{N}]/gu, ' '),
    (text: string) => `“${text.replace(/[.,?]/g, '!').replaceAll(' ', ', ')}”`,
    (text: string) => `Here is one from my homework. ${text} Thank you!`,
  ];
  const planted = changes.flatMap((change) => held.map((row) => change(row.question)));
  expect(
    await keptOf(
      [...planted, ...unrelated],
      { decontaminate: ['gsm8k.jsonl'] },
      { 'gsm8k.jsonl': jsonl(held) },
    ),
  ).toEqual(unrelated);
});

test('a problem goes just if it quotes 50 letters from the start of a word', async () => {
  const quotes = fc.array(fc.tuple(fc.nat(19), fc.nat(25), fc.integer({ min: 5, max: 15 })), {
    minLength: 200,
    maxLength: 200,
  });
  const property = fc.asyncProperty(fc.nat(), quotes, async (seed, places) => {
    const { text } = writer(seed);
    const held = Array.from({ length: 20 }, () => text(40));
    const texts = places.map(
      ([which, at, words]) =>
        `${text(3)} ${held[which]
          ?.split(' ')
          .slice(at, at + words)
          .join(', ')} ${text(3)}`,
    );
    const letters = (words: string) => words.replace(/\W/g, '');
    const runs = held
      .flatMap((one) => one.split(' ').map((_, at, words) => words.slice(at).join('').slice(0, 50)))
      .filter((run) => run.length === 50);
    expect(await against(texts, held)).toEqual(
      texts.filter((one) => !runs.some((run) => letters(one).includes(run))),
    );
  });
  await fc.assert(property, { seed: 4, numRuns: size(2, 50), endOnFailure: true });
});

test('short texts match whole, in any script', async () => {
  const held = [
    'What is 12 + 5?',
    'Who wrote "Emma"?',
    '中国的首都是哪里？',
    '小明有十二个苹果，他给了妹妹五个，又从商店买了八个，他现在有多少个？',
  ];
  const leaks = [
    'WHAT IS 12+5',
    'who wrote Emma',
    'Who wrote Emma?\nA) Austen\nB) Eliot',
    '中国的首都是哪里',
    '题目：小明有十二个苹果 他给了妹妹五个 又从商店买了八个',
  ];
  const clean = ['What is 12 - 5?', 'What is 1 + 25?', 'What is 12 + 5 * 3?', '日本的首都是哪里？', '7'];
  expect(await against([...leaks, ...clean], held)).toEqual(clean);
});

test('instructions on either side count for nothing', async () => {
  const { text } = writer(1);
  const [rule, other] = [text(30), text(30)];
  const asked = Array.from({ length: 12 }, () => text(20));
  const held = asked.map((question, at) => `${at % 2 ? rule : other} ${question} ${other}`);
  const clean = [`${rule} ${text(20)} ${other}`, `${rule} ${asked[1]?.slice(0, 12)}`, text(20)];
  expect(await against([...clean, asked[0] as string, `${rule} ${asked[2]}`], held)).toEqual(clean);
  expect(await against(clean.slice(2), [`${text(20)} ${rule}`], { instruction: rule })).toEqual(
    clean.slice(2),
  );
});

test('files of any kind are read, and dropped rows cite them', async () => {
  const { text } = writer(2);
  const asked = Array.from({ length: 6 }, () => text(15));
  const project = new Project({
    'rows.jsonl': qaFile(asked),
    'held/titled.csv': `Our test set\n\nId;Question\n1;${asked[0]}\n`,
    'held/bare.csv': `${asked[1]},A\n${text(15)},B\n`,
    'held/chat.json': [{ messages: [{ role: 'user', content: asked[2] }] }],
    'some.jsonl': jsonl([{ Ask: asked[3], aside: asked[4] }]),
    'pipeline.yaml': {
      stages: {
        made: loadQa('rows.jsonl'),
        kept: {
          use: 'select',
          from: 'made',
          decontaminate: ['held', { from: 'some.jsonl', columns: ['ask'] }],
        },
      },
    },
  });
  await runCounted(project);
  expect(await project.column("select split_part(drop_detail, ': ', 1) from dropped")).toEqual([
    'held/titled.csv:4',
    'held/bare.csv',
    expect.stringContaining('held/chat.json:2'),
    'some.jsonl:1',
  ]);
  project.write('some.jsonl', jsonl([{ ask: asked[5] }]));
  await project.run();
  expect(await project.column('select ordinal from stage.kept')).toEqual([3, 4]);
});

test.each([
  ['held.jsonl', '', 'There is no text in held.jsonl'],
  ['held.csv', 'the question,the answer\n', 'There is no text in held.csv'],
  ['held.csv', 'id,score\nq-1,0.5\n', 'There is no text in held.csv'],
  ['held.jsonl', '{"question": "What is it?"}\n{"question": "Cut', 'held.jsonl:2'],
])('%s holding %j stops the run before any call', async (name, content, message) => {
  const server = await mockServer();
  const project = new Project({
    [name]: content,
    'good.jsonl': qaFile(['What is it?']),
    'pipeline.yaml': {
      models: { mock: { provider: 'openai', model: 'mock', baseUrl: server.url } },
      stages: {
        made: { use: 'generate', task: 'arithmetic', count: 3 },
        replies: { use: 'rollout', from: 'made', model: 'mock' },
        kept: { use: 'select', from: 'replies', decontaminate: ['good.jsonl', name] },
      },
    },
  });
  await expect(project.run()).rejects.toThrow(message);
  expect(server.calls).toHaveLength(0);
});

test('a limited run goes on where the limit leaves a benchmark stage empty', async () => {
  const project = sumsProject(20, {
    held: { use: 'select', from: 'made', where: 'ordinal >= 15' },
    kept: { use: 'select', from: 'made', decontaminate: 'held' },
  });
  await runCounted(project, { limit: 5 });
  await runCounted(project);
  expect(await project.column('select count(*) from stage.kept group by run order by 1', 'all')).toEqual([
    5, 15,
  ]);
});

test('a stage is a benchmark whose rows do not pass through', async () => {
  const sums = { use: 'generate', task: 'arithmetic', difficulty: 'very_easy' };
  const positions = { use: 'generate', task: 'hanabi', options: { positionsPerGame: 1 } };
  const project = new Project({
    'pipeline.yaml': {
      stages: {
        kept: {
          use: 'select',
          from: ['sums', 'positions'],
          decontaminate: ['heldSums', 'heldPositions', 'table'],
        },
        sums: { ...sums, count: 300 },
        heldSums: { ...sums, count: 100, options: { instruction: 'Just the number.' } },
        positions: { ...positions, count: size(16, 200) },
        heldPositions: { ...positions, count: size(8, 100) },
        table: {
          use: 'sql',
          from: 'sums',
          query: "select data ->> 'question' as asked from sums where ordinal = 299",
        },
      },
    },
  });
  await runCounted(project);
  expect(
    await project.sql(
      'select task, min(ordinal) as first, count(*) as rows from stage.kept group by 1 order by 1',
    ),
  ).toEqual([
    { task: 'arithmetic', first: 100, rows: 199 },
    { task: 'hanabi', first: size(8, 100), rows: size(8, 100) },
  ]);
  await expect(
    project.run({ set: { 'stages.table.query': 'select * from sums where false' } }),
  ).rejects.toThrow('There is no text in the stage "table"');
});

test('a short or formulaic question is found behind a system message, a heading or before an instruction', async () => {
  const train = (speed: number) =>
    `A train leaves the station at noon and travels north at ${speed} km an hour without any stops. How far has it gone by the evening bell?`;
  const held = [
    'What is the capital of Australia?',
    'Name the longest river in Peru.',
    ...[1, 2, 3, 4, 5, 6].map(train),
  ];
  const kept = ['What is the capital of Austria?', train(7), 'Which city is larger?\nNew York\nRome'];
  const copies = [
    `You are helpful.\n${held[0]}`,
    `Subject: rivers\n${held[1]}`,
    `${train(3)} Think step by step.`,
  ];
  expect(await against([...copies, ...kept], [...held, 'New York'])).toEqual(kept);
});

test('generated problems that only share their wording with a held-out stage all stay', async () => {
  const positions = (seed: number) => ({ use: 'generate', task: 'hanabi', count: 12, seed });
  const stages = {
    held: positions(1),
    made: positions(2),
    kept: { use: 'select', from: ['made', 'held'], decontaminate: ['held'] },
  };
  const project = new Project({ 'pipeline.yaml': { stages } });
  await project.run();
  expect(await project.column('select origin from stage.kept')).toEqual(Array(12).fill('made'));
});
