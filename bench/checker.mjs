import assert from 'node:assert/strict';
import { join } from 'node:path';
import { contest } from './support/command.mjs';
import { readJsonl, writeJsonl } from './support/jsonl.mjs';
import { figure, spread, table, times } from './support/markdown.mjs';
import { inProject, withFolder } from './support/paths.mjs';
import { openPeer } from './support/peers.mjs';
import { inTurns, median } from './support/repeat.mjs';
import { rollmill } from './support/rollmill.mjs';

const SOLUTIONS = 'reasoning/gsm8k_model_solutions.jsonl';
const WARM_SECONDS = 2;

/** Both checkers get the bare final answer as the gold. */
async function readCases(file) {
  const cases = [];
  for await (const { question, ground_truth, ...models } of readJsonl(file)) {
    const answer = ground_truth.split('\nA: ').at(-1);
    for (const { solution, is_correct } of Object.values(models)) {
      cases.push({ question, answer, reply: solution, label: is_correct });
    }
  }
  return cases;
}

async function measure({ folder, cases, rows, repeat, peerCommand }) {
  const caseAt = (index) => cases[index % cases.length];
  await writeJsonl(join(folder, 'cases.jsonl'), cases.length, caseAt);
  await writeJsonl(join(folder, 'large.jsonl'), rows, caseAt);
  function agreement(verdicts, expected) {
    assert.equal(verdicts.length, expected, 'Every case must get a verdict.');
    const agreed = verdicts.filter((verdict, index) => verdict === caseAt(index).label).length;
    return `${figure(agreed)} of ${figure(expected)}`;
  }
  async function check(command) {
    const { stdout } = await contest([...command, 'cases.jsonl', WARM_SECONDS], folder);
    const { cold, warm, verdicts } = JSON.parse(stdout);
    return { cold, rate: warm, agreed: agreement(verdicts, cases.length) };
  }
  async function scoreFile() {
    const { seconds, stdout } = await rollmill(['score', 'qa', 'large.jsonl'], folder);
    const verdicts = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line).correct);
    return { rate: rows / seconds, agreed: agreement(verdicts, rows) };
  }
  return inTurns(repeat, [
    () => check([process.execPath, inProject('bench/contestants/check-answers.mjs')]),
    () => check(peerCommand),
    scoreFile,
  ]);
}

export default async function checker({ rows = 200_000, repeat = 3 }) {
  const data = process.env.ROLLMILL_REFERENCE_DATA;
  if (!data) return { skipped: `Set ROLLMILL_REFERENCE_DATA to a folder that holds ${SOLUTIONS}.` };
  const cases = await readCases(join(data, SOLUTIONS));
  const peer = await openPeer('math-verify');
  const [ours, theirs, command] = await withFolder((folder) =>
    measure({ folder, cases, rows, repeat, peerCommand: peer.command }),
  );

  const rates = (runs) => runs.map((run) => run.rate);
  const overPeer = (runs) => median(rates(runs)) / median(rates(theirs));
  const line = (name, runs) => [
    name,
    spread(rates(runs), figure),
    times(overPeer(runs)),
    runs[0].cold ? figure(median(runs.map((run) => run.cold))) : '',
    runs[0].agreed,
  ];
  return {
    method: `${cases.length} labelled GSM8K model solutions. The libraries read the gold and the reply at each check, and are timed in CPU seconds for ${WARM_SECONDS} s after a first pass. The command scores the same cases repeated, on all cores, by the clock and with start-up. Median of ${repeat}.`,
    results: table(
      ['Checker', 'Checks/s', 'To Math-Verify', 'Checks/s in the first pass', 'Agrees with the labels'],
      [
        line('`checkAnswer`', ours),
        line(`Math-Verify ${peer.version}`, theirs),
        line(`\`rollmill score\`, ${figure(rows)} rows`, command),
      ],
    ),
    targets: [{ name: '`checkAnswer`, to Math-Verify', value: overPeer(ours), atLeast: 20 }],
  };
}
