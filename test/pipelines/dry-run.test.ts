import { readdirSync } from 'node:fs';
import { dryRun, type RunOptions } from 'rollmill';
import { expect, test } from 'vitest';
import { readQuestion, served } from '../support/judge.ts';
import { jsonl, Project, questions } from '../support/project.ts';
import { failure, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const PRICED = { maxTokens: 50, price: { input: 1000, output: 2000 } };
const rehearse = (project: Project, options: RunOptions = {}) =>
  dryRun(project.path('pipeline.yaml'), { store: project.path('.rollmill'), ...options });
const reasonsOf = async (project: Project, options?: RunOptions) =>
  Object.fromEntries(
    (await rehearse(project, options)).stages.flatMap(({ name, builds, reasons }) =>
      builds ? [[name, reasons]] : [],
    ),
  );

test('it calls nothing, stores nothing, and shows the prompt and the cost', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 100, {
    model: PRICED,
    rollout: { samples: 3, system: 'Be brief.' },
    stages: { out: { use: 'export', from: 'scored', to: 'out' } },
    top: { budget: 5, report: 'report.html' },
  });
  const { code, stdout } = await project.cli(['run', 'pipeline.yaml', '--dry-run', '--fresh', 'replies']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/\[system\]\n {2}Be brief.\n {2}\[user\]\n {2}What is 0 \+ 1\?/);
  expect(stdout).toMatch(/replies +m +300 +[\d,]+ +15,000 +\$\d+\.\d\d +output at its cap/);
  expect(stdout).toContain('The budget has $5.00 left, which may not be enough.');
  expect(server.calls).toEqual([]);
  expect(readdirSync(project.folder).sort()).toEqual(['.rollmill', 'pipeline.yaml', 'questions.jsonl']);
  const stored = readdirSync(project.path('.rollmill'), { recursive: true, withFileTypes: true });
  expect(
    stored
      .filter((entry) => entry.isFile())
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['.gitignore', 'lock', 'store.json']);
});

test('it says which setting, input or code changed, and counts just the new calls', async () => {
  const server = await mockServer();
  const stage = (limit: number) => `export default { row: (row) => (row.ordinal < ${limit} ? {} : {}) };`;
  const project = qaProject(server.url, 50, {
    model: PRICED,
    stages: { mine: { use: './mine.ts', from: 'scored' }, out: { use: 'export', from: 'mine', to: 'out' } },
  });
  project.write('mine.ts', stage(1));
  await project.run();
  expect(await rehearse(project, { set: { 'models.m.concurrency': 2 } })).toMatchObject({
    calls: 0,
    cost: 0,
  });
  expect(await reasonsOf(project, { set: { 'models.m.concurrency': 2 } })).toEqual({});

  expect(await reasonsOf(project, { set: { 'models.m.temperature': 0.5 } })).toEqual({
    replies: ['models.m.temperature: (not set) -> 0.5'],
    scored: ['its input "replies" changes'],
    mine: ['its input "scored" changes'],
    out: ['its input "mine" changes'],
  });
  expect((await reasonsOf(project, { fresh: ['replies'] })).replies).toEqual([
    'the attempt (--fresh) changed',
  ]);
  expect((await reasonsOf(project, { set: { 'stages.scored.weights.correct': 2 } })).scored).toEqual([
    'stages.scored.weights.correct: (not set) -> 2',
  ]);
  project.write('mine.ts', stage(2));
  expect(await reasonsOf(project)).toEqual({
    mine: ['the code of ./mine.ts changed'],
    out: ['its input "mine" changes'],
  });

  project.write('questions.jsonl', jsonl(questions(57)));
  const plan = await rehearse(project);
  expect(plan.stages[0]?.reasons).toEqual(['the file questions.jsonl changed']);
  // The mock's replies take 20 tokens each.
  expect(plan.stages[1]).toMatchObject({
    reused: 50,
    calls: [{ calls: 7, isExact: true, outputTokens: 140, outputFrom: 'history' }],
  });
  expect((await project.run()).calls).toBe(7);
});

test('it counts the retries of failed rows', async () => {
  const server = await mockServer((call) =>
    call.index < 3 ? failure(call.index ? 500 : 400, 'no') : rightAnswer(call),
  );
  const project = qaProject(server.url, 20, { model: { retries: 0 }, top: { maxFailureRate: 1 } });
  await project.run();
  const plan = await rehearse(project);
  expect(plan).toMatchObject({ calls: 2, cost: null });
  expect(plan.stages[1]?.reasons).toEqual(['rows that failed are tried again']);
  expect((await rehearse(project, { retryFailed: true })).calls).toBe(3);
});

test("a judge's calls are estimated from the replies to come, and from the last run once there is one", async () => {
  const server = await mockServer((call) =>
    call.body.model === 'judge' ? readQuestion(call).say('A') : `Reply ${server.calls.length}`,
  );
  const project = new Project({
    'pipeline.yaml': {
      models: { m: served(server.url, PRICED), judge: served(server.url, { model: 'judge', ...PRICED }) },
      stages: {
        made: { use: 'generate', task: 'philosophy', count: 4 },
        replies: { use: 'rollout', from: 'made', model: 'm', samples: 3 },
        scored: { use: 'score', from: 'replies' },
      },
    },
  });
  const judged = async (options?: RunOptions) => (await rehearse(project, options)).stages[2]?.calls;
  expect(await judged()).toMatchObject([{ model: 'judge', calls: 12, isExact: false }]);
  expect((await project.run()).calls).toBe(12 + 24);
  expect(await judged({ set: { 'stages.made.count': 6 } })).toMatchObject([{ calls: 12 }]);
  expect(await judged({ set: { 'models.judge.revision': 2 } })).toMatchObject([{ calls: 24 }]);
  expect(server.calls.length).toBe(36);
});

test('authors, reference models and episodes are not called either', async () => {
  const server = await mockServer();
  const project = new Project({
    'pipeline.yaml': {
      models: {
        m: served(server.url, PRICED),
        author: served(server.url, PRICED),
        reference: served(server.url),
      },
      stages: {
        written: { use: 'generate', task: 'style', count: 40 },
        games: { use: 'generate', task: 'hanabi-game', count: 3 },
        jokes: { use: 'generate', task: 'punchline', count: 2 },
        replies: { use: 'rollout', from: ['written', 'games', 'jokes'], model: 'm' },
        told: { use: 'rollout', from: 'jokes', model: 'm' },
        scored: { use: 'score', from: 'told' },
      },
    },
  });
  const { stages, prompts } = await rehearse(project);
  const calls = Object.fromEntries(stages.map((stage) => [stage.name, stage.calls[0]]));
  expect(calls).toMatchObject({
    written: { isExact: false },
    replies: { calls: 45, isExact: false },
    told: { calls: 2, isExact: true },
    scored: { model: 'reference' },
  });
  expect(calls.written?.calls).toBeGreaterThanOrEqual(40);
  expect(prompts.map(({ task }) => task)).toEqual(['style', 'hanabi-game', 'punchline']);
  expect(server.calls).toEqual([]);
});

test('it says so where it can count only the first turn of each episode', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 1, {
    stages: { made: { use: 'generate', task: 'hanabi-game', count: 2 } },
  });
  const { stdout } = await project.cli(['run', 'pipeline.yaml', '--dry-run']);
  expect(stdout).toContain('one turn of each episode');
});
