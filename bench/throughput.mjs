import { openContestants } from './contestants/index.mjs';
import { figure, spread, table, times } from './support/markdown.mjs';
import { withFolder } from './support/paths.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { withServer } from './support/server.mjs';
import { CONCURRENCY, withQuestions } from './support/workload.mjs';

const WARM_UP_ROWS = 10;

function race(contestants, rows, repeat) {
  return withQuestions(rows, (questions) => {
    const time = ({ run }) =>
      withServer((server) => withFolder((folder) => run({ folder, server, rows, questions })));
    return inTurns(
      repeat,
      contestants.map((contestant) => () => time(contestant)),
    );
  });
}

export default async function throughput({ rows = 20_000, repeat = 3 }) {
  const named = await openContestants();
  const contestants = Object.values(named);
  // An untimed round brings every contestant's code into the file cache.
  console.error('  warming up');
  await race(contestants, WARM_UP_ROWS, 1);
  const seconds = await race(contestants, rows, repeat);

  const rate = (contestant) => rows / median(seconds[contestants.indexOf(contestant)]);
  const peers = [named.datatrove, named.datatroveOnAllCores, named.curator];
  const overPeer = (contestant) => rate(contestant) / Math.max(...peers.map(rate));
  const overLoop = (contestant) => rate(contestant) / rate(named.http);
  return {
    method: `${figure(rows)} rows, instant 1 KB replies, concurrency ${CONCURRENCY}, a fresh store, start-up included. Median of ${repeat}.`,
    results: table(
      ['Contestant', 'Seconds', 'Rows/s', 'To the fastest peer', 'To the bare loop'],
      contestants.map((contestant, index) => [
        contestant.name,
        spread(seconds[index], (value) => figure(value, 2)),
        figure(rate(contestant)),
        times(overPeer(contestant)),
        times(overLoop(contestant)),
      ]),
    ),
    targets: [
      { name: 'load and rollout, to the fastest peer', value: overPeer(named.rollout), atLeast: 5 },
      {
        name: 'load and rollout, to datatrove with one task',
        value: rate(named.rollout) / rate(named.datatrove),
        atLeast: 5,
      },
      { name: 'load and rollout, to the bare loop', value: overLoop(named.rollout), atLeast: 1 / 3 },
    ],
  };
}
