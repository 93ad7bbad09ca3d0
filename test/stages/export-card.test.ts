import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { exported, exportStages, loggedProject } from '../support/exports.ts';
import { Project } from '../support/project.ts';
import { mockServer, qaProject } from '../support/server.ts';
import { sumsProject } from '../support/tasks.ts';

const recipeIn = (card: string) => /^(`{3,})yaml\n(.*)^\1$/ms.exec(card)?.[2] as string;

test('the card gives the distributions of the rows that were kept, and the counts of each step', async () => {
  // Reply n has 10 + n characters, and earns n / 100.
  const rows = Array.from({ length: 101 }, (_, n) => ({
    n,
    said: `${'😀'.repeat(n + 6)}${(n / 100).toFixed(2)}`,
  }));
  const project = loggedProject([...rows, { n: 200, said: null }], {
    some: { use: 'select', from: 'scored', where: 'reward is distinct from 0' },
    ...exportStages({ out: { from: 'some', format: 'unpaired', threshold: 0.76 } }),
  });
  await project.run();
  const lines = project.read('out/README.md').split('\n');
  for (const line of [
    '| Measure | Count | Mean | Least | 10% | Median | 90% | 99% | Most |',
    '| Reward | 100 | 0.505 | 0.01 | 0.1 | 0.5 | 0.9 | 0.99 | 1 |',
    '| Reply, in characters | 100 | 60.5 | 11 | 20 | 60 | 100 | 109 | 110 |',
    '| Prompt, in characters | 100 | 5.92 | 5 | 6 | 6 | 6 | 6 | 7 |',
    '| Rows labelled true | 25 | 100 | 25.0% |',
    '| Replies with no reasoning | 100 | 100 | 100.0% |',
    '| logged | replies read from a file | 100 |',
    '| replies | rollout |  | 102 | 101 | 0 | 1 |',
    '| out | export |  | 101 | 100 | 1 | 0 |',
    '| out | failed | 1 |',
  ])
    expect(lines).toContain(line);
});

test('the card says how often the chosen reply is the longer', async () => {
  const pairs = [
    ['long 1', '0'],
    ['longer 1', '0'],
    ['1', 'long 0'],
    ['a 1', 'b 0'],
  ];
  const rows = pairs.flatMap((replies, n) => replies.map((said) => ({ n, said })));
  const project = loggedProject(rows, exportStages({ out: { format: 'preference' } }));
  await project.run();
  expect(project.read('out/README.md')).toContain(
    '| Pairs whose chosen reply is the longer | 2 | 4 | 50.0% |\n| Pairs whose chosen reply is the shorter | 1 | 4 | 25.0% |',
  );
});

test("the card's pipeline rebuilds the same rows elsewhere, and follows a change of settings", async () => {
  const system = 'Use ``` fences.\n```\n<b>';
  const project = sumsProject(
    20,
    {
      replies: { use: 'rollout', from: 'made', model: ['expert', 'guess'], system },
      unrelated: { use: 'generate', task: 'arithmetic', count: 1 },
      ...exportStages({ out: { format: 'preference' } }),
    },
    { seed: 'no' },
  );
  await project.run();
  const recipe = recipeIn(project.read('out/README.md'));
  expect(Object.keys(parse(recipe).stages)).toEqual(['made', 'replies', 'scored', 'out']);
  const elsewhere = new Project({ 'pipeline.yaml': recipe });
  await elsewhere.run();
  expect(exported(elsewhere, 'out')).toEqual(exported(project, 'out'));
  await project.run({ set: { 'stages.scored.timeout': 77 } });
  expect(project.read('out/README.md')).toContain('timeout: 77');
});

test('the card gives away no address of a server and no folder', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 2, { stages: exportStages({ out: { format: 'chat' } }) });
  await project.run({
    set: { 'stages.made.path': project.path('questions.jsonl'), 'stages.out.to': project.path('out') },
  });
  const card = project.read('out/README.md');
  expect(card).toContain('| Both, in tokens as the server counted them | 2 | 30 |');
  expect(card).toContain('path: questions.jsonl');
  for (const secret of ['127.0.0.1', project.folder]) expect(card).not.toContain(secret);
});
