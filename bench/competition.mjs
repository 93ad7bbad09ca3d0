import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkAnswer, UsageError } from 'rollmill';
import { contest } from './support/command.mjs';
import { readJsonl, writeJsonl } from './support/jsonl.mjs';
import { figure, table } from './support/markdown.mjs';
import { withFolder } from './support/paths.mjs';
import { openPeer } from './support/peers.mjs';

const HARD = 'HardVerify-Math.json';

/** Each problem has a right and a wrong answer. Those at even places were looked at while writing the rules. */
async function hardVerify(file, parity) {
  const problems = JSON.parse(await readFile(file, 'utf8')).filter((_, index) => index % 2 === parity);
  return problems.flatMap(({ question, ground_truth, fn_output, tn_output }) =>
    [fn_output, tn_output].map((output, index) => ({
      question,
      answer: ground_truth,
      reply: `\\boxed{${output}}`,
      label: index === 0,
    })),
  );
}

/** Whole replies, each with GPT-4o's verdict. */
async function omniMath(files) {
  const cases = [];
  for (const file of files) {
    for await (const { original_json, gen } of readJsonl(file)) {
      const { problem, answer, model_generation } = JSON.parse(original_json);
      cases.push({ question: problem, answer, reply: model_generation, label: /Judgement\s+TRUE/.test(gen) });
    }
  }
  return cases;
}

/** A gold that cannot be read counts as a refusal of the reply. */
function accepts({ question, answer, reply }) {
  try {
    return checkAnswer(reply, answer, { question }).correct;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

function ours(cases) {
  const verdicts = cases.map(accepts);
  const started = process.cpuUsage();
  cases.forEach(accepts);
  const { user, system } = process.cpuUsage(started);
  return { verdicts, warm: cases.length / ((user + system) / 1e6) };
}

/** Math-Verify finds LaTeX only between dollar signs. */
const delimited = (answer) => (/(?<!\\)\$/.test(answer) ? answer : `$${answer}$`);

const theirs = (cases, command) =>
  withFolder(async (folder) => {
    await writeJsonl(join(folder, 'cases.jsonl'), cases.length, (index) => ({
      ...cases[index],
      answer: delimited(cases[index].answer),
    }));
    return JSON.parse((await contest([...command, 'cases.jsonl', 0], folder)).stdout);
  });

const tally = (cases, { verdicts, warm }) => ({
  right: cases.filter(({ label }, index) => verdicts[index] === label).length,
  falseAccepts: cases.filter(({ label }, index) => verdicts[index] && !label).length,
  rate: warm,
});

export default async function competition() {
  const data = process.env.ROLLMILL_COMPETITION_DATA;
  if (!data) return { skipped: `Set ROLLMILL_COMPETITION_DATA to a folder that holds ${HARD}.` };
  const judged = (await readdir(data)).filter((name) => name.endsWith('_gpteval.jsonl'));
  const sets = [
    { name: 'HardVerify-Math, tuned half', cases: await hardVerify(join(data, HARD), 0) },
    { name: 'HardVerify-Math, held-out half', cases: await hardVerify(join(data, HARD), 1) },
    { name: 'Omni-MATH, tuned', cases: await omniMath(judged.map((name) => join(data, name))) },
  ].filter(({ cases }) => cases.length > 0);
  const peer = await openPeer('math-verify');
  for (const set of sets)
    set.both = [tally(set.cases, ours(set.cases)), tally(set.cases, await theirs(set.cases, peer.command))];

  const [we, they] = sets[1].both;
  return {
    method: `Public competition answers with their data sets' own labels. Both checkers have their default settings; ours is also given the question. Speed is in CPU seconds, on a second pass.`,
    results: table(
      ['Cases', 'Checker', 'Agrees with the labels', 'False accepts', 'Checks/s'],
      sets.flatMap(({ name, cases, both }) =>
        both.map(({ right, falseAccepts, rate }, index) => [
          name,
          index === 0 ? '`checkAnswer`' : `Math-Verify ${peer.version}`,
          `${right} of ${cases.length}`,
          String(falseAccepts),
          figure(rate),
        ]),
      ),
    ),
    targets: [
      { name: 'Held-out cases right', value: we.right, atLeast: they.right, format: figure },
      { name: 'Held-out false accepts', value: we.falseAccepts, atMost: they.falseAccepts, format: figure },
    ],
  };
}
