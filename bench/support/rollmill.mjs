import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contest } from './command.mjs';
import { inProject } from './paths.mjs';
import { CONCURRENCY } from './workload.mjs';

export function rollmill(args, folder, env) {
  return contest([process.execPath, inProject('dist/cli/main.js'), ...args], folder, env);
}

/** The peak resident MiB of the command that `run` starts with the environment that it is given. */
export async function peakOf(folder, run) {
  const probe = new URL('./peak-memory.mjs', import.meta.url);
  const env = { NODE_OPTIONS: `--import=${probe}`, PEAK_FILE: join(folder, 'peak.txt') };
  await run(env);
  return Number(await readFile(env.PEAK_FILE, 'utf8')) / 1024;
}

export const loadStage = (path) => ({ use: 'load', task: 'qa', path });

/** `source` and a rollout; when `full`, also a score and an export. */
export function writePipeline(folder, { url, source, full }) {
  const pipeline = {
    models: { bench: { provider: 'openai', model: 'bench', baseUrl: url, concurrency: CONCURRENCY } },
    stages: {
      source,
      replies: { use: 'rollout', from: 'source', model: 'bench' },
      ...(full && {
        scored: { use: 'score', from: 'replies' },
        exported: { use: 'export', from: 'scored', to: 'out' },
      }),
    },
  };
  return writeFile(join(folder, 'pipeline.json'), JSON.stringify(pipeline));
}

export async function runPipeline(folder, env) {
  const { seconds, stdout } = await rollmill(['run', 'pipeline.json', '--json'], folder, env);
  return { seconds, result: JSON.parse(stdout) };
}

/** Runs a pipeline on an empty store, then checks the calls at the server and the rows on disk. */
export async function buildFresh({ folder, server, rows, source, full, env }) {
  await writePipeline(folder, { url: server.url, source, full });
  const { seconds } = await runPipeline(folder, env);
  assert.equal((await server.seen()).calls, rows, 'rollmill must make one call a row.');
  const stored = full ? "'out/data/*.parquet' where reward is not null" : "rollouts where status = 'ok'";
  const { stdout } = await rollmill(['sql', `select count(*) n from ${stored}`, '--format', 'jsonl'], folder);
  assert.equal(JSON.parse(stdout).n, rows, 'rollmill must store every row.');
  return seconds;
}
