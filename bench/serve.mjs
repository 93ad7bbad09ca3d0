import assert from 'node:assert/strict';
import { score } from '../dist/api/index.js';
import { Random } from '../dist/schemas/random.js';
import { mapInOrder } from '../dist/stages/in-order.js';
import { figure, spread, table, times } from './support/markdown.mjs';
import { withFolder } from './support/paths.mjs';
import { proseWriter } from './support/prose.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { withRewardServer } from './support/reward-server.mjs';

/** Every other reply is right. */
function rowsOf(count) {
  const prose = proseWriter(new Random('served'));
  return Array.from({ length: count }, (_, at) => ({
    question: `Problem ${at}. ${prose(220)}. How many are left?`,
    answer: String(at),
    reply: `${prose(1000)}\n\nThe answer is \\boxed{${at + (at % 2)}}.`,
  }));
}

async function rateOf(rows, scoreAll) {
  const started = performance.now();
  const results = await scoreAll(rows);
  const seconds = (performance.now() - started) / 1000;
  assert.ok(results.length === rows.length && results.every(({ reward }, at) => reward === 1 - (at % 2)));
  return rows.length / seconds;
}

const overHttp = (url, size, atOnce) => async (rows) => {
  const starts = Array.from({ length: Math.ceil(rows.length / size) }, (_, at) => at * size);
  const batches = mapInOrder(starts, atOnce, async (start) => {
    const exported = rows.slice(start, start + size).map(({ reply, ...data }) => ({
      problem: JSON.stringify({ task: 'qa', origin: 'made', data }),
      reply,
    }));
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(`${url}/score`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ rows: exported }),
    });
    return (await response.json()).results;
  });
  const results = [];
  for await (const batch of batches) results.push(batch);
  return results.flat();
};

export default async function serveBenchmark({ rows: count = 100_000, repeat = 3 }) {
  const rows = rowsOf(count);
  const ways = (url) => [
    ['`score()`, all rows in one call', () => rateOf(rows, (all) => score('qa', all))],
    ['`serve`, 1,024 rows a request, one request at a time', () => rateOf(rows, overHttp(url, 1024, 1))],
    ['`serve`, 64 rows a request, four at a time', () => rateOf(rows, overHttp(url, 64, 4))],
    [
      '`serve`, one row a request, 32 at a time',
      () => rateOf(rows.slice(0, count / 20), overHttp(url, 1, 32)),
    ],
  ];
  const rates = await withFolder((folder) =>
    withRewardServer([], folder, (url) =>
      inTurns(
        repeat,
        ways(url).map(([, measure]) => measure),
      ),
    ),
  );
  const ratio = (at) => median(rates[at]) / median(rates[0]);
  return {
    method: `${figure(count)} \`qa\` replies of 1 KB. The client shares the cores, and its time to write and read JSON counts. Median of ${repeat}.`,
    results: table(
      ['Way', 'Rows/s', 'To the library'],
      ways().map(([name], at) => [name, spread(rates[at], figure), times(ratio(at))]),
    ),
    targets: [{ name: 'Batches of 1,024, to the library', value: ratio(1), atLeast: 0.5 }],
  };
}
