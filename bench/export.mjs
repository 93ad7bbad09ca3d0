import assert from 'node:assert/strict';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PARQUET_OPTIONS } from '../dist/store/shards.js';
import { contest } from './support/command.mjs';
import { figure, spread, table, times } from './support/markdown.mjs';
import { inProject, withFolder } from './support/paths.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { rollmill } from './support/rollmill.mjs';

const PROBE = new URL('./support/peak-memory.mjs', import.meta.url);
const SAMPLES = 4;

const said = (reply) => `[{'role': 'assistant', 'content': ${reply}}]`;
const CHAT = `select messages || ${said('reply')} as messages from input`;

/** Each export, with the plainest query that gives the same rows. */
const CASES = [
  { format: 'chat', file: 'parquet', query: CHAT },
  { format: 'chat', file: 'jsonl', query: CHAT },
  { format: 'rows', file: 'parquet', query: 'select * replace (to_json(criteria) as criteria) from input' },
  {
    format: 'preference',
    file: 'parquet',
    query: `select any_value(messages) as prompt, ${said('arg_max(reply, reward)')} as chosen, ${said('arg_min(reply, reward)')} as rejected
      from input group by problem_id having max(reward) > min(reward)`,
  },
];

async function measure(folder, run) {
  const files = { PEAK_FILE: join(folder, 'peak.txt'), CPU_FILE: join(folder, 'cpu.txt') };
  const { seconds, stdout } = await run({ NODE_OPTIONS: `--import=${PROBE}`, ...files });
  const [peak, cpu] = await Promise.all(Object.values(files).map((file) => readFile(file, 'utf8')));
  return { seconds, stdout, mebibytes: Number(peak) / 1024, cpu: Number(cpu) };
}

/** Fills a store with scored rows, and gives the two ways to export them. */
async function prepare(folder, rows) {
  const stages = {
    made: {
      use: 'generate',
      task: inProject('bench/support/prose-task.mjs'),
      count: Math.ceil(rows / SAMPLES),
    },
    replies: { use: 'rollout', from: 'made', model: 'writer', samples: SAMPLES },
    scored: { use: 'score', from: 'replies' },
    parts: { use: 'select', from: 'scored', split: { train: 0.95, test: 0.05 } },
  };
  async function run(more, args, env) {
    const models = { writer: { provider: 'scripted', policy: 'writer' } };
    await writeFile(
      join(folder, 'pipeline.json'),
      JSON.stringify({ models, stages: { ...stages, ...more } }),
    );
    return rollmill(['run', 'pipeline.json', '--json', ...args], folder, env);
  }
  const { shards } = JSON.parse((await run({}, [])).stdout).stages.at(-1);
  const input = `read_parquet([${shards.map(({ file }) => `'.rollmill/shards/${file}.parquet'`)}])`;

  async function ours({ format, file }) {
    const out = { use: 'export', from: 'parts', format, file, to: 'out' };
    const { stdout, ...measured } = await measure(folder, (env) => run({ out }, ['--fresh', 'out'], env));
    const { exports, built } = JSON.parse(stdout);
    assert.ok(exports[0].published && built === 1, 'rollmill must build the export, and nothing else.');
    await rm(join(folder, 'out'), { recursive: true });
    return { ...measured, written: exports[0].rows };
  }

  async function bare({ file, query }) {
    const options = file === 'parquet' ? PARQUET_OPTIONS : 'format json';
    await writeFile(
      join(folder, 'copy.sql'),
      `copy (with input as (from ${input}) ${query}) to 'bare' (${options})`,
    );
    const command = [process.execPath, inProject('bench/contestants/duckdb-copy.mjs'), 'copy.sql'];
    const { stdout, ...measured } = await measure(folder, (env) => contest(command, folder, env));
    await rm(join(folder, 'bare'));
    return { ...measured, written: Number(stdout) };
  }
  return { ours, bare };
}

const all = (runs, field) => runs.map((run) => run[field]);

export default async function exportSpeed({ rows = 500_000, repeat = 3 }) {
  const fewer = Math.ceil(rows / 10);
  const small = await withFolder(async (folder) => {
    const { ours } = await prepare(folder, fewer);
    return inTurns(
      1,
      CASES.map((one) => () => ours(one)),
    );
  });
  const large = await withFolder(async (folder) => {
    const { ours, bare } = await prepare(folder, rows);
    return inTurns(
      repeat,
      CASES.flatMap((one) => [() => ours(one), () => bare(one)]),
    );
  });
  const measured = CASES.map(({ format, file }, index) => {
    const [ours, bare] = large.slice(2 * index);
    assert.equal(ours[0].written, bare[0].written, 'Both must write as many rows.');
    return {
      name: `\`${format}\` as ${file}`,
      seconds: [ours, bare].map((runs) => all(runs, 'seconds')),
      mebibytes: [small[index], ours, bare].map((runs) => median(all(runs, 'mebibytes'))),
      speed: median(all(bare, 'seconds')) / median(all(ours, 'seconds')),
      byCpu: median(all(bare, 'cpu')) / median(all(ours, 'cpu')),
    };
  });
  return {
    method: `${figure(rows)} scored replies of about 1 KB, ${SAMPLES} to a problem, in two splits. \`rollmill run\` finds all but the export cached; it counts, shuffles, writes the card and flushes to the disk. The bare \`COPY\` reads the same shards and writes one file, in any order. Both are whole processes. Median of ${repeat}.`,
    results: table(
      [
        'Export',
        'Seconds',
        'Bare seconds',
        'Speed',
        'By CPU time',
        `MiB at ${figure(fewer)} rows`,
        `MiB at ${figure(rows)}`,
        'Bare MiB',
      ],
      measured.map(({ name, seconds, speed, byCpu, mebibytes }) => [
        name,
        ...seconds.map((values) => spread(values, (value) => figure(value, 2))),
        times(speed),
        times(byCpu),
        ...mebibytes.map((value) => figure(value)),
      ]),
    ),
    targets: measured.flatMap(({ name, speed, mebibytes: [few, many] }) => [
      { name: `speed of ${name}`, value: speed, atLeast: 0.5 },
      { name: `growth in memory of ${name}`, value: many / few, atMost: 1.5 },
    ]),
  };
}
