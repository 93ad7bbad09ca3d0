import { audit } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { Project } from '../support/project.ts';
import { evaluate } from '../support/ratios.ts';

const LEVELS = [1, 2, 3, 4, 5, 6, 7];

async function levels(count: number, options = {}) {
  const stages = LEVELS.map((difficulty) => [
    `level${difficulty}`,
    { use: 'generate', task: 'arithmetic', count, difficulty, options },
  ]);
  const project = new Project({
    'pipeline.yaml': {
      name: 'sums',
      seed: 5,
      models: { expert: { provider: 'scripted', policy: 'expert' } },
      stages: {
        ...Object.fromEntries(stages),
        replies: { use: 'rollout', from: stages.map(([name]) => name), model: 'expert' },
        scored: { use: 'score', from: 'replies' },
      },
    },
  });
  await project.run();
  const rows = (await project.sql(
    `select difficulty, data->>'question' as question, answer, reward from results`,
  )) as { difficulty: number; question: string; answer: string; reward: number }[];
  for (const { difficulty, question, answer, reward } of rows) {
    const { value, negative } = evaluate(question);
    const [top, bottom] = evaluate(answer).value;
    expect(value[1], question).not.toBe(0n);
    expect(value[0] * bottom, question).toBe(top * value[1]);
    expect(reward, question).toBe(1);
    if (difficulty < 3) expect(negative, question).toBe(false);
  }
  return LEVELS.map((level) => {
    const questions = rows.filter((row) => row.difficulty === level).map((row) => row.question);
    expect(questions).toHaveLength(count);
    return questions;
  });
}

const operatorsIn = (questions: string[]) =>
  [...new Set(questions.join('').match(/(?<= )[-+*/](?= )/g))].sort();

test('every level has exact answers, and is harder than the one before', async () => {
  const made = await levels(size(300, 4000));
  const digits = made.map((questions) => questions.join('').replace(/\D/g, '').length);
  for (const [index, count] of digits.slice(1).entries())
    expect(count).toBeGreaterThan(1.1 * (digits[index] as number));
  expect(made.map((questions) => questions[0]?.match(/[\d.]+/g)?.length)).toEqual([2, 2, 3, 4, 5, 6, 8]);
  expect(made.map((questions) => operatorsIn(questions).join(''))).toEqual([
    '+-',
    '*+-',
    ...Array(5).fill('*+-/'),
  ]);
  expect(LEVELS.filter((level) => made[level - 1]?.join('').includes('(-'))).toEqual([3, 4, 5, 6, 7]);
  expect(LEVELS.filter((level) => made[level - 1]?.join('').includes('.'))).toEqual([5, 6, 7]);
});

test.each(['+', '-', '*', '/', '*-'])('every level keeps to the operators %s', async (chosen) => {
  const operators = [...chosen];
  for (const questions of await levels(60, { operators })) expect(operatorsIn(questions)).toEqual(operators);
});

test.each([
  ['arithmetic', {}],
  ['arithmetic', { operators: ['/'] }],
  ['qa', {}],
])('the audit of %s with %j holds', async (task, options) => {
  const findings = await audit(task, { options });
  expect(findings.map(({ player }) => player)).toEqual(expect.arrayContaining(['expert', 'random', 'hedge']));
  expect(findings.filter(({ verdict }) => verdict !== 'holds')).toEqual([]);
});
