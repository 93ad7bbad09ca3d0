import fc from 'fast-check';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { dataFiles, dropped, exported, exportStages, loggedProject } from '../support/exports.ts';

const preference = { format: 'preference', shuffle: false };

const texts = (pairs: ReturnType<typeof exported>) =>
  pairs.map(({ chosen, rejected }) => [chosen[0].content, rejected[0].content]);

test('the best reply meets the worst, and every other row has its reason', async () => {
  const groups = [
    ['b 0.5', 'd 0', 'a 1', 'c 0.2', 'e -1'],
    ['same 1', 'same 1\n', null, 'broken'],
    ['x 1', 'y 1'],
    ['x 0.25', 'y 0.2'],
    ['x 0.3', 'y 0.2'],
  ];
  const rows = groups.flatMap((replies, n) => replies.map((said) => ({ n, said })));
  const project = loggedProject(
    rows,
    exportStages({ one: preference, more: { ...preference, pairs: 9, minGap: 0 } }),
  );
  const run = await project.run();
  expect(texts(exported(project, 'one'))).toEqual([
    ['a 1', 'e -1'],
    ['x 0.3', 'y 0.2'],
  ]);
  expect(dropped(run, 'one')).toEqual({
    failed: 1,
    unscored: 1,
    'neither among the best nor among the worst': 3,
    'repeats a reply to the same prompt': 1,
    'no other reply has the same prompt and system message': 1,
    'all replies to its prompt have the same reward': 2,
    'the gap in reward is below "minGap" (0.1)': 2,
  });
  expect(texts(exported(project, 'more')).toSorted()).toEqual([
    ['a 1', 'e -1'],
    ['b 0.5', 'd 0'],
    ['x 0.25', 'y 0.2'],
    ['x 0.3', 'y 0.2'],
  ]);
});

test('for any replies, pairs have the widest gaps that distinct, scored replies allow', async () => {
  const reply = fc.oneof(
    {
      weight: 6,
      arbitrary: fc
        .tuple(fc.constantFrom('a', 'b'), fc.integer({ min: -2, max: 3 }))
        .map((parts) => parts.join(' ')),
    },
    { weight: 1, arbitrary: fc.constantFrom(null, 'broken') },
  );
  const groups = fc.sample(fc.array(reply, { minLength: 1, maxLength: 8 }), {
    seed: 5,
    numRuns: size(300, 20_000),
  });
  const rows = groups.flatMap((replies, n) => replies.map((said) => ({ n, said })));
  const project = loggedProject(rows, exportStages({ out: { ...preference, pairs: 2, minGap: 2 } }));
  const { stages } = await project.run();
  const reward = (text: string) => Number(text.slice(2));
  const expected = groups.flatMap((replies, n) => {
    const distinct = [...new Set(replies)].flatMap((text) => (text && text !== 'broken' ? reward(text) : []));
    const left = distinct.sort((a, b) => b - a);
    const pairs = [0, 1].map(() => [left.shift(), left.pop()] as number[]);
    return pairs.flatMap(([best = 0, worst = Infinity]) =>
      best - worst >= 2 ? `Say ${n}: ${best} ${worst}` : [],
    );
  });
  const found = exported(project, 'out').map(
    ({ prompt, chosen, rejected }) =>
      `${prompt[0].content}: ${reward(chosen[0].content)} ${reward(rejected[0].content)}`,
  );
  expect(found.toSorted()).toEqual(expected.toSorted());
  expect(stages.at(-1)?.tally).toMatchObject({
    kept: 2 * expected.length,
    dropped: rows.length - 2 * expected.length,
  });
});

test('replies that differ only in dropped reasoning, or only in their rewards, are no pair', async () => {
  const rows = ['<think>a</think>same 1', '<think>b</think>same 1'].map((said) => ({ n: 1, said }));
  const project = loggedProject(rows, {
    noisy: { use: 'sql', from: 'scored', query: 'select * replace (sample as reward) from scored' },
    ...exportStages({
      kept: { ...preference, from: 'noisy' },
      bare: { ...preference, from: 'noisy', reasoning: 'drop' },
    }),
  });
  expect((await project.run()).exports.map(({ rows }) => rows)).toEqual([1, 0]);
});

const worse = (system: string) => ({
  use: 'sql',
  from: 'scored',
  query: `select * replace ('worse' as reply, -1 as reward, ${system} as system, rollout_id || 'w' as rollout_id) from scored order by ordinal desc`,
});

test('replies of several stages meet only under the same system message, unless that is dropped or replaced', async () => {
  const both = { ...preference, from: ['scored', 'other'] };
  const project = loggedProject([{ n: 1, said: 'good 1' }], {
    other: worse("'Be wrong.'"),
    ...exportStages({
      kept: both,
      bare: { ...both, system: 'drop' },
      anew: { ...both, system: { replace: 'New.' } },
    }),
  });
  expect((await project.run()).exports.map(({ rows }) => rows)).toEqual([0, 1, 1]);
});

test('an export of several files keeps each problem together, and draws each file from all its input', async () => {
  const count = 55_000;
  const copies = `select scored.* replace (i as ordinal, 'p' || i as problem_id, 'r' || i as rollout_id,
    [{'role': 'user', 'content': 'Say ' || i}] as messages) from scored, range(${count}) numbers(i)`;
  const from = ['many', 'other'];
  const project = loggedProject([{ n: 1, said: 'good 1' }], {
    many: { use: 'sql', from: 'scored', query: copies },
    other: { ...worse('null'), from: 'many', query: worse('null').query.replace('scored', 'many') },
    ...exportStages({
      pairs: { from, format: 'preference' },
      prompts: { from, format: 'prompt' },
      alpaca: { from, format: 'alpaca' },
      plain: { from, format: 'chat', shuffle: false },
    }),
  });
  await project.run();
  for (const name of ['pairs', 'prompts']) {
    const prompts = exported(project, name).map(({ prompt }) => prompt[0].content);
    expect([dataFiles(project, name).length, prompts.length, new Set(prompts).size]).toEqual([
      2,
      count,
      count,
    ]);
  }
  const numbers = Array.from({ length: count }, (_, index) => `Say ${index}`);
  expect(
    exported(project, 'plain')
      .map(({ messages }) => messages[0].content)
      .join(),
  ).toBe([...numbers, ...numbers.toReversed()].join());
  const replies = exported(project, 'alpaca');
  expect(replies.length).toBe(2 * count);
  for (const stretch of [replies.slice(0, 2000), replies.slice(-2000)])
    expect(stretch.filter(({ output }) => output === 'worse').length / 2000).toBeCloseTo(0.5, 0.8);
  const files = Object.values<{ file_name: string }>(JSON.parse(project.read('alpaca/dataset_info.json')));
  expect(files.map(({ file_name }) => project.path('alpaca', file_name))).toEqual(
    dataFiles(project, 'alpaca'),
  );
  expect(project.read('alpaca/README.md')).toContain('- train: `alpaca_train_0,alpaca_train_1`');
  expect(project.read('alpaca/README.md')).toContain('| Reward | 110,000 | 0 | -1 | -1 | -1 | 1 | 1 | 1 |');
});
