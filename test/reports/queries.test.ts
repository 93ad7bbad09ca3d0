import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonl, Project, questions, ROOT } from '../support/project.ts';
import { completion, failure, mockServer } from '../support/server.ts';

/** For each question, what its three samples say: the right answer, a wrong one, a reply cut short, or a failed call. */
const SAID: Record<string, string[]> = {
  teacher: ['RRR', 'RRR', 'RRW', 'WWW'],
  earlier: ['RRR', 'RRR', 'WWW', 'WWW'],
  student: ['RRR', 'RWT', 'WWF', 'WWW'],
};

const near = (value: number) => expect.closeTo(value, 4);
const asked = (index: number) => expect.stringContaining(`What is ${index} + 1?`);
/** Each reply has 10 input tokens at $1 a million, and 20 output tokens at $2. */
const CALL = 0.00005;
const dollars = (value: number) => expect.closeTo(value, 10);
/** Student's t at 97.5%, with three degrees of freedom. */
const T3 = 3.182446;
const margin = (residuals: number[], scores: number) =>
  near((T3 * Math.sqrt(4 / 3) * Math.hypot(...residuals)) / scores);
const TEACHER = [near(8 / 12), margin([1, 1, 0, -2], 12)];
const STUDENT = [near(4 / 11), margin([3 - 12 / 11, 1 - 12 / 11, -8 / 11, -12 / 11], 11)];

const EXPECTED: Record<string, unknown[][]> = {
  'Reward with a 95% interval': [
    ['qa', 'student', ...STUDENT],
    ['qa', 'teacher', ...TEACHER],
  ],
  'pass@k': [
    ['student', near((1 + 1 / 3) / 4), near((1 + 2 / 3) / 4)],
    ['teacher', near(8 / 12), near(3 / 4)],
  ],
  'Accuracy of a majority vote': [
    ['student', 0.25],
    ['teacher', 0.75],
  ],
  'Problems that no model solves': [[asked(3), '4', '99']],
  'Problems worth training on': [
    ['student', asked(1), near(1 / 3)],
    ['teacher', asked(2), near(2 / 3)],
  ],
  'Where two models disagree': expect.arrayContaining([
    [asked(1), 1, near(1 / 3)],
    [asked(2), near(2 / 3), 0],
  ]),
  'How replies go wrong': [
    ['student', 'call_failed', 1],
    ['student', 'no_answer', 1],
    ['student', 'wrong_answer', 6],
    ['teacher', 'wrong_answer', 4],
  ],
  'What the token limit costs': [
    ['student', 1, near(4 / 11), near(0.4)],
    ['teacher', 0, near(8 / 12), near(8 / 12)],
  ],
  'Why rows failed': [['student', expect.stringContaining('Too long'), 1]],
  'Dollars for each correct reply': [
    ['student', dollars(11 * CALL), dollars((11 * CALL) / 4)],
    ['teacher', dollars(12 * CALL), dollars((12 * CALL) / 8)],
  ],
  'Why `select` dropped rows': [['best', expect.any(String), 12]],
  'Reward over runs': [
    ['student', 0.5, margin([1.5, 1.5, 1.5, 1.5], 12)],
    ['teacher', ...TEACHER],
    ['student', ...STUDENT],
    ['teacher', ...TEACHER],
  ].map((row) => [expect.any(String), 'qa', ...row]),
  'Problems that got worse': [['student', asked(1), 1, near(1 / 3)]],
};

test('each query of the manual gives the values worked out from what the models said', async () => {
  const server = await mockServer(({ body, index }) => {
    const sample =
      server.calls.filter((call) => call.body.model === body.model && call.index === index).length - 1;
    const said = SAID[body.model as string]?.[index]?.[sample];
    if (said === 'F') return failure(400, 'Too long');
    return said === 'T'
      ? completion({ content: 'Let me think' }, 'length')
      : `The answer is ${said === 'R' ? index + 1 : 99}.`;
  });
  const served = (model: string) => ({
    provider: 'openai',
    model,
    baseUrl: server.url,
    concurrency: 1,
    price: { input: 1, output: 2 },
  });
  const project = new Project({
    'questions.jsonl': jsonl(questions(4)),
    'pipeline.yaml': {
      maxFailureRate: 1,
      models: { teacher: served('teacher'), student: served('student') },
      stages: {
        made: { use: 'load', task: 'qa', path: 'questions.jsonl' },
        replies: { use: 'rollout', from: 'made', model: ['teacher', 'student'], samples: 3 },
        scored: { use: 'score', from: 'replies' },
        best: { use: 'select', from: 'scored', where: 'reward >= 1' },
      },
    },
  });
  const runs = [await project.run({ set: { 'models.student.model': 'earlier' } }), await project.run()];

  const found: Record<string, unknown[][]> = {};
  for (const part of readFileSync(join(ROOT, 'docs/queries.md'), 'utf8').split('\n## ').slice(1)) {
    const sql = /```sql\n(.*?)```/s.exec(part)?.[1] ?? '';
    const rows = await project.sql(sql, part.includes('--run all') ? 'all' : undefined);
    found[part.slice(0, part.indexOf('\n'))] = rows.map(Object.values);
  }
  const { 'Spend by day': days = [], ...rest } = found;
  expect(rest).toEqual(EXPECTED);
  expect(found['Where two models disagree']).toHaveLength(2);
  // The two runs may fall on either side of midnight.
  expect(days.map(([, day]) => day)).toEqual([...new Set(runs.map(({ started }) => started.slice(0, 10)))]);
  const sum = (at: number) => days.reduce((total, row) => total + Number(row[at]), 0);
  expect([sum(2), sum(3), sum(4)]).toEqual([2, 36, dollars(35 * CALL)]);
});
