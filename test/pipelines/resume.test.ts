import { readdirSync, statSync, truncateSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { need, program, until } from '../support/environment.ts';
import { CLI, type Project, start } from '../support/project.ts';
import { type Call, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const RUN = ['run', 'pipeline.yaml'];
const ROWS = 'select rollout_id, problem_id, ordinal, reply, reward from results';
const EXPORT = { stages: { out: { use: 'export', from: 'scored', to: 'out' } } };

function tearLastLine(project: Project) {
  const name = readdirSync(project.path('.rollmill/journal')).find((file) => file.endsWith('.jsonl'));
  const lastLine = project.read(`.rollmill/journal/${name}`).trimEnd().split('\n').at(-1) as string;
  const path = project.path(`.rollmill/journal/${name}`);
  truncateSync(path, statSync(path).size - Math.ceil(lastLine.length / 2));
}

describe('case 1: a killed run', () => {
  test.for([
    { killAt: 137, torn: false },
    { killAt: 1000, torn: false },
    { killAt: 611, torn: true },
  ])('resumes after call $killAt (torn journal: $torn)', async ({ killAt, torn }) => {
    const server = await mockServer();
    const unbroken = qaProject(server.url, 1000, { model: { concurrency: 32 } });
    await unbroken.run();
    server.calls.length = 0;

    const project = qaProject(server.url, 1000, { model: { concurrency: 32 } });
    const first = project.start(RUN);
    server.handler = (call) => {
      if (server.calls.length === killAt) first.child.kill('SIGKILL');
      return rightAnswer(call);
    };
    await first.ended;
    expect(await project.column('select status from runs')).toEqual(['killed']);
    if (torn) tearLastLine(project);

    expect((await project.cli(RUN)).code).toBe(0);
    expect(server.calls.length).toBeLessThanOrEqual(1032 + Number(torn));
    expect(await project.sql(ROWS)).toEqual(await unbroken.sql(ROWS));
    expect(await project.column('select count(distinct rollout_id) from results')).toEqual([1000]);
    expect(await project.column('select count(distinct key) from calls', 'all')).toEqual([1000]);
  });
});

test('Ctrl-C waits for the calls in flight, publishes nothing, and repeats no call', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 200, { model: { concurrency: 8 }, ...EXPORT });
  const first = project.start(RUN);
  server.handler = async (call) => {
    if (server.calls.length === 48) first.child.kill('SIGINT');
    if (server.calls.length > 40) await until(() => first.output.stderr.includes('Stopping'));
    return rightAnswer(call);
  };
  const { code, stderr } = await first.ended;
  expect(code).toBe(1);
  expect(stderr).toContain('The same command resumes.');
  expect(await project.column('select count(*) from rollouts')).toEqual([48]);
  expect(project.has('out')).toBe(false);

  server.handler = rightAnswer;
  expect((await project.cli(RUN)).code).toBe(0);
  expect(server.calls.length).toBe(200);
});

test('a second Ctrl-C gives up calls that hang, and none of them becomes a failed row', async () => {
  const server = await mockServer((call) => (call.index < 5 ? rightAnswer(call) : undefined));
  const project = qaProject(server.url, 10);
  const first = project.start(RUN);
  await until(() => server.calls.length === 10);
  first.child.kill('SIGINT');
  await until(() => first.output.stderr.includes('Stopping'));
  await sleep(400);
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(1);
  expect(await project.column('select status from calls')).toEqual(Array(5).fill('ok'));
});

test('two runs on one store pay once', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 300, EXPORT);
  const runs = [project.start(RUN), project.start(RUN)];
  server.handler = async (call: Call) => {
    await until(() => runs.some(({ output }) => output.stderr.includes('Waiting for another run')));
    return rightAnswer(call);
  };
  const ended = await Promise.all(runs.map((run) => run.ended));
  expect(ended.map(({ code }) => code)).toEqual([0, 0]);
  expect(server.calls.length).toBe(300);
  expect(await project.column('select calls from runs order by run')).toEqual([300, 0]);
});

test('a limit on the size of files stops the run, and the same command resumes it', async (context) => {
  const shell = need(context, program('bash'), 'bash');
  const server = await mockServer((call) => `${'word '.repeat(2000)}${rightAnswer(call)}`);
  const project = qaProject(server.url, 1500, EXPORT);
  // 10 MiB a file: the journal outgrows it partway, just as it would a full disk.
  const limited = 'trap "" XFSZ; ulimit -f 10240; exec "$@"';
  const { code, stderr } = await start(
    shell,
    ['-c', limited, '-', process.execPath, CLI, ...RUN],
    project.folder,
  ).ended;
  expect(stderr).toContain('The disk is full.');
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(code).toBe(1);
  expect(server.calls.length).toBeLessThan(1500);

  expect((await project.cli(RUN)).code).toBe(0);
  expect(server.calls.length).toBe(1500);
  expect(await project.column(`select sum(reward) from '${project.path('out/data/*.parquet')}'`)).toEqual([
    1500,
  ]);
});
