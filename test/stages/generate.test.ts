import { generate } from 'rollmill';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { sumsProject, taskSource } from '../support/tasks.ts';

const PROBLEMS = 'select problem_id, group_id, ordinal, difficulty, messages, answer from problems';

const ownProject = (generate: string, count: number) =>
  new Project({
    'task.ts': taskSource(`shardSize: 16, score: () => ({ criteria: { points: 0 } }), ${generate}`),
    'pipeline.yaml': { stages: { made: { use: 'generate', task: './task.ts', count } } },
  });

test('problems are the same at any number of workers, and a larger count keeps the first', async () => {
  const [one, four] = [sumsProject(2500), sumsProject(4500)];
  await one.run({ workers: 1 });
  await four.run({ workers: 4 });
  expect(await four.sql(`${PROBLEMS} limit 2500`)).toEqual(await one.sql(PROBLEMS));
  await one.run({ set: { 'stages.made.count': 4500 } });
  expect(await one.sql(PROBLEMS)).toEqual(await four.sql(PROBLEMS));
  expect(await one.column('select count(distinct problem_id) from problems')).toEqual([4500]);
});

test('neighbouring seeds share no problem, and prompt options change no id', async () => {
  const project = sumsProject(200);
  await project.run({ set: { seed: 1 } });
  await project.run({ set: { seed: 2 } });
  await project.run({ set: { seed: 2, 'stages.made.options.instruction': 'Quick!' } });
  expect(
    await project.sql('select count(distinct problem_id) a, count(distinct messages) b from problems', 'all'),
  ).toEqual([{ a: 400, b: 600 }]);
});

test('a mix of difficulties follows its weights', async () => {
  const project = sumsProject(2000);
  await project.run({ set: { 'stages.made.difficulty': { medium: 3, 7: 1 } } });
  const [medium, hardest, ...others] = await project.column(
    'select count(*) from problems group by difficulty order by difficulty',
  );
  // Four standard deviations of a binomial draw.
  expect(Math.abs((medium as number) - 1500)).toBeLessThan(78);
  expect([(medium as number) + (hardest as number), others]).toEqual([2000, []]);
});

test('a task that runs out says so', async () => {
  const run = await ownProject('generate: (random) => ({ n: random.int(1, 40) })', 100).run();
  expect(run.notes).toEqual(['made: "own" ran out after 40 distinct problems of 100.']);
});

test('a group keeps one id across the edge of a shard', async () => {
  const project = ownProject(
    'generate(random) { const n = random.int(0, 1e9); return [0, 1, 2, 3, 4].map((i) => ({ n: n + i })); }',
    50,
  );
  await project.run();
  expect(await project.column('select count(*) from problems group by group_id')).toEqual(Array(10).fill(5));
});

test('a generator that always throws leaves the run incomplete, with its error', async () => {
  const run = await ownProject("generate() { throw new Error('no luck'); }", 10).run();
  expect(run.status).toBe('incomplete');
  expect(run.stages[0]?.tally.reasons[0]?.reason).toContain('no luck');
});

const KINDS =
  "kinds: ['a', 'b', 'c'], generate: (random, _, __, { kind }) => ({ n: 3 * random.int(0, 1e9) + 'abc'.indexOf(kind) })";

test('kinds are alike by default, follow their weights, and reach the generator', async () => {
  const project = ownProject(KINDS, 900);
  const counts =
    "select kind, count(*) as count from problems where 'abc'[(data->>'n')::bigint % 3 + 1] = kind group by all order by kind";
  for (const [kinds, shares] of [
    [undefined, { a: 1 / 3, b: 1 / 3, c: 1 / 3 }],
    [
      { c: 1, a: 3, b: 0 },
      { a: 0.75, c: 0.25 },
    ],
    ['b', { b: 1 }],
  ] as const) {
    await project.run({ set: kinds ? { 'stages.made.kinds': kinds } : {} });
    // Within 50, which is over three standard deviations.
    expect(await project.sql(counts)).toEqual(
      Object.entries(shares).map(([kind, share]) => ({ kind, count: expect.closeTo(900 * share, -2) })),
    );
  }
  await expect(project.run({ set: { 'stages.made.kinds': ['d'] } })).rejects.toThrow(/kinds.*"d"/s);
});

test('a task without kinds or traces has no such columns, and refuses kinds', async () => {
  const project = ownProject('generate: (random) => ({ n: random.int(1, 40) })', 1);
  await project.run();
  expect(
    Object.keys((await project.sql('from problems'))[0] ?? {}).filter((name) =>
      /kind|trace|profile/.test(name),
    ),
  ).toEqual([]);
  await expect(project.run({ set: { 'stages.made.kinds': 'a' } })).rejects.toThrow('no kinds');
});

test('a trace that refers to a later step is refused', async () => {
  const step = "{ operation: 'add', before: '', after: '', refs: [0], value: null, explanation: '' }";
  const run = await ownProject(`generate: () => ({ n: 1 }), trace: () => [${step}]`, 1).run();
  expect(run.stages[0]?.tally.reasons[0]?.reason).toContain('only earlier steps');
});

test("the library makes a stage's problems", async () => {
  const project = ownProject(KINDS, 100);
  await project.run({ set: { seed: 9 } });
  expect(await generate(project.path('task.ts'), { count: 100, seed: 9 })).toMatchObject(
    await project.sql(
      'select problem_id, group_id, difficulty, kind, messages, data from problems order by ordinal',
    ),
  );
});
