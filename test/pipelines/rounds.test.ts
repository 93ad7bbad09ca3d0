import { dryRun } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { served } from '../support/judge.ts';
import { jsonl, Project, questions } from '../support/project.ts';
import { type Call, failure, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const RUN = ['run', 'pipeline.yaml'];

/** A prompt tells its candidate, level and kind, and the reply "yes" solves it. */
const DRILL = `import { defineTask, z } from 'rollmill';
export default defineTask({ name: 'drill', summary: '', kinds: ['add', 'take', 'share'],
  data: z.object({ text: z.string() }), prompt: ({ text }) => text, score: (_, { text }) => text === 'yes',
  generate: (_, level, __, { candidate, kind }) => ({ text: [candidate, level, kind].join(' ') }) });`;

interface Asked {
  candidate: number;
  level: number;
  kind: string;
}

async function drill(solves: (asked: Asked) => boolean, made: object, stages = {}) {
  const learner = ({ prompt }: Call) => {
    const [candidate, level, kind = ''] = prompt.split(' ');
    return solves({ candidate: Number(candidate), level: Number(level), kind }) ? 'yes' : 'no';
  };
  const server = await mockServer(learner);
  const project = () =>
    new Project({
      'drill.ts': DRILL,
      'pipeline.yaml': {
        models: { m: served(server.url) },
        stages: {
          made: { use: 'generate', task: './drill.ts', ...made },
          replies: { use: 'rollout', from: 'made', model: 'm' },
          scored: { use: 'score', from: 'replies' },
          ...stages,
        },
      },
    });
  return { server, learner, project };
}

const LEVELS = 'select any_value(difficulty) from problems group by round order by round';
const ROWS = 'select round, problem_id, ordinal, difficulty, reward from results';

/** Runs a project that is killed at some call, and then again. */
async function killedAt(call: number, { server, learner, project }: Awaited<ReturnType<typeof drill>>) {
  const broken = project();
  server.calls.length = 0;
  const first = broken.start(RUN);
  server.handler = (asked) => {
    if (server.calls.length === call) first.child.kill('SIGKILL');
    return learner(asked);
  };
  expect((await first.ended).code).toBe(null);
  await broken.run({ workers: 1, set: { 'models.m.concurrency': 3 } });
  return broken;
}

// It can do levels up to 3, from its 120th problem up to 5, and from its 240th it has forgotten all but level 1.
const learner = ({ candidate, level }: Asked) => level <= (candidate < 120 ? 3 : candidate < 240 ? 5 : 1);

test.for([
  // Up a level every 70 problems, whatever the results. Rounds end where levels do.
  { curriculum: { use: 'linear', every: 70 }, levels: '2222 3333 4444 5555 66' },
  // One round is 20 attempts, so each decides: up when all is solved, and down when nothing is.
  { curriculum: 'performance', levels: '234343 456565 6543' },
  // Up after ten in a row, or after 50 attempts, which is three rounds. It never falls back.
  { curriculum: 'steps', levels: '234445 566677 7777' },
])('a learner under the curriculum $curriculum, killed or not', async ({ curriculum, levels }) => {
  const setup = await drill(learner, { count: 320, difficulty: 'easy', rounds: { size: 20, curriculum } });
  const project = setup.project();
  await project.run();
  expect((await project.column(LEVELS)).join('')).toBe(levels.replaceAll(' ', ''));
  expect(await project.run()).toMatchObject({ calls: 0, built: 0 });
  const broken = await killedAt(150, setup);
  expect(await broken.sql(ROWS)).toEqual(await project.sql(ROWS));
  expect(setup.server.calls.length).toBeLessThanOrEqual(320 + 20);
});

test('performance looks at a window of the present level, and waits for enough attempts', async () => {
  // Level 1 is solved half the time for 60 problems and then always. Level 2 is never solved.
  const solves = ({ candidate, level }: Asked) => level === 1 && (candidate >= 60 || candidate % 2 === 0);
  const curriculum = { use: 'performance', window: 30, least: 20 };
  const project = (
    await drill(solves, { count: 130, difficulty: 1, rounds: { size: 10, curriculum } })
  ).project();
  await project.run({ set: { report: 'report.html' } });
  // The last 30 reach 25 solved after 80 problems. A lifetime rate would still be 50 of 80.
  expect((await project.column(LEVELS)).join('')).toBe('1111111122112');
  expect(project.read('report.html')).toMatch(/Rounds of &#34;made&#34;.*Solve rate/s);
  expect(project.read('report.html')).not.toContain('query failed');
});

test('steering draws more of the weak kind, and keeps the others in view', async () => {
  const project = (
    await drill(({ kind }) => kind !== 'share', { count: 600, rounds: { size: 100, steer: true } })
  ).project();
  await project.run();
  const shares = await project.column(
    `select avg((kind = 'share')::int) from problems group by round > 1 order by round > 1`,
  );
  // Weights of 0.1 plus the failure rate make about 1.1 against 0.12 and 0.12.
  expect(shares).toEqual([expect.closeTo(1 / 3, 0.6), expect.closeTo(0.82, 0.9)]);
  expect(await project.column('select count(distinct kind) from problems where round = 6')).toEqual([3]);
});

const GOOD = {
  good: { use: 'select', from: 'scored', where: 'reward >= 1' },
  parted: { use: 'select', from: 'good', dedupe: 'exact', split: { train: 0.9, test: 0.1 } },
  out: { use: 'export', from: 'parted', format: 'chat', to: 'out' },
};
const passes = (candidate: number) => Math.imul(candidate + 1, 2654435761) >>> 0 < 0.3 * 2 ** 32;

test('case 25: exactly 500 rows pass, the same ones at any pace and after a kill', async () => {
  const setup = await drill(
    ({ candidate }) => passes(candidate),
    { count: 5000, rounds: { until: { stage: 'good', rows: 500 } } },
    GOOD,
  );
  const wanted = Array.from({ length: 5000 }, (_, candidate) => candidate)
    .filter(passes)
    .slice(0, 500);
  const project = setup.project();
  const { calls, exports } = await project.run();
  expect(exports).toMatchObject([{ rows: 500, published: true }]);
  expect(await project.column('select ordinal from stage.good')).toEqual(wanted);
  expect(calls).toBeLessThan(1.02 * (wanted.at(-1) as number));
  expect(
    await (await killedAt(size(700, 1200), setup)).sql('select * exclude (run) from stage.parted'),
  ).toEqual(await project.sql('select * exclude (run) from stage.parted'));

  const short = setup.project();
  const { code, stderr } = await short.cli([...RUN, '--set', 'stages.made.count=600']);
  expect(code).toBe(1);
  expect(stderr).toContain(
    `"good" has ${wanted.filter((at) => at < 600).length} of the 500 rows wanted, after all 600 problems`,
  );
  expect(short.has('out')).toBe(false);
  expect((await short.run()).reused).toBe(600);
});

const untilGood = (rows: number) => ({
  made: { use: 'load', task: 'qa', path: 'questions.jsonl', rounds: { until: { stage: 'good', rows } } },
  good: GOOD.good,
});

test("a file's problems are tried until enough rows pass, with several samples each and beside another source", async () => {
  const server = await mockServer((call) => (call.index % 3 === 0 ? rightAnswer(call) : 'No idea.'));
  const project = qaProject(server.url, 300, {
    stages: {
      ...untilGood(50),
      fixed: { use: 'load', task: 'qa', path: 'fixed.jsonl' },
      replies: { use: 'rollout', from: ['made', 'fixed'], model: 'm', samples: 4 },
    },
  });
  project.write('fixed.jsonl', jsonl(questions(1003).slice(-3)));
  const plan = await dryRun(project.path('pipeline.yaml'), { store: project.path('.rollmill') });
  expect(plan.calls).toBe(4 * 303);
  const { stages } = await project.run();
  expect(
    await project.sql(
      'select origin, count(*) as rows, max(ordinal) as last from stage.good group by all order by all',
    ),
  ).toEqual([
    { origin: 'fixed', rows: 4, last: 2 },
    { origin: 'made', rows: 50, last: 36 },
  ]);
  expect(stages.find(({ name }) => name === 'good')?.tally.reasons).toContainEqual(
    expect.objectContaining({ reason: 'past the target', count: 2 }),
  );
  expect(server.calls.length).toBeLessThan(4 * 45);
  expect(await project.run({ limit: 5 })).toMatchObject({ status: 'complete', calls: 0 });
});

test('rounds whose rows all fail stop, and a failure is never an unsolved attempt', async () => {
  const server = await mockServer((call) => (call.index === 0 ? 'No idea.' : failure(400, 'no')));
  const project = qaProject(server.url, 2000, { stages: untilGood(10) });
  expect((await project.run()).reason).toContain('all failed');
  expect(server.calls.length).toBeLessThan(300);

  const setup = await drill(() => true, {
    count: 120,
    difficulty: 4,
    rounds: { size: 40, curriculum: 'performance' },
  });
  setup.server.handler = (call) => (call.index % 2 === 0 ? 'yes' : failure(400, 'no'));
  const halved = setup.project();
  await halved.run();
  expect(await halved.column(LEVELS)).toEqual([4, 5, 6]);
});

test.for([
  [{ rounds: {} }, 'Give "until", "curriculum" or "steer: true"'],
  [{ rounds: { curriculum: 'step' } }, '"linear", "performance" or "steps"'],
  [{ rounds: { curriculum: 'steps' }, difficulty: { easy: 1, hard: 1 } }, 'Give one level'],
  [{ rounds: { curriculum: 'steps', solved: 'rewrd > 0' } }, /rounds.solved: .*rewrd/],
  [{ rounds: { curriculum: 'steps', model: 'other' } }, /rounds.model/],
  [{ rounds: { curriculum: 'steps', from: 'replies' } }, 'holds no scores'],
  [{ rounds: { until: { stage: 'parted', rows: 5 } } }, '"parted" needs all its rows at once'],
  [{ rounds: { until: { stage: 'scored', rows: 5 } } }, 'is no filter'],
  [{ rounds: { until: { stage: 'god', rows: 5 } } }, 'Did you mean "good"'],
] as const)('%j is refused before any call', async ([made, message]) => {
  const { server, project } = await drill(() => true, { count: 10, ...made }, GOOD);
  await expect(project().run()).rejects.toThrow(message);
  expect(server.calls).toEqual([]);
});
