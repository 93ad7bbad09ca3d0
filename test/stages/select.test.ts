import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { jsonl, Project, questions } from '../support/project.ts';
import { loadQa, runCounted } from '../support/selection.ts';
import { sumsPipeline, sumsProject } from '../support/tasks.ts';

/** A reply is its own reward, padded to some length. The scorer breaks on "broken". */
const TASK = `import { defineTask, z } from 'rollmill';
export default defineTask({
  name: 'own', summary: 'Say a number.', data: z.object({ n: z.int() }), prompt: ({ n }) => 'Say ' + n,
  score(_, { text }) { if (text.startsWith('broken')) throw new Error('No score.'); return Number.parseFloat(text); },
});`;

interface Row {
  id: number;
  n: number;
  reward: number | null;
  said: string;
}

const rowsOf = (groups: [number | null, number?][][]) =>
  groups
    .flatMap((group, n) =>
      group.map(([reward, padding = 0]) => ({
        n,
        reward,
        said: `${reward ?? 'broken'} ${'x'.repeat(padding + 1)}`,
      })),
    )
    .map((row, id): Row => ({ ...row, id }));

const scoredProject = (rows: Row[], stages: object) =>
  new Project({
    'task.ts': TASK,
    'rows.jsonl': jsonl(rows.map(({ reward: _, ...row }) => row)),
    'pipeline.yaml': {
      maxFailureRate: 1,
      models: { logged: { provider: 'column', column: 'said' } },
      stages: {
        made: { use: 'load', task: './task.ts', path: 'rows.jsonl' },
        replies: { use: 'rollout', from: 'made', model: 'logged' },
        scored: { use: 'score', from: 'replies' },
        ...stages,
      },
    },
  });

describe("steps over a problem's own rows", () => {
  const selections = fc.record(
    {
      passRate: fc.constantFrom({ min: 0.25, max: 0.75 }, { min: 0, max: 0.5 }, { min: 0.2, max: 1 }),
      dropEqual: fc.boolean(),
      advantages: fc.constantFrom(true, 'scaled'),
      where: fc.constant('reward >= 0.5'),
      best: fc.integer({ min: 1, max: 3 }),
    },
    { requiredKeys: [] },
  );
  type Selection = typeof selections extends fc.Arbitrary<infer Value> ? Value : never;

  function reference(row: Row, all: Row[], { passRate, dropEqual, advantages, where, best }: Selection) {
    const group = all.filter(({ n }) => n === row.n);
    const rewards = group.flatMap(({ reward }) => reward ?? []);
    const rate = rewards.filter((reward) => reward >= 1).length / rewards.length;
    const isEqual = new Set(rewards).size === 1;
    const passesWhere = ({ reward }: Row) => !where || (reward ?? 0) >= 0.5;
    const ranked = group
      .filter((other) => other.reward !== null && passesWhere(other))
      .sort((a, b) => Number(b.reward) - Number(a.reward) || a.said.length - b.said.length || a.id - b.id);
    if ((passRate || dropEqual) && rewards.length === 0) return { why: 'no reward' };
    if (passRate && rate < passRate.min) return { why: `pass rate below ${passRate.min}` };
    if (passRate && rate > passRate.max) return { why: `pass rate above ${passRate.max}` };
    if (dropEqual && isEqual) return { why: 'equal rewards' };
    if (!passesWhere(row)) return { why: 'not (reward >= 0.5)' };
    if (best && row.reward === null) return { why: 'no reward' };
    if (best && ranked.indexOf(row) >= best) return { why: `not among the best ${best}` };
    const mean = rewards.reduce((sum, reward) => sum + reward, 0) / rewards.length;
    const deviation = Math.sqrt(
      rewards.reduce((sum, reward) => sum + (reward - mean) ** 2, 0) / (rewards.length - 1),
    );
    const advantage = isEqual ? 0 : (Number(row.reward) - mean) / (advantages === 'scaled' ? deviation : 1);
    return {
      ...(passRate && { pass_rate: rate }),
      ...(advantages && { advantage: row.reward === null ? null : expect.closeTo(advantage, 9) }),
    };
  }

  test('agree with a plain reference, also where the rows come by two paths', async () => {
    const reply = fc.tuple(fc.constantFrom(null, 0, 0.1, 0.5, 1, 1, 3), fc.nat(3));
    const groups = fc.array(fc.array(reply, { minLength: 1, maxLength: 6 }), {
      minLength: 30,
      maxLength: 40,
    });
    const property = fc.asyncProperty(
      groups,
      fc.array(selections, { minLength: 8, maxLength: 8 }),
      async (made, chosen) => {
        const rows = rowsOf(made);
        const project = scoredProject(rows, {
          early: { use: 'select', from: 'scored', where: 'sample < 2' },
          late: { use: 'select', from: 'scored', where: 'sample >= 2' },
          met: { use: 'select', from: ['early', 'late'] },
          ...Object.fromEntries(
            chosen.map((selection, at) => [
              `s${at}`,
              { use: 'select', from: ['scored', ['early', 'late'], 'met'][at % 3], ...selection },
            ]),
          ),
        });
        await runCounted(project);
        for (const [at, selection] of chosen.entries()) {
          const found = [
            ...(await project.sql(`select columns('^(id|pass_rate|advantage)$') from stage.s${at}`)),
            ...(await project.sql(`select id, drop_reason as why from dropped where stage = 's${at}'`)),
          ];
          expect(found.sort((a, b) => Number(a.id) - Number(b.id))).toEqual(
            rows.map((row) => ({ id: row.id, ...reference(row, rows, selection) })),
          );
        }
      },
    );
    await fc.assert(property, { seed: 5, numRuns: size(2, 30), endOnFailure: true });
  });

  test('a broken score is no part of a baseline, and `where` can use the new columns', async () => {
    const project = scoredProject(rowsOf([[[1], [3], [2], [null]]]), {
      all: { use: 'select', from: 'scored', advantages: true, passRate: { passes: 'reward > 1' } },
      above: { use: 'select', from: 'all', advantages: 'scaled', where: 'advantage > 0' },
      worst: { use: 'select', from: 'scored', best: 2, orderBy: 'reward nulls first -- the least' },
    });
    await runCounted(project);
    expect(await project.column('select advantage from stage.all')).toEqual([-1, 1, 0, null]);
    expect(await project.column('select distinct pass_rate from stage.all')).toEqual([2 / 3]);
    expect(await project.column('select reward from stage.above')).toEqual([3]);
    expect(await project.column('select reward from stage.worst')).toEqual([1, 2]);
    expect(
      await project.column("select place from rejects where stage = 'worst' and reason = 'no reward'"),
    ).toEqual(await project.column("select 'rollout ' || rollout_id from results where reward is null"));
  });

  test('they stream, unless the replies of two stages must meet', async () => {
    const project = sumsProject(2500, {
      best: { use: 'select', from: 'scored', best: 1 },
      guesses: { use: 'rollout', from: 'made', model: 'guess' },
      both: { use: 'score', from: ['guesses', 'replies'] },
      bestOfBoth: { use: 'select', from: 'both', best: 1 },
      coin: { use: 'select', from: 'scored', where: 'random() < 0.5' },
    });
    const { stages } = await runCounted(project);
    const stage = (name: string) => stages.find((other) => other.name === name);
    expect(stage('best')?.built).toBe(stage('scored')?.shards.length);
    expect(
      await project.sql(
        'select count(*) as rows, count(distinct problem_id) as problems, min(reward) as least from stage.bestOfBoth',
      ),
    ).toEqual([{ rows: 2500, problems: 2500, least: 1 }]);
  });
});

