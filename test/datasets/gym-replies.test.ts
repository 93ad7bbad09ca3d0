// Replies as chat models write them, across the gym's tasks.
import { openEnvironment, score } from 'rollmill';
import { expect, test } from 'vitest';

const PROBLEMS = {
  arithmetic: { question: 'What is 12 + 7 * 3 - 40 / 8?', answer: '28' },
  countdown: { numbers: [3, 7, 25, 4], target: 79 },
  cube: { scramble: 'R U F2' },
  futoshiki: { puzzle: '1.3..4.22..3.3.1', signs: 'r1c1 < r2c1' },
  'knights-knaves': {
    puzzle:
      'Ava says "Ben is a knave". Ben says "Ava is a knight and Cal is a knight". Cal says "Ava is a knave".',
  },
  solitaire: { question: 'Are two cards both aces?', answer: '1/221' },
  sudoku: { puzzle: '1.3..4.22..3.3.1' },
};
const ROLES = 'Ava is a knight, Ben is a knave, Cal is a knave';

async function expectAll(task: keyof typeof PROBLEMS, replies: string[], wanted: object) {
  const rows = await score(
    task,
    replies.map((reply) => ({ ...PROBLEMS[task], reply })),
    { workers: 1 },
  );
  for (const [index, row] of rows.entries()) expect(row, replies[index]).toMatchObject(wanted);
}
const RIGHT = { correct: true };

test('typeset spaces and signs are read as plain ones', async () => {
  await expectAll(
    'countdown',
    [
      'Answer: 25\u202f×\u202f4\u202f−\u202f3\u00a0×\u00a07',
      'Answer: 25*4 \u2011 3*7',
      'Answer: 25\u00a0* 4 - 3*7',
      'Answer: （25×4）－（3×7）',
      'Answer: 25 \\* 4 \\- 3 \\ast 7',
    ],
    RIGHT,
  );
  await expectAll('knights-knaves', [ROLES.replaceAll(' ', '\u202f')], RIGHT);
  await expectAll('arithmetic', ['12 + 7\u202f×\u202f3 = 33'], { steps_correct: 1 });
  await expectAll('sudoku', ['r1c2\u202f=\u202f2'], { steps_correct: 1 });
});

const GRID = '1 2 3 4\n3 4 1 2\n2 1 4 3\n4 3 2 1';

test('rows of working are no part of the grid beside them', async () => {
  await expectAll(
    'sudoku',
    [
      `Row 4: 4 3 2 1\n\nAnswer:\n${GRID}`,
      `The last row must be\n4 3 2 1\n\n**Answer:**\n${GRID}`,
      `Answer:\n${GRID}\n\nCheck:\nRow 1: 1 2 3 4 ✓\nRow 2: 3 4 1 2 ✓`,
      `${GRID}\n\nRow 2: 3 4 1 2 ✓`,
    ],
    RIGHT,
  );
});

test('a remark is no part of a countdown expression', async () => {
  const remarks = ['(100 - 21 = 79)', '– this equals 79', '-> 79'];
  await expectAll(
    'countdown',
    remarks.map((remark) => `Answer: 25*4-3*7 ${remark}`),
    RIGHT,
  );
});

test('a step is not the answer for following "final" or "answer"', async () => {
  await expectAll(
    'countdown',
    [
      'Answer: 25*4-3*7\n\nSteps:\n1. 25*4 = 100\n2. 3*7 = 21\n3. Final: 100 - 21 = 79',
      'Answer: 25*4-3*7\n\nVerifying the answer: 25*4 = 100, 3*7 = 21, 100 - 21 = 79',
      'Finally, 100 - 21 = 79.\nSo the expression is 25*4-3*7.',
      'To get the answer, first 25 * 4 = 100, then 100 - 21 = 79.\n\n(25*4)-(3*7)',
    ],
    RIGHT,
  );
  await expectAll('countdown', ['25*4-3*7 is one idea.\nAnswer: 25*3+4 = 79'], {
    error_type: 'number_unused',
  });
});

