import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { ROOT } from '../support/project.ts';
import { type Call, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const out = { use: 'export', from: 'scored', file: 'jsonl', to: 'out' };

/** The mock keeps no record here, which would fill the test's own memory. */
async function forgetfulServer(reply: (call: Call) => string) {
  const server = await mockServer((call) => {
    server.calls.length = 0;
    return reply(call);
  });
  return server;
}

test('case 22: ten times the rows take at most 1.5 times the memory', async () => {
  const server = await forgetfulServer((call) => `${'Let us add. '.repeat(80)}${rightAnswer(call)}`);
  async function peakAt(rows: number) {
    const project = qaProject(server.url, rows, { model: { concurrency: 256 }, stages: { out } });
    const env = {
      NODE_OPTIONS: `--import=${join(ROOT, 'bench/support/peak-memory.mjs')}`,
      PEAK_FILE: project.path('peak'),
    };
    expect((await project.cli(['run', 'pipeline.yaml', '--workers', '2'], env)).code).toBe(0);
    expect(await project.column('select sum(reward) from results')).toEqual([rows]);
    return Number(project.read('peak'));
  }
  const rows = 20_000;
  expect((await peakAt(10 * rows)) / (await peakAt(rows))).toBeLessThanOrEqual(1.5);
});

test('case 22: long replies make small shards, and an export of up to 1 GB completes', async () => {
  const server = await forgetfulServer(
    (call) => `${'Let us add.\u2028'.repeat(9000)}${call.body.seed}. ${rightAnswer(call)}`,
  );
  const rows = size(1500, 10_000);
  const project = qaProject(server.url, rows / 5, { rollout: { samples: 5 }, stages: { out } });
  expect((await project.run()).exports).toMatchObject([{ rows, published: true }]);
  const sizes = readdirSync(project.path('out/data')).map(
    (name) => statSync(project.path('out/data', name)).size,
  );
  expect(sizes.reduce((sum, bytes) => sum + bytes)).toBeGreaterThan(rows * 108_000);
  expect(sizes.length).toBeGreaterThan(1);
  const spread = `select count(distinct filename) from read_parquet('${project.path('.rollmill/shards/*')}', union_by_name = true, filename = true) where reward = 1 group by problem_id`;
  expect(await project.column(spread)).toEqual(Array(rows / 5).fill(1));
  expect(await project.column('select 5 * ordinal + sample from results')).toEqual([...Array(rows).keys()]);
});

test('case 22: a resumed run rebuilds only the shards that were open', async () => {
  const rows = size(12_000, 200_000);
  const stop = new AbortController();
  const server = await forgetfulServer((call) => {
    if (call.index === rows - 1000) stop.abort();
    return rightAnswer(call);
  });
  const project = qaProject(server.url, rows, { model: { concurrency: 256 } });
  const first = await project.run({ signal: stop.signal });
  const second = await project.run();
  expect(first.calls + second.calls).toBe(rows);
  expect(second.stages.find(({ name }) => name === 'replies')?.built).toBe(1);
});