describe('caps and mixes', () => {
  const mixedProject = (selections: Record<string, object>) =>
    new Project({
      'rows.jsonl': jsonl(
        questions(30).map((row, index) => ({ ...row, topic: index < 20 ? "it's" : 'other' })),
      ),
      'pipeline.yaml': {
        models: { expert: { provider: 'scripted', policy: 'expert' } },
        stages: {
          asked: loadQa('rows.jsonl'),
          easy: { use: 'generate', task: 'arithmetic', count: 60, difficulty: 'easy' },
          hard: { use: 'generate', task: 'arithmetic', count: 40, difficulty: 'hard' },
          replies: { use: 'rollout', from: ['asked', 'easy', 'hard'], model: 'expert', samples: 2 },
          ...Object.fromEntries(
            Object.entries(selections).map(([name, own]) => [
              name,
              { use: 'select', from: 'replies', ...own },
            ]),
          ),
        },
      },
    });

  test('take whole problems in the asked numbers', async () => {
    const cases: Record<string, [object, string, object]> = {
      each: [{ cap: { task: 25 } }, 'task', { arithmetic: 25, qa: 25 }],
      named: [{ cap: { difficulty: { hard: 5, 2: 7 } } }, 'origin', { asked: 30, easy: 7, hard: 5 }],
      column: [{ cap: { topic: { "it's": 3 } }, where: "task = 'qa'" }, 'topic', { "it's": 3, other: 10 }],
      scarce: [{ mix: { task: { qa: 3, arithmetic: 1 } } }, 'task', { arithmetic: 10, qa: 30 }],
      levels: [{ mix: { difficulty: { easy: 0.2, hard: 0.8 } } }, 'origin', { easy: 10, hard: 40 }],
      total: [
        { mix: { origin: { asked: 2, easy: 1, hard: 1 } }, cap: 20 },
        'origin',
        { asked: 10, easy: 5, hard: 5 },
      ],
      few: [{ cap: 11 }, "'all'", { all: 11 }],
      more: [{ cap: 40 }, "'all'", { all: 40 }],
    };
    const project = mixedProject(
      Object.fromEntries(Object.entries(cases).map(([name, [own]]) => [name, own])),
    );
    await runCounted(project);
    for (const [name, [, column, counts]] of Object.entries(cases)) {
      const found = await project.sql(
        `select ${column} as value, count(*) / 2 as problems, count(distinct problem_id) as ids from stage.${name} group by 1`,
      );
      expect(Object.fromEntries(found.map(({ value, problems }) => [value, problems])), name).toEqual(counts);
      for (const { problems, ids } of found) expect(ids).toBe(problems);
    }
    const ids = (name: string) => project.column(`select distinct problem_id from stage.${name} order by 1`);
    const few = await ids('few');
    expect(await ids('more')).toEqual(expect.arrayContaining(few));
    await project.run({ set: { seed: 1, 'stages.easy.seed': 0, 'stages.hard.seed': 0 } });
    expect(await ids('few')).not.toEqual(few);
  });

  test('a mix that lacks one of its parts says so', async () => {
    const project = mixedProject({ mixed: { mix: { difficulty: { easy: 1, medium: 1 } } } });
    await expect(project.run()).rejects.toThrow(
      /stages\.mixed\.mix\.difficulty: No problem with the difficulty "4"/,
    );
  });
});

