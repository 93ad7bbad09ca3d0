// Times a query and an unchanged rerun in stores that hold more and more runs.
import assert from 'node:assert/strict';
import { cp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from 'rollmill';
import { withFolder } from './support/paths.mjs';
import { inTurns } from './support/repeat.mjs';
import { rollmill, runPipeline } from './support/rollmill.mjs';
import { withServer } from './support/server.mjs';

export const HISTORIES = [1, 100];
export const CALLS_A_RUN = 20;

/** Each night has problems of its own, and so leaves new shards and new replies. */
const nightly = (url, night) => ({
  name: 'nightly',
  seed: night,
  models: { bench: { provider: 'openai', model: 'bench', baseUrl: url } },
  stages: {
    made: { use: 'generate', task: 'arithmetic', count: CALLS_A_RUN, difficulty: 'hard' },
    replies: { use: 'rollout', from: 'made', model: 'bench' },
    scored: { use: 'score', from: 'replies' },
  },
});

async function measure(folder, url, repeat) {
  const growing = join(folder, 'growing');
  for (let night = 1; night <= HISTORIES.at(-1); night++) {
    const { calls } = await run(nightly(url, night), { store: growing, workers: 1 });
    assert.equal(calls, CALLS_A_RUN, 'Each run must make new calls.');
    if (!HISTORIES.includes(night)) continue;
    await cp(growing, join(folder, String(night), '.rollmill'), { recursive: true });
    await writeFile(join(folder, String(night), 'pipeline.json'), JSON.stringify(nightly(url, night)));
  }
  const places = HISTORIES.map((runs) => join(folder, String(runs)));
  const query = (place) => async () =>
    (await rollmill(['sql', 'select avg(reward) from results'], place)).seconds;
  const rerun = (place) => async () => {
    const { seconds, result } = await runPipeline(place);
    assert.equal(result.built + result.calls, 0, 'An unchanged rerun must do nothing.');
    await rm(join(place, '.rollmill/runs', `${result.id}.json`));
    return seconds;
  };
  const times = await inTurns(repeat, [...places.map(query), ...places.map(rerun)]);
  return { queries: times.slice(0, places.length), reruns: times.slice(places.length) };
}

export const timeHistories = (repeat) =>
  withServer(({ url }) => withFolder((folder) => measure(folder, url, repeat)));
