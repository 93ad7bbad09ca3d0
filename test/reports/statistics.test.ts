import fc from 'fast-check';
import { diff } from 'rollmill';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { type Mark, marked, markedProject, withShares } from '../support/scores.ts';

const choose = (n: number, k: number): number => (k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

test('pass@k is the unbiased estimate, and null with too few samples', async () => {
  const project = new Project();
  const values = await project.column('select pass_at_k(10, 3, k) from unnest([1, 5, 8, 11]) _(k)');
  expect(values).toEqual([expect.closeTo(0.3, 9), expect.closeTo(0.916667, 6), 1, null]);
  const all = await project.sql(
    'select n, c, k, pass_at_k(n, c, k) as chance from range(1, 25) a(n), range(25) b(c), range(1, 25) d(k) where c <= n and k <= n',
  );
  for (const { n, c, k, chance } of all as Record<'n' | 'c' | 'k' | 'chance', number>[])
    expect(chance).toBeCloseTo(1 - choose(n - c, k) / choose(n, k), 9);
});

test("t95 matches the printed tables of Student's t", async () => {
  const values = await new Project().column(
    'select t95(df) from unnest([0, 1, 3, 30, 40, 50, 120, 1000]) _(df)',
  );
  expect(values).toEqual([
    null,
    ...[12.7062, 3.1824, 2.0423, 2.0211, 2.0086, 1.9799, 1.9623].map((t) => expect.closeTo(t, 3.9)),
  ]);
});

test("a run's interval is clustered by group", async () => {
  const marks = ['111', '000', '110', '001'].flatMap((scores, group) =>
    [...scores].map((score, at): Mark => [3 * group + at, Number(score) as 0 | 1, `g${group}`]),
  );
  const project = markedProject(marks);
  const { results } = await project.run();
  expect(results).toMatchObject([{ reward: 0.5, margin: expect.closeTo(0.215166 * 3.182446, 5) }]);
  const se = (by: string) =>
    `select clustered_se(total, n) from (select sum(reward) as total, count(*) as n from results group by ${by})`;
  expect(await project.column(se('group_id'))).toEqual([expect.closeTo(0.215166, 6)]);
  expect(await project.column(se('rollout_id'))).toEqual([expect.closeTo(0.150756, 6)]);
  expect(await project.column(se('task'))).toEqual([null]);
  expect(await project.sql('select model, reward, margin from metrics')).toEqual([
    { model: 'logged', reward: 0.5, margin: results[0]?.margin },
  ]);
});

test('the clustered error equals its definition for any clusters', async () => {
  const project = new Project();
  const score = fc.integer({ min: -2000, max: 2000 }).map((value) => value / 8);
  const clusters = fc.array(fc.array(score, { minLength: 1, maxLength: 5 }), { minLength: 2, maxLength: 8 });
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  await fc.assert(
    fc.asyncProperty(clusters, async (groups) => {
      const mean = sum(groups.flat()) / groups.flat().length;
      const spread = sum(groups.map((group) => sum(group.map((value) => value - mean)) ** 2));
      const wanted = Math.sqrt((spread * groups.length) / (groups.length - 1)) / groups.flat().length;
      const rows = groups.map((group) => `(${sum(group)}, ${group.length})`).join();
      expect(await project.column(`select clustered_se(total, n) from (values ${rows}) _(total, n)`)).toEqual(
        [expect.closeTo(wanted, 4)],
      );
    }),
    { seed: 6, numRuns: 20 },
  );
});

test('two runs are paired by problem', async () => {
  const project = markedProject(withShares([0.25, 0.75, 0.75, 0, 0.5]));
  await project.run();
  project.write('rows.jsonl', marked(withShares([0.5, 0.75, 1, 0.25, 0.5])));
  await project.run();
  const { results } = await diff('latest', 'previous', { store: project.path('.rollmill') });
  expect(results).toMatchObject([
    {
      shared: 5,
      difference: expect.closeTo(0.15, 9),
      standardError: expect.closeTo(0.061237, 6),
      low: expect.closeTo(0.15 - 2.776445 * 0.061237, 5),
      high: expect.closeTo(0.15 + 2.776445 * 0.061237, 5),
    },
  ]);
});
