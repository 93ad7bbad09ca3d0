import assert from 'node:assert/strict';
import { figure, spread, table } from './support/markdown.mjs';
import { withFolder } from './support/paths.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { buildFresh, loadStage, rollmill, runPipeline } from './support/rollmill.mjs';
import { withServer } from './support/server.mjs';
import { withQuestions } from './support/workload.mjs';

async function compare({ repeat, ...job }) {
  const { folder, server, rows } = job;
  await buildFresh({ ...job, full: true });
  async function runAgain() {
    const { seconds, result } = await runPipeline(folder);
    assert.equal(result.built, 0, 'An unchanged rerun must build nothing.');
    assert.equal(result.calls, 0, 'An unchanged rerun must make no call.');
    assert.equal((await server.seen()).calls, rows, 'The server must see no new call.');
    return seconds;
  }
  const selectOne = async () => (await rollmill(['sql', 'select 1'], folder)).seconds;
  return inTurns(repeat, [runAgain, selectOne]);
}

export default async function rerun({ rows = 20_000, repeat = 9 }) {
  const [reruns, selects] = await withQuestions(rows, (questions) =>
    withServer((server) =>
      withFolder((folder) => compare({ folder, server, rows, repeat, source: loadStage(questions) })),
    ),
  );
  const milliseconds = (seconds) => figure(seconds * 1000);
  return {
    method: `${figure(rows)} rows through load, rollout, score and export. The two commands take turns on one store. Median of ${repeat}.`,
    results: table(
      ['Command', 'Milliseconds'],
      [
        ['`rollmill run`, unchanged (0 built, 0 calls)', spread(reruns, milliseconds)],
        ["`rollmill sql 'select 1'`", spread(selects, milliseconds)],
      ],
    ),
    targets: [{ name: 'rerun, to `select 1`', value: median(reruns) / median(selects), atMost: 3 }],
  };
}
