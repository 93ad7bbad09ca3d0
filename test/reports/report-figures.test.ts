import { gc, report } from 'rollmill';
import { expect, test } from 'vitest';
import { until } from '../support/environment.ts';
import { reportTable } from '../support/judge.ts';
import type { Project } from '../support/project.ts';
import { type Mark, marked, markedProject, withShares } from '../support/scores.ts';
import { mockServer, qaProject } from '../support/server.ts';

/** A report's words, without its markup. */
async function wordsOf(project: Project, run?: string) {
  await report({ store: project.path('.rollmill'), out: project.path('report.html'), run });
  const page = project.read('report.html');
  expect(page).not.toMatch(/Its query failed|NaN|undefined(?![;)\s|])/);
  return page
    .slice(page.indexOf('<body>'), page.indexOf('<script'))
    .replace(/<[^>]+>/g, ' ')
    .replace(/\s+/g, ' ');
}

const all = (count: number, score: 0 | 1, first = 0) =>
  Array.from({ length: count }, (_, index): Mark => [first + index, score]);

async function afterBoth(before: Mark[], now: Mark[], options = {}) {
  const project = markedProject(before);
  await project.run();
  project.write('rows.jsonl', marked(now));
  await project.run(options);
  return project;
}

test('the charts give the textbook values', async () => {
  // The clusters 111, 000, 110 and 001 have a standard error of 0.215166, and t is 3.182446.
  const project = markedProject(withShares([1, 0, 2 / 3, 1 / 3], 3));
  await project.run();
  const words = await wordsOf(project);
  expect(words).toContain('logged from file 0.500 ± 0.685 50.0% 12');
  expect(reportTable(project, '<h3>pass@k').map((row) => [row.K, row.Pass])).toEqual([
    ['1', '0.500'],
    ['2', '0.667'],
    ['3', '0.750'],
  ]);
  expect(words).toContain('6 wrong_answer 50.0%');
  expect(words).toContain('2 with signal 50.0% 1 all correct 25.0% 1 all wrong 25.0%');
});

test.for<[string, Mark[], Mark[], RegExp, object?]>([
  [
    'noise',
    withShares([0.25, 0.75, 0.75, 0, 0.5]),
    withShares([0.5, 0.75, 1, 0.25, 0.5]),
    /\+0\.150 ± 0\.170 Within noise 5 paired/,
  ],
  ['three problems that fall alike', all(3, 1), all(3, 0), /Possible drop/],
  ['a gain', all(9, 0), all(9, 1), /1 real gain/],
  ['other problems', all(9, 1), all(9, 0, 100), /Real drop means, not paired/],
  [
    'a trial on other problems',
    all(9, 1),
    all(9, 0, 100),
    /limited to 3 problems.*Too little to tell 0 paired/,
    { limit: 3 },
  ],
  [
    'new weights',
    all(9, 1),
    all(9, 1),
    /-3\.000 ± 0\.000 Scoring changed/,
    { set: { 'stages.scored.weights.correct': -2 } },
  ],
])('the verdict on %s', async ([, before, now, verdict, options]) => {
  expect(await wordsOf(await afterBoth(before, now, options))).toMatch(verdict);
});

test('a run whose rows are freed keeps its means, also as the baseline', async () => {
  const project = await afterBoth(all(9, 1), all(9, 0));
  await gc({ store: project.path('.rollmill'), keep: 1 });
  expect(await wordsOf(project)).toMatch(
    /gc has freed the rows.*1\.000 → 0\.000.*not paired.*Reward over runs/,
  );
  const freed = await wordsOf(project, 'previous');
  expect(freed).toMatch(/gc has freed the rows of this run.*9 kept.*logged from file 1\.000/);
  expect(freed).not.toContain('Transcripts');
});

test('runs that are empty, unscored or without replies say so, and show what they have', async () => {
  const project = markedProject(all(2, 1));
  const { made, replies, scored } = JSON.parse(project.read('pipeline.yaml')).stages;
  const none = { use: 'select', from: 'made', where: 'false' };
  for (const [stages, words] of [
    [{ made }, /no score stage.*all of the run&#39;s 2 problems\..*What is 0/],
    [{ made, replies }, /no score stage.*not scored.*The answer is 1\./],
    [{ made, none, replies: { ...replies, from: 'none' }, scored }, /2 dropped.*No rows.*scored no rollouts/],
  ] as const) {
    await project.run({ set: { stages } });
    expect(await wordsOf(project)).toMatch(words);
  }
});

test('a killed run shows what it had built', async () => {
  const server = await mockServer(() => undefined);
  const project = qaProject(server.url, 3, {
    stages: {
      quick: { use: 'rollout', from: 'made', model: 'expert' },
      early: { use: 'score', from: 'quick' },
    },
  });
  const { child, ended } = project.start([
    'run',
    'pipeline.yaml',
    '--set',
    'models.expert={provider: scripted, policy: expert}',
  ]);
  await until(async () => (await project.column('select count(*) from results').catch(() => []))[0] === 3);
  child.kill('SIGKILL');
  await ended;
  expect(await wordsOf(project)).toMatch(
    /The run was killed.*Gates Not run.*not finished.*expert scripted 1\.000/,
  );
});

test.for([
  ['sql: select rewrd from results', /pipeline\.yaml:4: sections\.0\.sql: .*"rewrd"/],
  [
    'bars: rewrd\n    sql: select reward from results',
    /pipeline\.yaml:4: sections\.0\.bars: .*Did you mean "reward"/,
  ],
  [
    'line: { x: sample, y: model }\n    sql: from results',
    /pipeline\.yaml:4: sections\.0\.line\.y: "model" is VARCHAR/,
  ],
] as const)('a wrong section is refused before any call: %s', async ([section, message]) => {
  const server = await mockServer();
  const project = qaProject(server.url, 1);
  const { models, stages } = JSON.parse(project.read('pipeline.yaml'));
  project.write(
    'pipeline.yaml',
    `models: ${JSON.stringify(models)}\nsections:\n  - title: Mine\n    ${section}\nstages: ${JSON.stringify(stages)}`,
  );
  await expect(project.run()).rejects.toThrow(message);
  expect(server.calls).toEqual([]);
});

test('--sections draws a file of sections, and names the line of a mistake', async () => {
  const project = markedProject(withShares([1, 0.5], 2));
  await project.run();
  const sql = 'select model, sample, avg(reward) as solved, 0.25 as solved_margin from results group by all';
  project.write(
    'mine.yaml',
    `sections:\n  - title: By sample\n    sql: ${sql}\n    line: { x: sample, y: solved, by: model }`,
  );
  expect((await project.cli(['report', '--sections', 'mine.yaml'])).code).toBe(0);
  expect(project.read('report.html')).toMatch(
    /By sample.*<title>0: 1\.000 ± 0\.250<.*<title>1: 0\.500 ± 0\.250</s,
  );
  project.write('mine.yaml', '- title: A list\n  sql: select 1 as one\n  bars: two');
  const { code, stderr } = await project.cli(['report', '--sections', 'mine.yaml']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/mine\.yaml:3: .*Unknown column "two"/)]);
});
