import fc from 'fast-check';
import { audit, generate, score } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { exactly, mathsOf, rootOf } from '../support/ratios.ts';

const LEVELS = [1, 2, 3, 4, 5, 6, 7];
const TASKS = ['arithmetic', 'fractions', 'linear-equations'];
const questionOf = ({ data }: { data?: unknown }) => (data as { question: string }).question;

test.each(TASKS)(
  '%s: an independent solver confirms every answer and step, and levels grow harder',
  async (task) => {
    const solve = task === 'linear-equations' ? rootOf : exactly;
    const work: number[] = [];
    for (const difficulty of LEVELS) {
      const problems = await generate(task, { count: size(150, 2000), difficulty, seed: 3, workers: 1 });
      let digits = 0;
      for (const problem of problems) {
        const { answer, trace, profile } = problem;
        let state = mathsOf(questionOf(problem));
        const solution = solve(state);
        expect(exactly(answer ?? '')).toBe(solution);
        for (const [index, step] of (trace ?? []).entries()) {
          expect([step.before, solve(step.after)]).toEqual([state, solution]);
          expect(step.refs.every((ref) => ref < index)).toBe(true);
          const claim = step.explanation.split(': ')[1] ?? '';
          const [left = '', right = ''] = claim.split(' = ');
          expect(task === 'linear-equations' ? rootOf(claim) : exactly(left)).toBe(
            task === 'linear-equations' ? solution : exactly(right),
          );
          state = step.after;
          digits += claim.replace(/\D/g, '').length;
        }
        expect([state.replace('x = ', ''), trace?.at(-1)?.value, profile?.operation_count]).toEqual([
          answer,
          answer,
          trace?.length,
        ]);
      }
      work.push(digits / problems.length);
    }
    for (const level of [2, 3, 4, 5, 6, 7])
      expect(work[level - 1]).toBeGreaterThan(work[level - 2] as number);
  },
);

test.each(TASKS)('%s has 10,000 distinct problems a level, or says that it has fewer', async (task) => {
  const small = { fractions: [1, 2], 'linear-equations': [1] }[task] ?? [];
  for (const difficulty of size([1, 3], LEVELS)) {
    const notes: string[] = [];
    const problems = await generate(task, {
      count: 10_000,
      difficulty,
      onMessage: (note) => notes.push(note),
    });
    const distinct = new Set(problems.map(questionOf)).size;
    expect(distinct).toBe(problems.length);
    if (!small.includes(difficulty)) expect([distinct, notes]).toEqual([10_000, []]);
    else
      expect(notes).toEqual([
        `"${task}" ran out after ${distinct.toLocaleString('en-US')} distinct problems of 10,000.`,
      ]);
  }
});

test.each(TASKS)('%s passes its audit in both modes, with its traces', async (task) => {
  const findings = await audit(task, { count: size(10, 100) });
  expect(findings.filter(({ verdict }) => verdict !== 'holds')).toEqual([]);
  expect(findings.map(({ player }) => player)).toEqual(
    expect.arrayContaining(['traces', 'interactive: expert', 'interactive: stall']),
  );
});

test('loaded problems get the trace, profile and id of generated ones', async () => {
  for (const task of TASKS) {
    const made = await generate(task, { count: 200, difficulty: { 1: 1, 4: 1, 6: 1, 7: 1 }, workers: 1 });
    const project = new Project({
      'rows.jsonl': jsonl(made.map(({ data }) => data as object)),
      'pipeline.yaml': { stages: { read: { use: 'load', task, path: 'rows.jsonl' } } },
    });
    await project.run();
    expect(
      await project.sql('select problem_id, trace, profile from problems order by ordinal'),
    ).toMatchObject(made.map(({ problem_id, trace, profile }) => ({ problem_id, trace, profile })));
  }
});

/** Users' own questions, each with the length of its trace. */
const TYPED = [
  ['arithmetic', 'Calculate 1,200 ÷ (4 × 5) - 7 =', '53', 3],
  ['arithmetic', '12 x 12', '144', 1],
  ['arithmetic', 'What is the value of $2^3 + \\frac{1}{2}$?', '8.5', 2],
  ['arithmetic', 'A crate holds 12 melons. How many are in 9 crates?', '108', null],
  ['arithmetic', 'What is 2 + 2?', '5', null],
  ['arithmetic', 'What is 9^9^9?', '1', null],
  ['fractions', 'Work out 1 1/2 + 2/3.', '2 1/6', 2],
  ['fractions', 'Reduce 18/24 to lowest terms', '3/4', 1],
  ['linear-equations', 'Solve 17 = 2y + 3 for y.', 'y = 7', 3],
  ['linear-equations', 'If $0.5n - 1 = 3$, what is n?', '8', 2],
  ['linear-equations', 'Find the value of u in the equation: 4*u = 68', '17', 1],
  ['linear-equations', 'Solve x^2 = 4', '2', null],
];

test("users' own questions load, with a trace where they can be read", async () => {
  const loads = TASKS.map((task, at) => {
    const rows = TYPED.filter(([own]) => own === task).map(([, question, answer]) => ({
      question,
      answer,
      trace: question,
    }));
    return [`read${at}`, { use: 'load', task, rows }];
  });
  const project = new Project({
    'pipeline.yaml': {
      models: { expert: { provider: 'scripted', policy: 'expert' } },
      stages: {
        ...Object.fromEntries(loads),
        replies: { use: 'rollout', from: loads.map(([name]) => name), model: 'expert' },
        scored: { use: 'score', from: 'replies', weights: { steps: 0.5 } },
      },
    },
  });
  await project.run({ workers: 1 });
  expect(
    await project.sql(
      'select file_trace, len(trace) as steps, steps_correct, reward from results order by origin, ordinal',
    ),
  ).toEqual(
    TYPED.map(([, question, , steps]) => ({
      file_trace: question,
      steps,
      steps_correct: steps,
      reward: steps ? 1.5 : 1,
    })),
  );
});