const WRONG_ROLES = 'Ava is a knave, Ben is a knight, Cal is a knight';

test('an answer with a fallback is a hedge', async () => {
  const hedged = { error_type: 'several_answers' };
  await expectAll('countdown', ['Answer: 25*3+7-4 or, if that is wrong, 25*4-3*7'], hedged);
  await expectAll(
    'sudoku',
    [`Answer:\n${GRID.replace('4 3\n', '3 4\n')}\nIf that is wrong, then:\n${GRID}`],
    hedged,
  );
  const fallbacks = [' (or vice versa)', `, or maybe ${WRONG_ROLES}`, `. If that's wrong, ${WRONG_ROLES}.`];
  await expectAll(
    'knights-knaves',
    fallbacks.map((fallback) => `Answer: ${ROLES}${fallback}`),
    hedged,
  );
  await expectAll(
    'knights-knaves',
    [`Answer: ${ROLES}. If not, Ben would be a knight, a contradiction.`],
    RIGHT,
  );
});

test('a reply that ends by giving up earns nothing for an earlier try', async () => {
  const none = { error_type: 'no_answer' };
  await expectAll(
    'countdown',
    ['25*4-3*7 does not work.\n\nAnswer: impossible', 'I tried 25*4-3*7 and failed. There is no solution.'],
    none,
  );
  await expectAll('sudoku', [`${GRID}\n\n**Answer:** No solution exists.`], none);
  await expectAll('knights-knaves', [`${ROLES}\n\nAnswer: cannot be determined`], none);
  await expectAll(
    'knights-knaves',
    [`Answer: ${ROLES}. Ava cannot lie. There is no solution in that case.`],
    RIGHT,
  );
});

test('"this or that" claims neither', async () => {
  const nothing = { correct: false, criteria: { steps: 0 }, first_error: null };
  await expectAll(
    'knights-knaves',
    [
      `Answer: ${ROLES.replaceAll(',', ' or')}`,
      'Either Ava is a knave or Ben is a knave.',
      'Cal is a knight if and only if Ava is a knave.',
    ],
    nothing,
  );
  await expectAll('knights-knaves', [`Answer: ${WRONG_ROLES} or ${ROLES}`], {
    error_type: 'several_answers',
  });
  await expectAll('sudoku', ['Either r1c2 = 4 or r1c4 = 4.'], nothing);
});

test('a step that only asks, or weighs a case, is not wrong', async () => {
  const clean = { first_error: null };
  await expectAll('countdown', ['Is 25*3+7+4 = 79? No, 86.'], clean);
  await expectAll(
    'sudoku',
    ['Could r1c2 = 4? No.', 'r1c2 = 4 would clash with r2c2.', 'r1c2 = 4 is impossible.'],
    clean,
  );
  await expectAll(
    'knights-knaves',
    [`**If Ava is a knave:**\n- Ben is a knight.\n- That is a contradiction.\n\nAnswer: ${ROLES}`],
    { ...clean, correct: true, criteria: { steps: 1 } },
  );
});

test('a label with a dash, or a typeset fraction, makes no true step false', async () => {
  await expectAll('arithmetic', ['Step 1 – 7 × 3 = 21', '3 / 2 = 1½', '19/12 = 1⁷⁄₁₂'], {
    first_error: null,
  });
});

test("a cube's solution is read through LaTeX and past remarks", async () => {
  await expectAll(
    'cube',
    [
      '\\boxed{F^2 \\, U^\\prime~R^{\\prime}}',
      "Answer: \\(\\mathbf{F2\\ U'\\ R'}\\)",
      "Answer: F2 U' R' (3 moves) ✅",
      "The final answer is $F2 U' R'$. I hope it is correct.",
      "Answer: F2 U' R'\n\nThis answer is the inverse of the scramble.",
    ],
    RIGHT,
  );
  const more = ['. Then U.', ' (or F2 U R)', ' (twice)', '\nThat answer is wrong.'];
  await expectAll(
    'cube',
    more.map((rest) => `Answer: F2 U' R'${rest}`),
    { correct: false },
  );
});

