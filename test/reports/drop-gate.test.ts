import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { served } from '../support/judge.ts';
import { jsonl, Project } from '../support/project.ts';
import { type Mark, marked, markedProject } from '../support/scores.ts';
import { type Call, failure, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const GATE = { gates: [{ use: 'no-drop' }] };
const verdict = async (run: ReturnType<Project['run']>) => (await run).gates[0];

test('a real drop fails and holds back the export, until it is accepted', async () => {
  const server = await mockServer();
  const stages = { out: { use: 'export', from: 'scored', to: 'out' } };
  const project = qaProject(server.url, 60, { top: GATE, stages, model: { revision: 1 } });
  const first = await project.run();
  expect(first.gates).toEqual([
    { name: 'no drop', passed: true, detail: 'there is no earlier run to compare with' },
  ]);

  // The same weights answer nothing anew. New weights may well give the very same text.
  expect((await verdict(project.run()))?.detail).toContain('nothing new was measured');
  expect(await verdict(project.run({ set: { 'models.m.revision': 2 } }))).toMatchObject({ passed: true });

  server.handler = (call) => (call.index < 15 ? 'The answer is 0.' : rightAnswer(call));
  const worse = ['run', 'pipeline.yaml', '--set', 'models.m.revision=3'];
  // The second try makes no call, and must still be judged against the last good run.
  for (const _ of [1, 2]) {
    const { code, stdout } = await project.cli(worse);
    expect(code).toBe(3);
    expect(stdout).toContain('m on qa fell from 1.000 to 0.750 over 60 problems');
  }
  const exported = `select avg(reward) from '${project.path('out/data/*.parquet')}'`;
  expect(await project.column(exported)).toEqual([1]);

  expect((await project.cli([...worse, '--new-baseline'])).code).toBe(0);
  expect(await project.column(exported)).toEqual([0.75]);
  expect(await verdict(project.run({ set: { 'models.m.revision': 4 } }))).toMatchObject({ passed: true });
  expect(server.calls.length).toBe(4 * 60);
});

test("each model is judged apart, and one's gain or a scripted player's news hides nothing", async () => {
  let isSwapped = false;
  const server = await mockServer((call: Call) =>
    (call.body.model === 'rising') === isSwapped || call.index % 2 === 0 ? rightAnswer(call) : 'No idea.',
  );
  const models = {
    rising: served(server.url, { model: 'rising' }),
    falling: served(server.url, { model: 'falling' }),
    guess: { provider: 'scripted', policy: 'random' },
  };
  const project = qaProject(server.url, 40, {
    top: { ...GATE, models },
    rollout: { model: Object.keys(models) },
  });
  await project.run();
  expect((await verdict(project.run({ set: { seed: 2 } })))?.detail).toContain('nothing new was measured');
  isSwapped = true;
  const { detail } = (await verdict(project.run({ fresh: ['replies'] }))) ?? {};
  expect(detail).toContain('falling on qa fell from 1.000 to 0.500');
  expect(detail).not.toContain('rising');
});

test('it refuses a changed scorer or judge, but not a new price or pace', async () => {
  const server = await mockServer();
  const task = (bonus: number) => `import { defineTask, z } from 'rollmill';
    export default defineTask({ name: 'mine', summary: '', roles: ['judge'], data: z.object({ question: z.string() }),
      options: { score: { strict: z.boolean().default(false) } },
      prompt: ({ question }) => question, score: async (_, __, { models }) => (await models.judge.chat('1'), ${bonus}) });`;
  const project = qaProject(server.url, 10, {
    top: { ...GATE, models: { m: served(server.url), judge: served(server.url) } },
    stages: { made: { use: 'load', task: './mine.ts', path: 'questions.jsonl' } },
  });
  project.write('mine.ts', task(1));
  await project.run();
  const changed = async (set = {}) => verdict(project.run({ set: { 'models.m.revision': 2, ...set } }));
  expect((await changed({ 'models.judge.revision': 2 }))?.detail).toMatch(
    /cannot be compared: the judge of "mine"/,
  );
  expect((await changed({ 'models.judge.temperature': 1 }))?.detail).toMatch(/the judge of "mine"/);
  expect((await changed({ 'stages.made.options.strict': true }))?.detail).toMatch(
    /the score options of "mine"/,
  );
  project.write('mine.ts', task(2));
  expect(await changed()).toMatchObject({
    passed: false,
    detail: expect.stringContaining('the code of "mine"'),
  });
  project.write('mine.ts', task(1));
  expect(
    await changed({ 'models.judge.price': { input: 1, output: 1 }, 'models.judge.concurrency': 2 }),
  ).toMatchObject({ passed: true });
});

test('it fails where nothing is shared, and a mistake in it is refused before any call', async () => {
  const marks = (from: number) => Array.from({ length: 9 }, (_, at): Mark => [from + at, 1]);
  const project = markedProject(marks(0), GATE);
  await project.run();
  project.write('rows.jsonl', marked(marks(100)));
  expect(await verdict(project.run())).toMatchObject({
    passed: false,
    detail: expect.stringContaining('too few problems are shared'),
  });

  const server = await mockServer();
  const refusal = (gate: object) => qaProject(server.url, 5, { top: { gates: [gate] } }).run();
  await expect(refusal({ use: 'no-drop', against: 'v1' })).rejects.toThrow(
    /pipeline.yaml:\d+: gates.0.against/,
  );
  await expect(refusal({ use: 'nodrop' })).rejects.toThrow('no-drop');
  await expect(refusal({ name: 'a', sql: 'select avg(rewrd) > 0 from results' })).rejects.toThrow('rewrd');
  expect(server.calls).toEqual([]);
});

test('old weights do not pass by answering a call that had failed, or one more sample', async () => {
  const server = await mockServer((call) => (call.index === 3 ? failure(500, 'Oops') : rightAnswer(call)));
  const project = qaProject(server.url, 10, { top: { ...GATE, maxFailureRate: 0.2 }, model: { retries: 0 } });
  expect(await project.run()).toMatchObject({ status: 'complete', failed: 1 });
  server.handler = rightAnswer;
  const stale = { gates: [{ passed: false, detail: expect.stringContaining('nothing new was measured') }] };
  expect(await project.run()).toMatchObject({ calls: 1, ...stale });
  expect(await project.run({ set: { 'stages.replies.samples': 2 } })).toMatchObject({ calls: 10, ...stale });
  expect(await verdict(project.run({ set: { 'stages.replies.system': 'Be brief.' } }))).toMatchObject({
    passed: true,
  });
});

test('a baseline whose rows are lost fails the gate, and --new-baseline gets past it', async () => {
  const marks = (score: 0 | 1) => Array.from({ length: 9 }, (_, at): Mark => [at, score]);
  const project = markedProject(marks(0), { ...GATE, report: 'report.html' });
  const { id, stages } = await project.run();
  rmSync(project.path(`.rollmill/shards/${stages.at(-1)?.shards[0]?.file}.parquet`));
  project.write('rows.jsonl', marked(marks(1)));
  expect(await verdict(project.run())).toMatchObject({
    passed: false,
    detail: expect.stringContaining(`the rows of run ${id} are no longer in the store`),
  });
  expect(await project.run({ newBaseline: true })).toMatchObject({ status: 'complete' });
});

test('against a tag, the remedy that it names also holds for the next night', async () => {
  const marks = (score: 0 | 1) => Array.from({ length: 9 }, (_, at): Mark => [at, score]);
  const project = markedProject(marks(1));
  await project.run({ tag: ['v1'] });
  project.write('rows.jsonl', marked(marks(0)));
  const set = { gates: [{ use: 'no-drop', against: 'v1' }] };
  expect((await verdict(project.run({ set })))?.detail).toMatch(/with --new-baseline --tag v1\.$/);
  await project.run({ set, newBaseline: true, tag: ['v1'] });
  project.write('rows.jsonl', marked(marks(0), 'Again. '));
  expect(await verdict(project.run({ set }))).toMatchObject({ passed: true });
});

test("a judge that comes with another task is no change to this one's scorer", async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 10, {
    top: { ...GATE, models: { m: served(server.url), judge: served(server.url) } },
  });
  await project.run();
  project.write(
    'mine.ts',
    `import { defineTask, z } from 'rollmill';
    export default defineTask({ name: 'mine', summary: '', roles: ['judge'], data: z.object({ question: z.string() }),
      prompt: ({ question }) => question, score: async (_, __, { models }) => (await models.judge.chat('1'), 1) });`,
  );
  const set = {
    'models.m.revision': 2,
    'stages.more': { use: 'load', task: './mine.ts', path: 'questions.jsonl' },
    'stages.replies.from': ['made', 'more'],
  };
  expect(await verdict(project.run({ set }))).toMatchObject({ passed: true });
});

