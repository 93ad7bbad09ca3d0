import { figure, spread, table } from './support/markdown.mjs';
import { withFolder } from './support/paths.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { buildFresh, loadStage, peakOf } from './support/rollmill.mjs';
import { withServer } from './support/server.mjs';
import { withQuestions } from './support/workload.mjs';

function peakMebibytes(rows, source) {
  return withServer((server) =>
    withFolder((folder) =>
      peakOf(folder, (env) => buildFresh({ folder, server, rows, source, full: true, env })),
    ),
  );
}

const SOURCES = {
  load: (rows) => withQuestions(rows, (questions) => peakMebibytes(rows, loadStage(questions))),
  generate: (rows) => peakMebibytes(rows, { use: 'generate', task: 'arithmetic', count: rows }),
};

export default async function memory({ rows = 500_000, repeat = 1 }) {
  const sizes = [Math.ceil(rows / 10), rows];
  const measured = [];
  for (const [source, peakAt] of Object.entries(SOURCES)) {
    const [small, large] = await inTurns(
      repeat,
      sizes.map((size) => () => peakAt(size)),
    );
    measured.push({ source, small, large });
  }
  return {
    method: `Peak resident memory of \`rollmill run\` through a source, rollout, score and export, with instant 1 KB replies. Median of ${repeat}.`,
    results: table(
      ['Source', ...sizes.map((size) => `MiB at ${figure(size)} rows`)],
      measured.map(({ source, small, large }) => [source, spread(small, figure), spread(large, figure)]),
    ),
    targets: measured.map(({ source, small, large }) => ({
      name: `growth from \`${source}\``,
      value: median(large) / median(small),
      atMost: 1.5,
    })),
  };
}
