import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Random } from '../dist/schemas/random.js';
import { contest, execute } from './support/command.mjs';
import { writeJsonl } from './support/jsonl.mjs';
import { figure, spread, table, times } from './support/markdown.mjs';
import { CACHE, inProject, withFolder } from './support/paths.mjs';
import { openPeer } from './support/peers.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { rollmill, runPipeline } from './support/rollmill.mjs';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const REASONINGS = 8;
const THREADS = availableParallelism();
const ENVIRONMENT = { ROLLMILL_CACHE: join(CACHE, 'rollmill') };

/** Each is one token, so a length in words is one in tokens. */
const WORDS = `the a and of to in was she he it that with for on her his they had not but old river door night
letter house dog road light water said saw went knew found left made because before never again why who`.split(
  /\s+/,
);

/** Lengths are ranges of tokens. */
const WORKLOADS = [
  {
    name: 'Jokes',
    task: 'punchline',
    problems: 6,
    lengths: { context: [8, 25], reasoning: [60, 150], target: [4, 16] },
    row: (setup, punchline) => ({ setup, punchline }),
    frame: (setup) => [`Question: ${setup}`, 'Answer:'],
  },
  {
    name: 'Stories',
    task: 'completion',
    problems: 2,
    lengths: { context: [500, 700], reasoning: [100, 200], target: [40, 80] },
    row: (context, target) => ({ context, target }),
    frame: (context) => [context, 'Continuation:'],
  },
];

/** A row holds the task's columns and a logged reply for rollmill, and the same texts in their frames for Python. */
function rolloutsOf({ name, lengths, row, frame }, problems) {
  const random = new Random(name);
  const text = (range) => Array.from({ length: random.int(...range) }, () => random.pick(WORDS)).join(' ');
  return Array.from({ length: problems }).flatMap(() => {
    const [context, target] = [text(lengths.context), text(lengths.target)];
    const [opening, cue] = frame(context);
    return Array.from({ length: REASONINGS }, () => text(lengths.reasoning)).map((thought) => ({
      ...row(context, target),
      said: `<think>${thought}</think> x`,
      base: `${opening}\n${cue}`,
      reasoned: `${opening}\nReasoning: ${thought}\n${cue}`,
      scored: ` ${target}`,
    }));
  });
}

async function writeInputs(folder, task, rollouts) {
  await writeJsonl(join(folder, 'rollouts.jsonl'), rollouts.length, (index) => rollouts[index]);
  const pipeline = {
    models: {
      logged: { provider: 'column', column: 'said' },
      reference: { provider: 'local', model: MODEL, threads: THREADS },
    },
    stages: {
      made: { use: 'load', task, path: 'rollouts.jsonl' },
      replies: { use: 'rollout', from: 'made', model: 'logged' },
      scored: { use: 'score', from: 'replies' },
    },
  };
  await writeFile(join(folder, 'pipeline.json'), JSON.stringify(pipeline));
}

/** Has rollmill download and convert the weights, and gives the folder of the originals. */
async function fetchModel() {
  await withFolder(async (folder) => {
    await writeInputs(folder, 'punchline', rolloutsOf(WORKLOADS[0], 1).slice(0, 1));
    const command = [process.execPath, inProject('dist/cli/main.js'), 'run', 'pipeline.json'];
    await execute(command, { cwd: folder, env: { ...process.env, ...ENVIRONMENT } });
  });
  const downloads = join(ENVIRONMENT.ROLLMILL_CACHE, 'models', MODEL.replace('/', '--'));
  return join(downloads, JSON.parse(await readFile(join(downloads, 'main.json'), 'utf8')).sha);
}

async function ours(folder) {
  const { seconds: whole } = await runPipeline(folder, ENVIRONMENT);
  const query = `select (select epoch(max(time) - min(time)) from calls) as seconds,
    list([base_logprob, reasoned_logprob] order by ordinal, sample) as means from results where reward is not null`;
  return { whole, ...JSON.parse((await rollmill(['sql', query, '--format', 'jsonl'], folder)).stdout) };
}

async function theirs(folder, command) {
  const { seconds: whole, stdout } = await contest([...command, THREADS, 'rollouts.jsonl'], folder);
  return { whole, ...JSON.parse(stdout) };
}

async function measure(workload, { rows, repeat, peer, weights }) {
  const rollouts = rolloutsOf(workload, rows ? Math.ceil(rows / REASONINGS) : workload.problems);
  const inFolder = (contestant) => () =>
    withFolder(async (folder) => {
      await writeInputs(folder, workload.task, rollouts);
      return contestant(folder);
    });
  const python = (precision) => (folder) => theirs(folder, [...peer.command, weights, precision]);
  const [embedded, exact, rounded] = await inTurns(
    repeat,
    [ours, python('float32'), python('bfloat16')].map(inFolder),
  );

  const rates = (runs, clock = 'seconds') => runs.map((run) => rollouts.length / run[clock]);
  const overPeer = (runs, clock) => median(rates(runs, clock)) / median(rates(exact, clock));
  function largestError([{ means }]) {
    assert.equal(means.length, rollouts.length, 'Every rollout must be scored.');
    const expected = exact[0].means.flat();
    return Math.max(...means.flat().map((mean, index) => Math.abs(mean - expected[index])));
  }
  assert.ok(largestError(embedded) <= 0.01, 'rollmill must agree with transformers.');
  const line = (name, runs) => [
    workload.name,
    name,
    spread(rates(runs), (rate) => figure(rate, 2)),
    times(overPeer(runs)),
    times(overPeer(runs, 'whole')),
    figure(largestError(runs), 4),
  ];
  const ranges = Object.entries(workload.lengths).map(([part, range]) => `${part} ${range.join(' to ')}`);
  return {
    method: `${workload.name}: ${rollouts.length} rollouts of the task \`${workload.task}\`; tokens of ${ranges.join(', ')}.`,
    lines: [
      line('rollmill, F32', embedded),
      line('transformers, F32', exact),
      line('transformers, BF16', rounded),
    ],
    target: { name: `${workload.name}, to transformers in F32`, value: overPeer(embedded), atLeast: 2 },
  };
}

export default async function scoring({ rows, repeat = 1 }) {
  const setting = { rows, repeat, peer: await openPeer('transformers'), weights: await fetchModel() };
  const measured = [];
  for (const workload of WORKLOADS) measured.push(await measure(workload, setting));
  return {
    method: [
      `VR-CLI on ${MODEL}, with ${REASONINGS} reasonings a problem, on all cores. transformers ${setting.peer.version} makes two forward passes a rollout.`,
      ...measured.map(({ method }) => method),
      `Rates are by the clock, from the end of a first short call. Median of ${repeat}.`,
    ].join(' '),
    results: table(
      ['Texts', 'Scorer', 'Rollouts/s', 'To transformers, F32', 'With start-up', 'Largest error of a mean'],
      measured.flatMap(({ lines }) => lines),
    ),
    targets: measured.map(({ target }) => target),
  };
}