const EVERY_STEP = {
  passRate: { min: 0.1 },
  dropEqual: true,
  advantages: 'scaled',
  where: 'ordinal % 7 > 0',
  best: 2,
  decontaminate: 'held',
  dedupe: 'near',
  cap: 2100,
  mix: { task: { arithmetic: 1 } },
  split: { train: 0.8, test: 0.2 },
};

const everyStep = (count: number, changes = {}) =>
  sumsPipeline(count, {
    replies: { use: 'rollout', from: 'made', model: ['expert', 'guess'] },
    held: { use: 'generate', task: 'arithmetic', count: 50 },
    kept: { use: 'select', from: 'scored', ...EVERY_STEP, ...changes },
  });

test('all steps together give the same files at any number of workers, with no group in two splits', async () => {
  const projects = [1, 3].map(() => new Project({ 'pipeline.yaml': everyStep(size(2600, 20_000)) }));
  const [one, three] = [
    await runCounted(projects[0] as Project, { workers: 1 }),
    await runCounted(projects[1] as Project, { workers: 3 }),
  ];
  const outcome = ({ stages }: typeof one) =>
    stages
      .filter(({ name }) => name === 'kept')
      .map(({ shards, rejects, tally }) => [shards, rejects, tally]);
  expect(outcome(three)).toEqual(outcome(one));
  expect(
    await projects[0]?.sql(
      'select count(*) as rows, count(distinct group_id) as groups, count(distinct (group_id, split)) as pairs, count(distinct split) as splits, min(ordinal) as first from stage.kept',
    ),
  ).toEqual([
    { rows: 4200, groups: 2100, pairs: 2100, splits: 2, first: expect.toSatisfy((ordinal) => ordinal >= 50) },
  ]);
  expect((await projects[0]?.run())?.built).toBe(0);
});

test('a selection that drops every row leaves all its columns to query', async () => {
  const project = new Project({ 'pipeline.yaml': everyStep(60, { where: false }) });
  expect((await runCounted(project)).status).toBe('complete');
  expect(await project.sql('select advantage, pass_rate, split from stage.kept')).toEqual([]);
});

test.each([
  [{ orderBy: 'reward' }, /orderBy: .*Add "best: 1"/],
  [{ best: 1, orderBy: 'rewrd desc' }, /orderBy: .*rewrd/],
  [{ from: 'made', best: 1 }, /best: It needs replies/],
  [{ from: 'replies', advantages: true }, /advantages: It needs rewards/],
  [{ passRate: { min: 0.8, max: 0.2 } }, /passRate: "min" is above "max"/],
  [{ passRate: { passes: 'reward' } }, /passRate.passes: It gives DOUBLE/],
  [{ dedupe: 'fuzzy' }, /dedupe: .*exact, near/],
  [{ dedupe: 'exact', similarity: 0.9 }, /similarity: It is for "dedupe: near"/],
  [{ cap: { taks: 5 } }, /Did you mean "task"/],
  [{ cap: { model: 5 } }, /Unknown column of a problem "model"/],
  [{ cap: { task: { arithmatic: 5 } } }, /Did you mean "arithmetic"/],
  [{ mix: { difficulty: { eazy: 1 } } }, /Did you mean "easy"/],
  [{ mix: { arithmetic: 1 } }, /mix.arithmetic: Give one column/],
  [{ decontaminate: [] }, /decontaminate: Give at least one/],
  [{ decontaminate: ['mad'] }, /"mad" is neither a stage nor a file/],
  [{ decontaminate: ['absent.csv'] }, /decontaminate: There is no file/],
  [{ decontaminate: ['kept'] }, /decontaminate: These stages read from each other/],
])('%j is refused at planning', async (settings, message) => {
  const project = sumsProject(3, { kept: { use: 'select', from: 'scored', ...settings } });
  await expect(project.run()).rejects.toThrow(message);
});
