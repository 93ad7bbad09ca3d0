import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CALLS_A_RUN, HISTORIES, timeHistories } from './report-history.mjs';
import { contest } from './support/command.mjs';
import { figure, spread, table } from './support/markdown.mjs';
import { inProject, withFolder } from './support/paths.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { rollmill, runPipeline } from './support/rollmill.mjs';

const SAMPLES = 4;
const RUNS = 100;

/** Builds two large runs with different replies, copies the first one's record until there are enough, and gives the last. */
async function fillStore(folder, rows) {
  const stages = {
    made: {
      use: 'generate',
      task: inProject('bench/report-task.mjs'),
      count: Math.ceil(rows / SAMPLES),
      difficulty: { 1: 1, 3: 1, 5: 1 },
    },
    replies: { use: 'rollout', from: 'made', model: 'writer', samples: SAMPLES },
    scored: { use: 'score', from: 'replies' },
  };
  const models = { writer: { provider: 'scripted', policy: 'writer' } };
  await writeFile(join(folder, 'pipeline.json'), JSON.stringify({ models, stages }));
  const { result: first } = await runPipeline(folder);
  for (let index = 0; index < RUNS - 2; index++) {
    const id = `20200101-000000-${String(index).padStart(3, '0')}`;
    await writeFile(join(folder, '.rollmill/runs', `${id}.json`), `${JSON.stringify({ ...first, id })}\n`);
  }
  return JSON.parse(
    (await rollmill(['run', 'pipeline.json', '--json', '--fresh', 'replies'], folder)).stdout,
  );
}

async function timeReport(folder, rows, repeat) {
  const { shards } = (await fillStore(folder, rows)).stages.at(-1);
  const files = shards.map(({ file }) => `.rollmill/shards/${file}.parquet`);
  await writeFile(join(folder, 'files.json'), JSON.stringify(files));
  const [reports, reads] = await inTurns(repeat, [
    async () => (await rollmill(['report'], folder)).seconds,
    async () =>
      (await contest([process.execPath, inProject('bench/report-read.mjs'), 'files.json'], folder)).seconds,
  ]);
  const page = await readFile(join(folder, 'report.html'));
  assert.ok(!page.includes('Its query failed'), 'Every query of the report must work.');
  for (const part of ['got worse', 'pass@k', 'Reward against length', 'Reward over runs'])
    assert.ok(page.includes(part), `The report must show "${part}".`);
  return { reports, reads, bytes: page.length, stored: shards.reduce((sum, { bytes }) => sum + bytes, 0) };
}

export default async function report({ rows = 1_000_000, repeat = 5 }) {
  const { reports, reads, bytes, stored } = await withFolder((folder) => timeReport(folder, rows, repeat));
  const { queries, reruns } = await timeHistories(3 * repeat);
  const seconds = (value) => figure(value, 2);
  const megabytes = (value) => `${figure(value / 1e6, 1)} MB`;
  const growth = (name, times) =>
    HISTORIES.slice(1).map((runs, index) => ({
      name: `${name} with ${figure(runs)} runs, to 1`,
      value: median(times[index + 1]) / median(times[0]),
      atMost: 1.1,
    }));
  const historyRows = (name, times) =>
    HISTORIES.map((runs, index) => [
      `${name}, runs in the store: ${figure(runs)}`,
      spread(times[index], seconds),
    ]);
  return {
    method: `${figure(rows)} scored replies of about 1 KB (${megabytes(stored)} of Parquet), ${SAMPLES} to a problem, after a run as large with other replies. ${RUNS - 2} copies of that run's record make ${RUNS} runs. The replies are scripted and have no token counts, so the report must read them all for their length. Both sides are whole processes. Median of ${repeat}. The other stores hold real runs of ${CALLS_A_RUN} new calls each. Median of ${3 * repeat}.`,
    results: table(
      ['Command', 'Seconds'],
      [
        ['`rollmill report`', spread(reports, seconds)],
        ["DuckDB, reading every column of the run's results", spread(reads, seconds)],
        ...historyRows('`rollmill sql`', queries),
        ...historyRows('Unchanged rerun', reruns),
      ],
    ),
    targets: [
      { name: 'report, to reading every column', value: median(reports) / median(reads), atMost: 5 },
      { name: 'size of the report', value: bytes, atMost: 10e6, format: megabytes },
      ...growth('`sql`', queries),
      ...growth('rerun', reruns),
    ],
  };
}