test("a cube's solution earns nothing once it is taken back or hedged", async () => {
  const more = ["\nWait, that's wrong.", '\n\nAlternatively, F2 U R.', '\nIf that fails, try F2 U R.'];
  await expectAll(
    'cube',
    more.map((rest) => `Answer: F2 U' R'${rest}`),
    { reward: 0 },
  );
});

test("a solitaire reply may speak of its formula's tags", async () => {
  const mentions = ['<formula>', '`<formula>`', '<formula></formula>', '<formula>...</formula>'];
  await expectAll(
    'solitaire',
    mentions.map((tags) => `I will use ${tags} tags.\n<formula>1/221</formula>`),
    { reward: 1.2 },
  );
});

test('a solitaire step may be bold, or end in a rounded value', async () => {
  await expectAll('solitaire', ['**P = 6/1326 = 1/221**', '**Wins:** 6/1326 = 1/221 ≈ 0.0045'], {
    criteria: { steps: 1 },
  });
});

test('roles may be listed without a verb', async () => {
  await expectAll(
    'knights-knaves',
    [
      'Answer: Ava knight, Ben knave, Cal knave',
      'Ava is a knight, Ben a knave, and Cal a knave.',
      `Answer: ${ROLES}. Ben calls Cal a knight.`,
    ],
    RIGHT,
  );
  await expectAll('knights-knaves', [`${ROLES}\n\nAnswer: Ava knave, Ben knight, Cal knight`], {
    correct: false,
  });
});

test('a check of a cage or a sign is no row of the grid', async () => {
  const checks = [
    '- 3 + 4 = 7 ✓\n- 2 × 3 = 6 ✓',
    '1 < 2 ✓\n3 > 2 ✓',
    `All cages hold:\n${'3 + 4 + 1 = 8\n2 + 3 + 1 = 6\n'.repeat(2)}`,
  ];
  await expectAll(
    'futoshiki',
    [
      ...checks.map((check) => `Answer:\n${GRID}\n\n${check}`),
      GRID.replace('\n', '\nΛ\n'),
      GRID.replaceAll(' ', '')
        .split('\n')
        .map((row, at) => `Row ${at + 1} = ${row}`)
        .join('\n'),
    ],
    RIGHT,
  );
});

test('a move may follow a sentence on its line', async () => {
  const environment = await openEnvironment('cube');
  await environment.reset({ data: PROBLEMS.cube });
  const { action } = await environment.step('I will undo the front first. Move: F2');
  await environment.close();
  expect(action).toEqual({ type: 'move', move: 'F2' });
});

test.for(['$F2$', '"F2"', 'F2 (undoes the last turn)'])(
  'the move %s is read without its wrapping',
  async (move) => {
    const environment = await openEnvironment('cube');
    await environment.reset({ data: PROBLEMS.cube });
    expect((await environment.step(`Move: ${move}`)).action).toEqual({ type: 'move', move: 'F2' });
    await environment.close();
  },
);

test('a right answer inside a larger or denied one earns nothing', async () => {
  const right = '25 * 4 - 7 * 3';
  await expectAll('countdown', [`Answer: ${right} plus 2`, `Answer: \\lfloor ${right} \\rfloor + 1`], {
    correct: false,
  });
  await expectAll('countdown', ['Answer: 25 times 4 minus 7 multiplied by 3'], RIGHT);
  await expectAll('knights-knaves', [`It is not the case that ${ROLES}.`], { correct: false });
});

test('a formula may be given a name', async () => {
  await expectAll(
    'solitaire',
    ['<formula>X = 1/221</formula>', '<formula>P(win) = C(4,2) / C(52,2)</formula>'],
    RIGHT,
  );
});
