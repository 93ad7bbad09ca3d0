import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { limitedServer } from './support/limited-server.mjs';
import { figure, percent, table } from './support/markdown.mjs';
import { inProject, withFolder } from './support/paths.mjs';
import { loadStage, writePipeline } from './support/rollmill.mjs';
import { CONCURRENCY, withQuestions } from './support/workload.mjs';

/** Seconds that are left out while it settles, and then watched. Each is a whole number of every window. */
const [SETTLING, WATCHED] = [40, 60];

// `limit` is in calls at once, or tokens a second. A call has 300 tokens on average.
const SERVERS = [
  { shape: 'concurrency', limit: 16, latency: 0.6, hint: 'Retry-After' },
  { shape: 'concurrency', limit: 50, latency: 2, hint: 'none' },
  { shape: 'concurrency', limit: 3, latency: 0.3, hint: 'retry-after-ms' },
  { shape: 'bucket', limit: 6000, seconds: 2, latency: 0.5, hint: 'none' },
  { shape: 'bucket', limit: 4000, seconds: 10, latency: 1.5, hint: 'Retry-After' },
  { shape: 'bucket', limit: 5000, seconds: 20, latency: 1, hint: 'x-ratelimit' },
  { shape: 'fixed', limit: 4500, seconds: 10, latency: 1, hint: 'none' },
  { shape: 'fixed', limit: 6000, seconds: 4, latency: 0.5, hint: 'Retry-After' },
  { shape: 'fixed', limit: 3600, seconds: 10, latency: 1.5, hint: 'x-ratelimit' },
  { shape: 'sliding', limit: 4500, seconds: 10, latency: 1, hint: 'none' },
  { shape: 'sliding', limit: 6000, seconds: 10, latency: 0.5, hint: 'Retry-After' },
  { shape: 'sliding', limit: 3600, seconds: 4, latency: 1.5, hint: 'retry-after-ms' },
];

async function watch(setting, questions, folder) {
  const server = await limitedServer(setting);
  await writePipeline(folder, { url: server.url, source: loadStage(questions) });
  const args = [inProject('dist/cli/main.js'), 'run', 'pipeline.json', '--json', '--workers', '1'];
  const child = spawn(process.execPath, args, { cwd: folder, stdio: ['ignore', 'pipe', 'ignore'] });
  const output = text(child.stdout);
  while (server.log.length === 0 && child.exitCode === null) await sleep(50);
  const from = server.log[0].time + SETTLING;
  const to = from + WATCHED;
  await sleep((to - server.now()) * 1000);
  child.kill('SIGINT');
  const { failed } = JSON.parse(await output);
  server.close();
  assert.equal(failed, 0, 'A limit must fail no row.');

  const calls = server.log.filter(({ time }) => time >= from && time < to);
  const admitted = (log) => log.filter(({ isRefused }) => !isRefused);
  const amounts =
    setting.shape === 'concurrency'
      ? admitted(server.log).map(({ time, ended }) => Math.max(0, Math.min(ended, to) - Math.max(time, from)))
      : admitted(calls).map(({ tokens }) => tokens);
  const used = amounts.reduce((sum, amount) => sum + amount, 0) / (setting.limit * WATCHED);
  return { ...setting, used, refused: 1 - admitted(calls).length / calls.length };
}

export default async function limits({ rows = 4000 }) {
  const runs = await withQuestions(rows, (questions) =>
    Promise.all(SERVERS.map((setting) => withFolder((folder) => watch(setting, questions, folder)))),
  );
  return {
    method: `One run at concurrency ${CONCURRENCY} against each of ${runs.length} loopback servers with a hidden limit, all at once. Measured at the server for ${WATCHED} s, from ${SETTLING} s after the first call. Windows are shorter than a minute so that several fit.`,
    results: table(
      ['Limit', 'A refusal carries', 'Allowance used', 'Calls refused'],
      runs.map(({ shape, limit, seconds, hint, used, refused }) => [
        seconds
          ? `${figure(60 * limit)} tokens a minute, ${shape} of ${seconds} s`
          : `${limit} calls at once`,
        hint,
        percent(used),
        percent(refused),
      ]),
    ),
    targets: [
      {
        name: 'least allowance used',
        value: Math.min(...runs.map(({ used }) => used)),
        atLeast: 0.9,
        format: percent,
      },
      {
        name: 'most calls refused',
        value: Math.max(...runs.map(({ refused }) => refused)),
        atMost: 0.05,
        format: percent,
      },
    ],
  };
}
