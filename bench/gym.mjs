import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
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
    ours: { task: 'arithmetic', difficulty: 4, count: 400_000 },
    peer: ['basic_arithmetic', {}],
    like: '4 numbers to 10,000; theirs has 2 to 6',
    atLeast: 3,
  },
  {
    ours: { task: 'linear-equations', difficulty: 4, kinds: 'one_side', count: 300_000 },
    peer: ['simple_equations', {}],
    like: '3 terms on one side; theirs has 2 to 4',
    atLeast: 10,
  },
  {
    ours: { task: 'sudoku', difficulty: evenly(1, 2, 3), count: 30_000 },
    peer: ['sudoku', {}],
    like: '30 to 50 blanks',
    atLeast: 20,
  },
  {
    ours: { task: 'futoshiki', difficulty: evenly(1, 2, 4, 5, 6, 7), count: 10_000 },
    peer: ['futoshiki', {}],
    like: 'sizes 4 to 9',
    atLeast: 20,
  },
  {
    ours: { task: 'countdown', difficulty: evenly(3, 4, 5), count: 30_000 },
    peer: ['countdown', {}],
    like: '4 to 6 numbers, targets 100 to 999',
    atLeast: 20,
  },
  {
    ours: { task: 'cube', difficulty: evenly(2, 3, 4), count: 30_000 },
    peer: ['rubiks_cube', { min_scramble_steps: 4 }],
    like: '4 to 10 moves',
    atLeast: 20,
  },
];

/** Storing takes a larger share where problems are quick to make, and on two cores it competes with the workers. */
const SCALING = [
  { name: '`sudoku` at `medium`', ours: { task: 'sudoku', count: 6000 } },
  { name: '`sudoku` at levels 1 to 3', ours: { task: 'sudoku', difficulty: evenly(1, 2, 3), count: 40_000 } },
];

const ONE_CORE = ['taskset', '--cpu-list', availableParallelism() - 1];

/** Runs a Node script, and gives its output, its seconds by the clock and its CPU seconds. */
async function timed(prefix, args, folder) {
  const probe = new URL('./support/peak-memory.mjs', import.meta.url);
  const env = { PEAK_FILE: join(folder, 'peak.txt'), CPU_FILE: join(folder, 'cpu.txt') };
  const ended = await contest([...prefix, process.execPath, `--import=${probe}`, ...args], folder, env);
  return { ...ended, cpu: Number(await readFile(env.CPU_FILE, 'utf8')) };
}

function checkMade({ rows, traced }, { count }) {
  assert.equal(rows, count, 'Every problem must be made.');
  assert.equal(traced, count, 'Every problem must have its trace.');
}

async function throughLibrary(stage, folder) {
  const script = inProject('bench/contestants/generate-problems.mjs');
  const { stdout, cpu } = await timed(ONE_CORE, [script, JSON.stringify(stage)], folder);
  checkMade(JSON.parse(stdout), stage);
  return stage.count / cpu;
}

/** With a number of `workers`, it may use all cores and is timed by the clock. */
async function throughRun(stage, folder, workers) {
  await writeFile(
    join(folder, 'pipeline.json'),
    JSON.stringify({ stages: { made: { use: 'generate', ...stage } } }),
  );
  const args = [inProject('dist/cli/main.js'), 'run', 'pipeline.json', '--workers', workers ?? 1];
  const { cpu, seconds } = await timed(workers ? [] : ONE_CORE, args, folder);
  const query = 'select count(distinct problem_id) as rows, count(trace) as traced from problems';
  checkMade(JSON.parse((await rollmill(['sql', query, '--format', 'jsonl'], folder)).stdout), stage);
  return stage.count / (workers ? seconds : cpu);
}

async function measure({ ours, peer: [name, config], like, atLeast }, { command, rows, repeat }) {
  const stage = { ...ours, count: rows ?? ours.count };
  const theirs = [...ONE_CORE, ...command, name, JSON.stringify(config), PEER_SECONDS];
  const measures = [
    async (folder) => Number((await contest(theirs, folder)).stdout),
    (folder) => throughLibrary(stage, folder),
    (folder) => throughRun(stage, folder),
  ];
  const [peer, library, run] = await inTurns(
    repeat,
    measures.map((rate) => () => withFolder(rate)),
  );
  const [byLibrary, byRun] = [library, run].map((rates) => median(rates) / median(peer));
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
    ],
  };
}

async function scaling({ name, ours }, { rows, repeat }) {
  const stage = { ...ours, count: rows ?? ours.count };
  const [one, two] = await inTurns(
    repeat,
    [1, 2].map((workers) => () => withFolder((folder) => throughRun(stage, folder, workers))),
  );
  return { name: `${name} on two workers, to one`, value: median(two) / median(one), atLeast: 1.7 };
}

export default async function gym({ rows, repeat = 3 }) {
  if (spawnSync('taskset', ['--version']).status !== 0)
    return { skipped: 'It needs taskset, to keep each contestant on one core.' };
  const { command, version } = await openPeer('reasoning-gym');
  const measured = [];
  for (const entry of CONTESTS) measured.push(await measure(entry, { command, rows, repeat }));
  const targets = measured.flatMap((entry) => entry.targets);
  for (const entry of SCALING) targets.push(await scaling(entry, { rows, repeat }));
  return {
    method: `Problems a CPU second, with each contestant kept on one core. Ours are distinct, have their prompts, traces and profiles, and include start-up; \`rollmill run\` also writes them to Parquet. reasoning-gym ${version} runs for ${PEER_SECONDS} s after its start-up. Two workers are compared with one on all cores, by the clock. Median of ${repeat}.`,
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
    targets,
  };
}