test('rewards from another column are a changed scorer', async () => {
  const project = markedProject([], GATE);
  const row = (said: string) => (_: unknown, at: number) => ({
    question: `${at}?`,
    answer: '1',
    group: at,
    said,
    strict: 0,
    kind: 1,
  });
  project.write('rows.jsonl', jsonl(Array.from({ length: 9 }, row('Yes'))));
  await project.run({ set: { 'stages.scored.column': 'strict' } });
  project.write('rows.jsonl', jsonl(Array.from({ length: 9 }, row('No'))));
  expect((await verdict(project.run({ set: { 'stages.scored.column': 'kind' } })))?.detail).toContain(
    'cannot be compared: the reward column of "qa"',
  );
});

test('a small trial with --limit does not fail it', async () => {
  const marks = Array.from({ length: 9 }, (_, at): Mark => [at, 1]);
  const project = markedProject(marks, GATE);
  await project.run();
  expect(await project.run({ limit: 2 })).toMatchObject({ status: 'complete' });
});

test('two score stages that are both renamed are each compared with their own past', async () => {
  const marks = (score: 0 | 1) => Array.from({ length: 9 }, (_, at): Mark => [at, score]);
  const named = (plain: string, double: string) => ({
    stages: {
      made: { use: 'load', task: 'qa', path: 'rows.jsonl' },
      replies: { use: 'rollout', from: 'made', model: 'logged' },
      [plain]: { use: 'score', from: 'replies' },
      [double]: { use: 'score', from: 'replies', weights: { correct: 2 } },
    },
  });
  const project = markedProject(marks(0), GATE);
  await project.run({ set: named('a', 'b') });
  project.write('rows.jsonl', marked(marks(1)));
  expect((await verdict(project.run({ set: named('d', 'c') })))?.detail).toMatch(
    /^no real drop .* in 2 comp/,
  );
});

