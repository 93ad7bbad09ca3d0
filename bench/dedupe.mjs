import { availableParallelism } from 'node:os';
import { contest } from './support/command.mjs';
import { figure, percent, spread, table } from './support/markdown.mjs';
import { dedupeFresh, EDIT_RATES, judge, WORKLOAD, withNearCopies } from './support/near-copies.mjs';
import { withFolder } from './support/paths.mjs';
import { openPeer } from './support/peers.mjs';
import { inTurns, median } from './support/repeat.mjs';

export default async function dedupe({ rows = 200_000, repeat = 1 }) {
  const peer = await openPeer('datatrove', 'datatrove-minhash');
  const datatrove = (words) => (folder, data) =>
    contest([...peer.command, availableParallelism(), data, words], folder);
  const contestants = [
    ['rollmill: load, select, export', dedupeFresh],
    [`datatrove ${peer.version}, defaults`, datatrove('default')],
    [`datatrove ${peer.version}, words split at spaces`, datatrove('split')],
  ];
  const runs = await withNearCopies(rows, (data) =>
    inTurns(
      repeat,
      contestants.map(
        ([, run]) =>
          () =>
            withFolder(async (folder) => ({ ...(await run(folder, data)), ...(await judge(folder, rows)) })),
      ),
    ),
  );
  const seconds = runs.map((own) => own.map((run) => run.seconds));
  const lead = (index) => median(seconds[index]) / median(seconds[0]);
  const [ours, ...theirs] = runs.map(([{ recall }]) => recall);
  return {
    method: `${figure(rows)} ${WORKLOAD}. From JSONL to JSONL on all cores, start-up included. Median of ${repeat}.`,
    results: table(
      [
        'Contestant',
        'Seconds',
        'Copies found',
        ...EDIT_RATES.map((rate) => `At ${rate * 100}% of words`),
        'Other rows lost',
      ],
      contestants.map(([name], index) => {
        const [{ recall, recalls, wronglyLost }] = runs[index];
        return [
          name,
          spread(seconds[index], (value) => figure(value, 1)),
          ...[recall, ...recalls].map(percent),
          figure(wronglyLost),
        ];
      }),
    ),
    targets: [
      { name: "speed, to datatrove's defaults", value: lead(1), atLeast: 3 },
      { name: 'speed, to datatrove with words split at spaces', value: lead(2), atLeast: 3 },
      { name: 'copies found', value: ours, atLeast: Math.max(...theirs), format: percent },
    ],
  };
}