const SUM = { task: 'arithmetic', question: 'What is 12 * 5 + 7 * 3 - 4?', answer: '77' };
const HALVES = { task: 'fractions', question: 'What is 1/2 + 1/6?', answer: '2/3' };
const EQUATION = { task: 'linear-equations', question: 'Solve for x: 3(x + 2) = x + 14', answer: '4' };

/** A problem, some working, its credit and its first wrong step. */
const WORKINGS = [
  [SUM, '12 * 5 = 60\n7 * 3 = 21\n60 + 21 = 81\n81 - 4 = 77', 1, null],
  [SUM, '1. 7 × 3 = 21\n2. 21 − 4 = 17\n3. 12 x 5 = 60\n4. So we get 17 + 60 = **77**.', 1, null],
  [SUM, '\\[ 12 \\times 5 + 7 \\cdot 3 - 4 \\]\n\\[ = 60 + 21 - 4 \\]\n\\[ = 77 \\]', 1, null],
  [SUM, '- First (12 * 5 = 60), and then 7 * 3 = 21.', 0.5, null],
  [SUM, 'Step 1: 7 * 3 = 21\nSome words.\nStep 2: 12 * 5 = 50\nStep 3: 21 - 4 = 17', 0.25, 2],
  [SUM, '12 * 5 = 59\n12 * 5 = 60\n12 * 5 = 61', 0, 1],
  [SUM, '12 * 5 = 60\n12 * 5 = 60\n5 * 12 = 60', 0.25, null],
  [SUM, '1 + 1 = 2\n77 = 77\n76 + 1 = 77\n5 + 7 = 12', 0, null],
  [
    SUM,
    'Multiply 12 by 5 = 60. 20% of 60 = 12. sqrt(16) + 1 = 5. 10 / 3 = 3.33... and 17 / 5 = 3 remainder 2',
    0,
    null,
  ],
  [HALVES, '1/2 + 1/6 = 6/12 + 2/12', 0.5, null],
  [HALVES, '$\\frac{1}{2} + \\frac{1}{6} = \\frac{3}{6} + \\frac{1}{6} = \\frac{4}{6}$', 0.75, null],
  [HALVES, '1/2 = 3/6\n3/6 + 1/6 = 4/6\n4/6 = 2/3', 1, null],
  [HALVES, '1/2 + 1/6 = 2/8', 0, 1],
  [EQUATION, '3x + 6 = x + 14\n3x = x + 8\n2x = 8\nx = 4', 1, null],
  [EQUATION, 'Take x from both sides: 3(x + 2) - x = 14\nThen 2x + 6 = 14.', 0.5, null],
  [EQUATION, '3x + 6 = x + 14\n2x = 20\nx = 10', 0.25, 2],
  [EQUATION, 'x = x\n3(x + 2) = x + 14\n1 + 1 = 2', 0, null],
] as const;

test("a model's own steps earn credit in any valid order, up to the first wrong one", async () => {
  for (const problem of [SUM, HALVES, EQUATION]) {
    const own = WORKINGS.filter(([asked]) => asked === problem);
    const scores = await score(
      problem.task,
      own.map(([, reply]) => ({ ...problem, reply })),
    );
    expect(
      scores.map(({ criteria, first_error_step }, at) => [own[at]?.[1], criteria?.steps, first_error_step]),
    ).toEqual(own.map(([, ...rest]) => rest));
  }
  const [wrong] = await score('arithmetic', [{ ...SUM, reply: `${WORKINGS[4][1]}\nAnswer: 67` }]);
  expect(wrong).toMatchObject({
    reward: 0,
    steps_total: 3,
    steps_correct: 2,
    first_error: 'Step 2: 12 * 5 = 50',
  });
});

test('no working breaks or hangs a scorer', async () => {
  const piece = fc.constantFrom(...'0 1 7 2/4 1.5 x + - * / ^ ( ) = = \\frac{ } Answer: \n'.split(' '), ' ');
  const replies = [
    ...fc
      .sample(fc.array(piece, { maxLength: 14, size: 'max' }), { numRuns: size(1500, 30_000), seed: 1 })
      .map((pieces) => pieces.join('')),
    '9^9^9^9 = 1\n((2^99)^99)^99 = x\n1/0 = 1\n0/0 = 0^0',
    `${'('.repeat(900)}1${')'.repeat(900)} = 1\n${'-'.repeat(900)}1 = 1`,
    `${'1+'.repeat(400)}1 = ${'1+'.repeat(400)}1\n`.repeat(500),
    `12*5+7*3-4${'+4-4'.repeat(200)} = 12*5+7*3-4${'+4-4'.repeat(200)}\n`.repeat(500),
    `${'97^240/89^240*'.repeat(60)}x = ${'97^240/89^240*'.repeat(60)}1\n`.repeat(500),
    '= '.repeat(200_000),
  ];
  for (const problem of [SUM, HALVES, EQUATION]) {
    const scores = await score(
      problem.task,
      replies.map((reply) => ({ ...problem, reply })),
      { timeout: 20 },
    );
    expect(scores.filter(({ error }) => error)).toEqual([]);
  }
});
