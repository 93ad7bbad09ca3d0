import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contest } from './support/command.mjs';
import { figure, spread, table, times } from './support/markdown.mjs';
import { inProject, withFolder } from './support/paths.mjs';
import { openPeer } from './support/peers.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { rollmill } from './support/rollmill.mjs';

const PEER_SECONDS = 5;
const evenly = (...levels) => Object.fromEntries(levels.map((level) => [level, 1]));

/** `ours` is a generate stage, and `peer` a dataset of reasoning-gym with any settings that are not its defaults. */
const CONTESTS = [
  {
    ours: { task: 'arithmetic', difficulty: evenly(2, 3, 4, 5, 6), count: 300_000 },
    peer: ['basic_arithmetic', {}],
    like: '2 to 6 numbers',
    atLeast: 3,
  },
  {
    ours: { task: 'linear-equations', difficulty: evenly(2, 4, 5), count: 150_000 },
    peer: ['simple_equations', {}],
    like: '2 to 4 terms',
    atLeast: 10,
  },
];

/** Gives what `run` gives, with the CPU seconds of the Node process that it starts. */
async function withCpuTime(folder, run) {
  const probe = new URL('./support/cpu-time.mjs', import.meta.url);
  const env = { NODE_OPTIONS: `--import=${probe}`, CPU_FILE: join(folder, 'cpu.txt') };
  return { ...(await run(env)), cpu: Number(await readFile(env.CPU_FILE, 'utf8')) };
}

function checkMade({ rows, traced }, { count }) {
  assert.equal(rows, count, 'Every problem must be made.');
  assert.equal(traced, count, 'Every problem must have its trace.');
}

function throughLibrary(stage) {
  const command = [
    process.execPath,
    inProject('bench/contestants/generate-problems.mjs'),
    JSON.stringify(stage),
  ];
  return withFolder(async (folder) => {
    const { stdout, cpu } = await withCpuTime(folder, (env) => contest(command, folder, env));
    checkMade(JSON.parse(stdout), stage);
    return stage.count / cpu;
  });
}

function throughRun(stage, workers) {
  return withFolder(async (folder) => {
    await writeFile(
      join(folder, 'pipeline.json'),
      JSON.stringify({ stages: { made: { use: 'generate', ...stage } } }),
    );
    const timed = await withCpuTime(folder, (env) =>
      rollmill(['run', 'pipeline.json', '--workers', workers], folder, env),
    );
    const query = 'select count(distinct problem_id) as rows, count(trace) as traced from problems';
    checkMade(JSON.parse((await rollmill(['sql', query, '--format', 'jsonl'], folder)).stdout), stage);
    return { perCpu: stage.count / timed.cpu, perSecond: stage.count / timed.seconds };
  });
}

async function measure({ ours, peer: [name, config], like, atLeast, twoWorkers }, { command, rows, repeat }) {
  const stage = { ...ours, count: rows ?? ours.count };
  const theirs = [...command, name, JSON.stringify(config), PEER_SECONDS];
  const [peer, library, one, two] = await inTurns(repeat, [
    () => withFolder(async (folder) => Number((await contest(theirs, folder)).stdout)),
    () => throughLibrary(stage),
    () => throughRun(stage, 1),
    ...(twoWorkers ? [() => throughRun(stage, 2)] : []),
  ]);
  const run = one.map(({ perCpu }) => perCpu);
  const [byLibrary, byRun] = [library, run].map((rates) => median(rates) / median(peer));
  const byClock = (runs) => median(runs.map(({ perSecond }) => perSecond));
  const task = `\`${ours.task}\``;
  return {
    line: [
      task,
      like,
      figure(stage.count),
      ...[peer, library, run].map((rates) => spread(rates, figure)),
      times(byLibrary),
      times(byRun),
    ],
    targets: [
      { name: `${task} through the library, to reasoning-gym`, value: byLibrary, atLeast },
      { name: `${task} through \`rollmill run\`, to reasoning-gym`, value: byRun, atLeast },
      ...(two
        ? [
            {
              name: `${task} on two workers, to one`,
              value: byClock(two) / byClock(one),
              atLeast: twoWorkers,
            },
          ]
        : []),
    ],
  };
}

export default async function gym({ rows, repeat = 3 }) {
  const { command, version } = await openPeer('reasoning-gym');
  const measured = [];
  for (const entry of CONTESTS) measured.push(await measure(entry, { command, rows, repeat }));
  return {
    method: `Problems a CPU second, all threads counted. Ours are distinct, have their prompts, traces and profiles, are made on one worker, and include start-up; \`rollmill run\` also writes them to Parquet. reasoning-gym ${version} runs for ${PEER_SECONDS} s after its start-up. Two workers are compared with one by the clock. Median of ${repeat}.`,
    results: table(
      [
        'Task',
        'Settings',
        'Problems',
        'reasoning-gym',
        'Library',
        '`rollmill run`',
        'Library, to peer',
        'Run, to peer',
      ],
      measured.map(({ line }) => line),
    ),
    targets: measured.flatMap(({ targets }) => targets),
  };
}
