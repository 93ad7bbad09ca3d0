import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { size, until } from '../support/environment.ts';
import { failure, mockServer } from '../support/server.ts';
import { scoringProject } from '../support/tasks.ts';

const numbered = (count: number) => Array.from({ length: count }, (_, n) => ({ n, said: String(n) }));

test('case 8: a scorer that throws gives a null reward, which no mean or export counts', async () => {
  const project = scoringProject(
    `score(_, { text }) { if (text === 'boom') throw new Error('no verdict'); return { criteria: { points: Number(text) } }; }`,
    ['1', '3', '2', 'boom'].map((said) => ({ n: 1, said })),
    { maxFailureRate: 1 },
  );
  const run = await project.run({
    set: { 'stages.sft': { use: 'export', from: 'scored', format: 'chat', to: 'sft' } },
  });
  expect(run.results).toMatchObject([{ rollouts: 4, scored: 3, reward: 2 }]);
  expect(await project.sql('select reward, error_type, error from results where sample = 3')).toEqual([
    { reward: null, error_type: 'scorer_error', error: 'no verdict (task.ts:7)' },
  ]);
  expect(run.exports).toMatchObject([{ rows: 3, published: true }]);
});

test.for([
  ['{ criteria: { points: Number.NaN } }', 'criteria.points'],
  ['{ criteria: {} }', 'criteria.points: Missing'],
  ['{ criteria: { points: 1, pionts: 1 } }', 'Unknown key "pionts"'],
  ['"1"', 'The score is not valid'],
  ['undefined', 'The score is not valid'],
  ['{ criteria: { points: 1 }, columns: { words: 3 } }', 'Unknown key "words"'],
])('a score of %s is no score', async ([returned, error]) => {
  const project = scoringProject(`score: () => (${returned})`, numbered(1));
  expect((await project.run()).status).toBe('incomplete');
  expect(await project.sql('select reward, error from results')).toEqual([
    { reward: null, error: expect.stringContaining(error as string) },
  ]);
});

describe('case 10', () => {
  test('time in the queue is no part of the deadline', async () => {
    const count = size(200, 500);
    const project = scoringProject(
      `score() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20); return { criteria: { points: 1 } }; }`,
      numbered(count),
      { timeout: 1 },
    );
    await project.run({ workers: 2 });
    expect(await project.column('select sum(reward) from results')).toEqual([count]);
  });

  test.for([
    ['for (;;);', 'scorer_timeout'],
    ['await new Promise(() => {});', 'scorer_timeout'],
    ['process.exit(7);', 'scorer_crash'],
  ])('a scorer that does "%s" loses its own row only', async ([code, errorType]) => {
    const project = scoringProject(
      `async score({ n }) { if (n === 57) { ${code} } return { criteria: { points: 1 } }; }`,
      numbered(200),
      { timeout: 1 },
    );
    await project.run({ workers: 2 });
    expect(
      await project.sql('select ordinal, reward, error_type from results where reward is distinct from 1'),
    ).toEqual([{ ordinal: 57, reward: null, error_type: errorType }]);
  });
});

test('case 12: groups of one and of equal scores stay, and every stage accounts for its rows', async () => {
  const rows = [
    [1, 1],
    [2, 1],
    [2, 1],
    [3, 0],
    [3, 1],
    [4, -1],
  ].map(([n, said]) => ({ n: n as number, said: String(said) }));
  const project = scoringProject(
    `compares: true,
    score(_, { text }, { group }) {
      if (text === '-1') throw new Error('bad group');
      return Number(text) * group.length;
    }`,
    rows,
    { maxFailureRate: 1 },
  );
  const query = 'select * from scored qualify stddev(reward) over (partition by problem_id) > 0';
  await project.run({ set: { 'stages.mixed': { use: 'sql', from: 'scored', query } } });
  expect(await project.column('select reward from results')).toEqual([1, 2, 2, 0, 2, null]);
  expect(
    (await project.sql('select stage, rows_in, kept, dropped, failed from stages')).map(Object.values),
  ).toEqual([
    ['made', 6, 6, 0, 0],
    ['replies', 6, 6, 0, 0],
    ['scored', 6, 5, 0, 1],
    ['mixed', 6, 2, 4, 0],
  ]);
});

describe('a task that asks a model', () => {
  const JUDGED = `roles: ['judge'],
    async score({ n }, _, { models }) {
      const verdict = await models.judge.chat('Grade ' + n).catch(() => ({ text: '0' }));
      return { criteria: { points: Number(verdict.text) } };
    }`;
  const judge = (baseUrl: string) => ({
    big: { provider: 'openai', model: 'mock', baseUrl, retries: 0, concurrency: 64 },
  });

  test('has its calls journaled, and waiting for them is no part of the deadline', async () => {
    const server = await mockServer(({ index }) => sleep(1500, String(index)));
    const project = scoringProject(
      JUDGED,
      numbered(40),
      { timeout: 1, models: { judge: 'big' } },
      judge(server.url),
    );
    expect((await project.run({ workers: 1 })).calls).toBe(40);
    expect(server.mostOpen).toBeGreaterThan(20);
    project.remove('.rollmill/shards');
    expect((await project.run()).calls).toBe(0);
    expect(await project.column('select reward from results')).toEqual([...Array(40).keys()]);

    const scored = await project.cli([
      'score',
      './task.ts',
      'rows.jsonl',
      '--reply',
      'said',
      '--pipeline',
      'pipeline.yaml',
    ]);
    expect(
      scored.stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).reward),
    ).toEqual([...Array(40).keys()]);
    expect(server.calls.length).toBe(40);
  });

  test('keeps the replies that are in flight when the run is interrupted', async () => {
    const stop = new AbortController();
    const server = await mockServer(async ({ index }) => {
      await until(() => server.calls.length === 20);
      stop.abort();
      return sleep(500, String(index));
    });
    const project = scoringProject(JUDGED, numbered(20), { models: { judge: 'big' } }, judge(server.url));
    expect(await project.run({ signal: stop.signal })).toMatchObject({ status: 'incomplete', calls: 20 });
    expect(await project.run()).toMatchObject({ status: 'complete', calls: 0 });
  });

  test('gets a null reward for a failed call, even if it catches the error', async () => {
    const server = await mockServer(({ index }) => (index === 1 ? failure(500, 'down') : '5'));
    const project = scoringProject(JUDGED, numbered(3), { models: { judge: 'big' } }, judge(server.url));
    await project.run();
    expect(await project.column('select reward from results')).toEqual([5, null, 5]);
    server.handler = () => '6';
    await project.run();
    expect(await project.column('select reward from results')).toEqual([5, 6, 5]);
  });
});

test('a file that an option names is part of the key', async () => {
  const project = scoringProject(
    `options: { score: { table: filePath() } },
    score: async (_, __, { options }) => ({ criteria: { points: Number((await import('node:fs')).readFileSync(options.table, 'utf8')) } })`,
    numbered(1),
  );
  for (const points of [3, 4]) {
    project.write('points.txt', String(points));
    await project.run({ set: { 'stages.made.options.table': 'points.txt' } });
    expect(await project.column('select reward from results')).toEqual([points]);
  }
});
