import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI, Project, ROOT, start } from '../support/project.ts';
import { completion, failure, mockServer, qaProject } from '../support/server.ts';

/** Local time, as cron keeps it. */
function setClock(time: string) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(time), shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

// Every call costs exactly its worst case, one cent.
const CENT = { maxTokens: 100, price: { input: 0, output: 100 } };
const centServer = () =>
  mockServer(() =>
    completion({ content: '4' }, 'stop', { usage: { prompt_tokens: 5, completion_tokens: 100 } }),
  );

const nightly = (baseUrl: string, budget: number) =>
  new Project({
    'pipeline.yaml': {
      budget,
      models: { m: { provider: 'openai', model: 'mock', baseUrl, ...CENT } },
      stages: {
        fixed: { use: 'generate', task: 'arithmetic', count: 10, seed: 1 },
        tonight: { use: 'generate', task: 'arithmetic', count: 30, seed: 'date' },
        replies: { use: 'rollout', from: ['fixed', 'tonight'], model: 'm' },
      },
    },
  });
const idsOf = (project: Project, stage: string) => project.column(`select problem_id from stage.${stage}`);

test('each night has new problems beside the fixed ones, and --date repeats one', async () => {
  const server = await centServer();
  const project = nightly(server.url, 5);
  setClock('2027-03-01T02:00');
  const first = await project.run();
  expect(first.settings.stages.tonight?.seed).toBe('2027-03-01');
  const [fixed, tonight] = [await idsOf(project, 'fixed'), await idsOf(project, 'tonight')];
  setClock('2027-03-02T02:00');
  expect(await project.run()).toMatchObject({ date: '2027-03-02', calls: 30, resumes: null });
  expect(await idsOf(project, 'fixed')).toEqual(fixed);
  expect((await idsOf(project, 'tonight')).filter((id) => tonight.includes(id))).toEqual([]);
  expect(await project.run({ date: '2027-03-01' })).toMatchObject({ calls: 0 });
  expect(await idsOf(project, 'tonight')).toEqual(tonight);
  for (const date of ['2027-02-30', '1/3/2027', '2027-3-1'])
    await expect(project.run({ date })).rejects.toThrow('YYYY-MM-DD');
});

test('a retry after midnight keeps its seed and its spend, and a higher cap finishes it', async () => {
  const server = await centServer();
  const project = nightly(server.url, 0.255);
  setClock('2027-03-01T23:30');
  expect(await project.run()).toMatchObject({ status: 'incomplete', calls: 25 });
  // A trial in between neither ends the night nor stands for it.
  await project.run({ limit: 1 });
  const trial = server.calls.length - 25;
  for (const time of ['2027-03-02T00:30', '2027-03-02T01:30']) {
    setClock(time);
    expect(await project.run()).toMatchObject({
      status: 'incomplete',
      date: '2027-03-01',
      calls: 0,
      resumes: { spent: expect.closeTo(0.25, 6) },
    });
  }
  setClock('2027-03-02T09:00');
  expect(await project.run({ set: { budget: 0.405 } })).toMatchObject({
    status: 'complete',
    date: '2027-03-01',
    calls: 15 - trial,
  });
  expect(server.calls.length).toBe(40);
});

test('a night left unfinished blocks no later one, and can be finished afterwards', async () => {
  const server = await centServer();
  const project = nightly(server.url, 0.355);
  setClock('2027-03-01T23:30');
  expect(await project.run()).toMatchObject({ status: 'incomplete', calls: 35 });
  setClock('2027-03-02T23:30');
  expect(await project.run()).toMatchObject({ status: 'complete', date: '2027-03-02', resumes: null });
  setClock('2027-03-03T15:00');
  expect(await project.run({ date: '2027-03-01' })).toMatchObject({ status: 'incomplete', calls: 0 });
  setClock('2027-03-03T23:30');
  expect(await project.run()).toMatchObject({ status: 'complete', date: '2027-03-03' });
  expect(await project.run({ date: '2027-03-01', set: { budget: 1 } })).toMatchObject({ status: 'complete' });
});

test('a run that was left unfinished in the afternoon does not take the place of the next night', async () => {
  const server = await centServer();
  const project = nightly(server.url, 0.405);
  const larger = { 'stages.tonight.count': 100 };
  setClock('2027-03-01T15:00');
  expect((await project.run({ set: larger })).status).toBe('incomplete');
  setClock('2027-03-02T02:00');
  const set = { 'models.m.revision': 2 };
  expect(await project.run({ set })).toMatchObject({ status: 'complete', date: '2027-03-02', calls: 40 });
  setClock('2027-03-02T15:00');
  expect((await project.run({ set: { ...set, ...larger }, tag: ['v1'] })).status).toBe('incomplete');
  setClock('2027-03-03T02:00');
  expect(await project.run({ set })).toMatchObject({ status: 'complete', date: '2027-03-03', calls: 30 });
  await expect(project.sql('select 1', 'v1')).rejects.toThrow('There is no run "v1"');
});

test('the same work buys no second budget on a later day, and new weights do', async () => {
  const server = await centServer();
  const project = qaProject(server.url, 30, { model: CENT, top: { budget: 0.105 } });
  setClock('2027-03-01T02:00');
  await project.run();
  setClock('2027-03-05T02:00');
  expect(await project.run()).toMatchObject({ status: 'incomplete', calls: 0 });
  setClock('2027-03-06T02:00');
  expect(await project.run({ set: { 'models.m.revision': 2 } })).toMatchObject({ calls: 10, resumes: null });
});

test("the guide's pipeline and cron script ride out a server that is down at first", async () => {
  const guide = readFileSync(join(ROOT, 'docs/nightly.md'), 'utf8');
  const [, pipeline = ''] = /```yaml\n(.*?)```/s.exec(guide) ?? [];
  const [script = ''] = /#!\/bin\/sh\n.*?(?=```)/s.exec(guide) ?? [];
  const project = new Project({
    'nightly.yaml': pipeline.replace(/(count: \d+)00/g, '$1'),
    'nightly.sh': script,
    'bin/npx': `#!/bin/sh\nshift; exec '${process.execPath}' '${CLI}' "$@"`,
  });
  chmodSync(project.path('bin/npx'), 0o755);
  const server = await mockServer(() =>
    project.has('out/report.html') ? 'It is 7.' : failure(401, 'Not yet'),
  );
  const env = {
    PATH: `${project.path('bin')}:${process.env.PATH}`,
    STUDENT_URL: server.url,
    RETRY_SECONDS: '0',
  };
  const { code, stdout } = await start('sh', [project.path('nightly.sh')], '/', env).ended;
  expect(code, stdout).toBe(0);
  expect(await project.column('select status from runs order by run')).toEqual(['incomplete', 'complete']);
  expect(await project.column('select count(reward) from results')).toEqual([25]);
});
