import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { verify } from 'rollmill';
import { expect, test } from 'vitest';
import { size, until } from '../support/environment.ts';
import { CLI, type Project, start } from '../support/project.ts';
import { type Call, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const RUN = ['run', 'pipeline.yaml'];
const EXTRAS = {
  model: { concurrency: 16 },
  rollout: { samples: 2 },
  stages: {
    best: { use: 'select', from: 'scored', where: 'reward >= 1', split: { train: 0.8, test: 0.2 } },
    out: { use: 'export', from: 'best', format: 'chat', to: 'out' },
  },
  top: { gates: [{ name: 'some', sql: 'select avg(reward) > 0.5 from results' }], report: 'report.html' },
};
const reply = (call: Call) => (call.index % 5 === 0 ? 'No idea.' : rightAnswer(call));
const drawOf = ({ body }: Call) => body.seed as number;

const outcome = async (project: Project) => [
  await project.sql('select * exclude (run) from results'),
  await project.sql(`select * from '${project.path('out/data/*.parquet')}'`),
];

/** The seeds that were sent for the calls whose whole lines are in the journal. */
function storedDraws(project: Project) {
  const names = project.has('.rollmill/journal') ? readdirSync(project.path('.rollmill/journal')) : [];
  const lines = names.flatMap((name) =>
    name.endsWith('.jsonl') ? project.read(`.rollmill/journal/${name}`).split('\n').slice(0, -1) : [],
  );
  return new Set(lines.map((line) => Number.parseInt(JSON.parse(line).key.slice(-8), 16) >>> 1));
}

test('kills at random moments lose no stored reply, and end in the rows of an unbroken run', async () => {
  const server = await mockServer(reply);
  const count = size(600, 1200);
  const unbroken = qaProject(server.url, count, EXTRAS);
  const began = performance.now();
  await unbroken.cli(RUN);
  let span = performance.now() - began;
  const wanted = await outcome(unbroken);

  const moments = fc.sample(fc.noBias(fc.nat(1000)), { seed: 1, numRuns: 1000 }).map((at) => at / 1000);
  for (let kills = 0; kills < size(5, 100); ) {
    const project = qaProject(server.url, count, EXTRAS);
    for (let code: number | null = null; code !== 0; ) {
      const stored = storedDraws(project);
      server.calls.length = 0;
      const { child, ended } = project.start(RUN);
      const timer = setTimeout(
        () => kills < size(5, 100) && child.kill('SIGKILL'),
        span * (moments.pop() ?? 0),
      );
      const { stderr, ...end } = await ended;
      clearTimeout(timer);
      code = end.code;
      expect([0, null], stderr).toContain(code);
      kills += Number(code === null);
      // The moments must keep falling inside runs as the machine's speed drifts.
      span *= code === null ? 1.05 : 0.85;
      await sleep(20);
      expect(server.calls.filter((call) => stored.has(drawOf(call)))).toEqual([]);
    }
    expect(storedDraws(project).size).toBe(2 * count);
    expect(await outcome(project)).toEqual(wanted);
    expect((await verify({ store: project.path('.rollmill') })).damage).toEqual([]);
  }
});

test('a disk that fills at any point repeats no call, and ends in the same rows', async (context) => {
  if (spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status !== 0)
    context.skip('needs a mount namespace, for a small disk');
  const filler = (call: Call) =>
    Array.from({ length: 400 }, (_, at) => Math.imul(drawOf(call), at + 1).toString(36)).join(' ');
  const server = await mockServer((call) => `${filler(call)}\n\n${reply(call)}`);
  const unbroken = qaProject(server.url, size(600, 2000), EXTRAS);
  await unbroken.run();
  const calls = server.calls.splice(0).length;

  // The disk grows a step after each stop, so it fills during calls, shards, the export and the report in turn.
  const project = qaProject(server.url, size(600, 2000), EXTRAS);
  const script = `mkdir disk; mount -t tmpfs -o size=7m none disk; cp pipeline.yaml questions.jsonl disk; cd disk
    for size in $(seq 7168 ${size(3000, 700)} 200000); do
      mount -o remount,size=\${size}k .; "$@" >/dev/null; code=$?; echo $code; [ $code = 0 ] && break
    done; cp -a .rollmill out ..`;
  const running = start(
    'unshare',
    ['-rm', 'bash', '-c', script, '-', process.execPath, CLI, ...RUN],
    project.folder,
  );
  const { stdout, stderr } = await running.ended;
  await until(() => server.open === 0);
  expect(stdout, stderr).toMatch(/^(?:1\n){2,}0\n$/);
  expect(stderr.match(/The disk is full/g)?.length).toBe(stdout.match(/1/g)?.length);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(server.calls.length).toBe(calls);
  expect(await outcome(project)).toEqual(await outcome(unbroken));
});
