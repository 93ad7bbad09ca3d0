import assert from 'node:assert/strict';
import { figure, percent, table } from './support/markdown.mjs';
import { withFolder } from './support/paths.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { buildFresh, loadStage } from './support/rollmill.mjs';
import { withServer } from './support/server.mjs';
import { CONCURRENCY, withQuestions } from './support/workload.mjs';

const delay = { min: 100, max: 2000 };

function watch(rows, questions) {
  return withServer(
    async (server) => {
      await withFolder((folder) =>
        buildFresh({ folder, server, rows, source: loadStage(questions), full: true }),
      );
      const { peak, seconds, slotSeconds } = await server.seen();
      assert.ok(peak <= CONCURRENCY, `${peak} calls were open at once, which is over the limit.`);
      return { peak, seconds, busy: slotSeconds / (seconds * CONCURRENCY) };
    },
    { delay },
  );
}

export default async function slots({ rows = 20_000, repeat = 1 }) {
  const [runs] = await withQuestions(rows, (questions) => inTurns(repeat, [() => watch(rows, questions)]));
  return {
    method: `${figure(rows)} rows through load, rollout, score and export, with replies that take ${delay.min / 1000} to ${delay.max / 1000} s and concurrency ${CONCURRENCY}. Time-weighted at the server, from the first request until the last arrives. Median of ${repeat}.`,
    results: table(
      ['Run', 'Seconds watched', 'Most open calls', 'Slots busy'],
      runs.map(({ seconds, peak, busy }, index) => [index + 1, figure(seconds, 1), peak, percent(busy)]),
    ),
    targets: [
      { name: 'slots busy', value: median(runs.map((run) => run.busy)), atLeast: 0.95, format: percent },
    ],
  };
}
