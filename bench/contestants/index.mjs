import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { VERSION as OPENAI_VERSION } from 'openai/version';
import { glob } from 'tinyglobby';
import { contest } from '../support/command.mjs';
import { readJsonl } from '../support/jsonl.mjs';
import { openPeer } from '../support/peers.mjs';
import { buildFresh, loadStage } from '../support/rollmill.mjs';
import { CONCURRENCY } from '../support/workload.mjs';

async function countReplies(folder, pattern, replyOf) {
  let count = 0;
  for (const file of await glob(pattern, { cwd: folder, absolute: true })) {
    for await (const row of readJsonl(file)) if (replyOf(row)) count++;
  }
  return count;
}

function program({ name, command, count, probes = 0 }) {
  async function run({ folder, server, rows, questions }) {
    const { seconds } = await contest([...command, questions, server.url, CONCURRENCY], folder);
    assert.equal((await server.seen()).calls, rows + probes, `${name} must make one call a row.`);
    assert.equal(await count(folder), rows, `${name} must store every row.`);
    return seconds;
  }
  return { name, run };
}

const loop = (name, file) =>
  program({
    name,
    command: [process.execPath, join(import.meta.dirname, file)],
    count: (folder) => countReplies(folder, 'replies.jsonl', (row) => row.reply),
  });

const pipeline = (name, full) => ({
  name,
  run: (job) => buildFresh({ ...job, source: loadStage(job.questions), full }),
});

/** Each contestant's `run` asks every question once, checks its work and gives the seconds taken. */
export async function openContestants() {
  const datatrove = await openPeer('datatrove');
  const curator = await openPeer('curator');
  const datatroveWith = (tasks) =>
    program({
      name: `datatrove ${datatrove.version}, checkpoints on, tasks=${tasks}`,
      command: [...datatrove.command, tasks],
      count: (folder) => countReplies(folder, 'out/*.jsonl', (row) => row.metadata.rollout_results[0]),
    });
  return {
    http: loop('bare `node:http` loop', 'http-loop.mjs'),
    openai: loop(`bare \`openai\` ${OPENAI_VERSION} loop`, 'openai-loop.mjs'),
    rollout: pipeline('rollmill: load, rollout', false),
    full: pipeline('rollmill: load, rollout, score, export', true),
    datatrove: datatroveWith(1),
    datatroveOnAllCores: datatroveWith(availableParallelism()),
    curator: program({
      name: `Curator ${curator.version}`,
      command: curator.command,
      count: async (folder) => Number(await readFile(join(folder, 'count.txt'), 'utf8')),
      // It sends one empty request to read the rate limits.
      probes: 1,
    }),
  };
}
