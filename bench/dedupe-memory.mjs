import { figure, percent, table } from './support/markdown.mjs';
import { dedupeFresh, judge, WORKLOAD, withNearCopies } from './support/near-copies.mjs';
import { withFolder } from './support/paths.mjs';
import { peakOf } from './support/rollmill.mjs';

function measure(rows) {
  return withNearCopies(rows, (data) =>
    withFolder(async (folder) => {
      let seconds;
      const peak = await peakOf(folder, async (env) => {
        ({ seconds } = await dedupeFresh(folder, data, env));
      });
      return { rows, seconds, peak, ...(await judge(folder, rows)) };
    }),
  );
}

export default async function dedupeMemory({ rows = 2_000_000 }) {
  const measured = [await measure(Math.ceil(rows / 10)), await measure(rows)];
  return {
    method: `Peak resident memory of \`rollmill run\` through load, near-dedupe and export, on ${WORKLOAD}. One run.`,
    results: table(
      ['Rows', 'MiB', 'Seconds', 'Copies found', 'Other rows lost'],
      measured.map((run) => [
        figure(run.rows),
        figure(run.peak),
        figure(run.seconds, 1),
        percent(run.recall),
        figure(run.wronglyLost),
      ]),
    ),
    targets: [{ name: `MiB at ${figure(rows)} rows`, value: measured[1].peak, atMost: 2048, format: figure }],
  };
}