// Each problem has its own chance of being solved, from 0.2 to 0.8. The player's luck follows the pipeline's seed.
const COIN = `import { defineTask, z } from 'rollmill';
const player = (handicap) => ({ chance }, random) => String(random.chance(chance - handicap));
export default defineTask({ name: 'coin', summary: '', data: z.object({ chance: z.number() }),
  generate: (random) => ({ chance: 0.2 + 0.6 * random.float() }), prompt: ({ chance }) => String(chance),
  score: (_, { text }) => text === 'true', policies: { usual: player(0), weaker: player(0.1) } });`;

/** How many runs fail the gate, each against a usual run of its own luck. */
async function alarmsIn(pairs: number, policy: string) {
  const project = new Project({
    'coin.ts': COIN,
    'pipeline.yaml': {
      models: { player: { provider: 'scripted', policy: 'usual' } },
      stages: {
        made: { use: 'generate', task: './coin.ts', count: 1000, seed: 1 },
        replies: { use: 'rollout', from: 'made', model: 'player' },
        scored: { use: 'score', from: 'replies' },
      },
    },
  });
  let alarms = 0;
  for (let pair = 0; pair < pairs; pair++) {
    // A usual run is also the baseline of the next.
    if (pair === 0 || policy !== 'usual') await project.run({ workers: 1, set: { seed: `before ${pair}` } });
    const set = {
      seed: `after ${pair}`,
      'models.player.policy': policy,
      gates: [{ use: 'no-drop', against: 'previous' }],
    };
    const gate = await verdict(project.run({ workers: 1, set }));
    expect(gate?.detail).toMatch(/no real drop|fell from/);
    alarms += Number(!gate?.passed);
  }
  console.info(`${policy}: ${alarms} alarms in ${pairs} pairs`);
  return alarms;
}

test('equal runs raise at most 5% false alarms', async () => {
  const pairs = size(6, 1000);
  expect(await alarmsIn(pairs, 'usual')).toBeLessThanOrEqual(Math.ceil(0.05 * pairs));
});

test('a 10-point drop on 1,000 problems is caught at least 95% of the time', async () => {
  const pairs = size(3, 200);
  expect(await alarmsIn(pairs, 'weaker')).toBeGreaterThanOrEqual(0.95 * pairs);
});
