import fc from 'fast-check';
import { openEnvironment, score } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { calculated, digitsIn, isNear, PlainGrid, PlainIsland, range } from './puzzle-solvers.ts';
import { GRIDS, gridText, loaded, made, PUZZLES, rowsOf, scored, TASKS } from './puzzle-support.ts';

const sudoku = loaded('sudoku', {
  puzzle: '53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79',
});
const SOLVED = '534678912672195348198342567859761423426853791713924856961537284287419635345286179';
const [right, wrong, given] = [SOLVED, SOLVED.replace('534678', '536478'), sudoku.puzzle].map((cells) =>
  gridText(cells),
);
const rows = rowsOf(SOLVED);
const table = (lines: string[][]) => lines.map((cells) => `| ${cells.join(' | ')} |`);
const markdown = ([head, ...body]: string[]) => [head, head.replace(/[^|]+/g, ':---:'), ...body].join('\n');
const columns = range(9).map((column) => rows.map((row) => row[column]).join(' '));
const DIGITS = [...'123456789'];

test.each([
  [right, null],
  [SOLVED, null],
  [`The answer is ${SOLVED}.`, null],
  [`Answer: \\boxed{${SOLVED}}`, null],
  [`<answer>\n${right}\n</answer>`, null],
  [`<answer>${right}</answer>`, null],
  [`Answer: ${right}`, null],
  [
    `Here is the puzzle:\n\`\`\`\n${given}\n\`\`\`\nSolved:\n\`\`\`text\n${right}\n\`\`\`\nHope this helps!`,
    null,
  ],
  [`${given}\n\n${right}`, null],
  [`Answer:\n${right}\n\nThis matches the original:\n${given}`, null],
  [markdown(table(rows)), null],
  [markdown(table([DIGITS, ...rows])), null],
  [markdown(table([['', ...DIGITS], ...rows.map((row, at) => [`**${at + 1}**`, ...row])])), null],
  [
    markdown(
      table([
        ['Row', ...DIGITS.map((digit) => `C${digit}`)],
        ...rows.map((row, at) => [`R${at + 1}`, ...row]),
      ]),
    ),
    null,
  ],
  [
    `$$\\boxed{\\begin{array}{|ccc|ccc|ccc|}\n\\hline\n${rows.map((row) => row.join(' & ')).join(' \\\\\n\\hline\n')}\n\\end{array}}$$`,
    null,
  ],
  [`\\[\\begin{bmatrix}${rows.map((row) => row.join('&')).join('\\\\')}\\end{bmatrix}\\]`, null],
  [
    right.replace(/(. . .) (. . .) /g, '$1 | $2 | ').replace(/(?:.*\n){3}/g, '$&------+-------+------\n'),
    null,
  ],
  [right.replace(/(?:.*\n){3}/g, '$&\n').replaceAll('\n', '\r\n'), null],
  [`┌───┐\n${right.replace(/.+/g, '│ $& │')}\n└───┘`, null],
  [JSON.stringify({ solution: rows.map((row) => row.map(Number)) }), null],
  [
    JSON.stringify(
      rows.map((row) => row.map(Number)),
      null,
      2,
    ),
    null,
  ],
  [rows.map((row, at) => `- **Row ${at + 1}:** ${row.join(', ')} ✓`).join('\n'), null],
  [rows.map((row, at) => `${at + 1}. ${row.join(' ')}`).join('\n'), null],
  [right.replace(/[46]/g, '**$&**'), null],
  [`${right}\n\nCheck the columns:\n${columns.join('\n')}`, null],
  [`Answer:\n${right}\n${columns.map((column, at) => `Column ${at + 1}: ${column}`).join('\n')}`, null],
  [`${wrong}\n\nWait, column 3 has two sixes.\n\n${right}`, null],
  [`${right}\n\nWait, that is wrong.\n\n${wrong}`, 'constraint_violation'],
  [`${right}\n\nAnswer:\n${wrong}`, 'constraint_violation'],
  [`${wrong}\n\n${right}`, 'several_answers'],
  [`${wrong}\nor\n${right}`, 'several_answers'],
  [
    `Option 1:\n${wrong}\nThat is one way in which the grid might be filled. Option 2:\n${right}`,
    'several_answers',
  ],
  [`Answer:\n${right}\nAlternatively, the grid could be filled like this:\n${wrong}`, 'several_answers'],
  [`Answer:\n${right}\nNo, wait, I made a mistake.`, 'no_answer'],
  [`<think>${right}</think>I cannot solve it.`, 'no_answer'],
  [given, 'incomplete'],
  [right.slice(0, 95), 'incomplete'],
  [right.replace('9 1 2', '9 1 2 4'), 'invalid_format'],
])('sudoku reply %#', (reply, errorType) => {
  expect(scored('sudoku', sudoku, reply).errorType, reply).toBe(errorType);
});

const countdown = loaded('countdown', { numbers: [3, 4, 6, 25], target: 98 });

test.each([
  ['25 * 4 - 6 / 3', null],
  ['Answer: 25*4-6/3', null],
  ['The answer is **(25 × 4) − (6 ÷ 3) = 98**.', null],
  ['$$\\boxed{25 \\times 4 - \\frac{6}{3}}$$', null],
  ['\\[ \\left(25 \\cdot 4\\right) - (6 \\div 3) = \\boxed{98} \\]', null],
  ['<answer> 4 x 25 - 6/3 </answer>', null],
  ['```\n98 = [25 * 4] - 6 / 3\n```', null],
  ['**Final Answer:**\n\n`-6 / 3 + 4(25)`', null],
  [
    'I need 98 from 3, 4, 6, 25.\n1. 25 * 4 = 100\n2. 6 / 3 = 2\n3. 100 - 2 = 98\nSo 25 * 4 - 6 / 3 = 98!',
    null,
  ],
  ['25 * 4 + 6 - 3 = 103\n25 * 4 - 6 + 3 = 97\n25 * 4 - 6 / 3 = 100 - 2 = 98 ✓', null],
  ['Answer: 25 * 4 - 6 / 3\n\nCheck: 25 * 4 = 100, 6 / 3 = 2, 100 - 2 = 98.', null],
  ['Answer:\n25 * 4 = 100\n6 / 3 = 2\nSo the expression is 25 * 4 - 6 / 3.', null],
  ['Answer: 25 * 4 - 6 + 3\nWait, that makes 97.\nAnswer: 25 * 4 - 6 / 3', null],
  ['Answer: 25 * 4 - 6 / 3 or 4 * 25 - (6 / 3)', null],
  ['Answer: 25 * 4 - 6 + 3 or 25 * 4 - 6 / 3', 'several_answers'],
  ['\\boxed{25 * 4 - 6 / 3}, \\boxed{25 * 4 - 6 + 3}', 'several_answers'],
  ['- 25 + 4 + 6 + 3\n- 25 * 4 - 6 + 3\n- 25 * 4 - 6 / 3', 'several_answers'],
  ['25 * 4 - 6 / 3 = 98\nAnswer: 25 * 4 - 6 + 3 = 97', 'wrong_answer'],
  ['Answer: 25 * 4 - 6 + 3 = 98', 'wrong_answer'],
  ['Answer: 25 * 4 - 6 + 3 = 25 * 4 - 6 / 3', 'wrong_answer'],
  ['Answer: 25 * 4 - 6 / 3 + n', 'invalid_format'],
  ['Answer: floor(25 * 4 - 6 / 3)', 'invalid_format'],
  ['Answer: 25 * 4 - 6! / 3', 'invalid_format'],
  ['Answer: - 6 / 3 + 25 * 4', null],
  ['Answer: - 25 * 4 - 6 / 3', 'wrong_answer'],
  ['Answer: 98', 'invalid_format'],
  ['Answer: 25 ^ 4 ^ 6 ^ 3', 'invalid_format'],
  ['Answer: 100 - 6 / 3', 'number_not_given'],
  ['I give up.', 'no_answer'],
])('countdown reply %#', (reply, errorType) => {
  expect(scored('countdown', countdown, reply).errorType, reply).toBe(errorType);
});

test('countdown divides exactly, counts each number, and may let some go unused', async () => {
  const replies = ['\\frac{8}{3 - \\frac{8}{3}}', '8 * 3', '8 * 3 + 8 - 8', '8 / (3 - 3) + 8'].map(
    (reply) => ({ numbers: '3, 3, 8, 8', target: 24, reply }),
  );
  const types = async (useAll: boolean) =>
    (await score('countdown', replies, { options: { useAll }, workers: 1 })).map((row) => row.error_type);
  expect(await types(true)).toEqual([null, 'number_unused', 'number_reused', 'division_error']);
  expect(await types(false)).toEqual([null, null, 'number_reused', 'division_error']);
});

const island = loaded('knights-knaves', {
  puzzle:
    'Ava says: "Ben is a knave." Ben says: "Ava is a knave and Cleo is a knave." Cleo says, "Ben is lying."',
});
const strict = loaded('knights-knaves', {
  puzzle: ['Ava: I am a knave or Ben is a knave', 'Cleo: Ava is a knight'],
});

test.each([
  ['Ava is a knight, Ben is a knave, and Cleo is a knight.', null],
  ['**Answer:**\n- **Ava**: Knight\n- **Ben**: Knave\n- **Cleo**: Knight', null],
  ['| Name | Role |\n|---|---|\n| Ava | Knight |\n| Ben | Knave |\n| Cleo | Knight |', null],
  ['Knights: Ava, Cleo\nKnaves: Ben', null],
  ['So Ava and Cleo are both knights, while Ben is the knave.', null],
  ['\\boxed{\\text{Ava is a knight, Ben is a knave, Cleo is a knight}}', null],
  ['```json\n{"Ava": "knight", "Ben": "knave", "Cleo": "knight"}\n```', null],
  ['A = knight, B = knave, C = knight', null],
  ['(1) Ava is a knight (2) Ben is not a knight (3) Cleo is a knight', null],
  [
    `${strict.puzzle}\nSuppose Ava is a knave.\nThen Ben is a knight, and Cleo is a knave.\nThat is a contradiction.\n\nAva is a knight, Ben is a knave, Cleo is a knight.`,
    null,
  ],
  [
    'Answer: Ava is a knight, Ben is a knave, Cleo is a knight.\n\nCheck: Ava says that she is a knave or Ben is a knave, which is true.',
    null,
  ],
  [
    'Assume Ava is a knight. Then Ben is a knave.\n\nTherefore Ava is a knight, Ben is a knave and Cleo is a knight.',
    null,
  ],
  ['Ava is a knight, Ben is a knight, Cleo is a knight. Wait, that is wrong: Ben is a knave.', null],
  ['Answer: Ava is a knight, Ben is a knight or a knave, Cleo is a knight', 'several_answers'],
  ['Ava is a knave, Ava is a knight, Ben is a knave, Cleo is a knight', 'several_answers'],
  [
    'Ava is a knight, Ben is a knight, Cleo is a knight\nAva is a knight, Ben is a knave, Cleo is a knight',
    'several_answers',
  ],
  ['Answer: Ava is a knight, Ben is a knave.', 'incomplete'],
  ['Case 2: Ava is a knight. That holds.\nThus Ava and Cleo are knights and Ben is a knave.', null],
  ["Answer: {'Ava': 'knight', 'Ben': 'knave', 'Cleo': 'knight'}\nSo 'Ava is a knave' is false.", null],
  ['Answer: Ava is a knight (if not, she would be honest), Ben is a knave, Cleo is a knight', null],
  ['Answer: "Ava is a knight", "Ben is a knave" and "Cleo is a knight".', null],
  ['All are knights.', 'constraint_violation'],
  [strict.puzzle, 'no_answer'],
])('knights reply %#', (reply, errorType) => {
  expect(scored('knights-knaves', strict, reply).errorType, reply).toBe(errorType);
});

test('an island with two solutions accepts both', () => {
  const types = [
    'Ava and Cleo are knights, Ben is a knave',
    'Ava and Cleo are knaves, Ben is a knight',
    'All are knaves',
  ];
  expect(types.map((reply) => scored('knights-knaves', island, reply).correct)).toEqual([true, true, false]);
});

/** Gives each error type with a reply that has that mistake, or with nothing where the problem has no room for it. */
function planted(task: string, data, pick: (count: number) => number): Record<string, string | undefined> {
  if (GRIDS.includes(task)) {
    const { size: side, givens } = new PlainGrid(task, data);
    const cells = [...data.solution];
    const among = (isGiven: boolean) =>
      range(cells.length).filter((cell) => Boolean(givens[cell]) === isGiven);
    const changed = (some: number[], to = (digit) => ((Number(digit) + pick(side - 1)) % side) + 1) => {
      const cell = some[pick(some.length)];
      return cell === undefined ? undefined : gridText(cells.with(cell, to(cells[cell])).join(''));
    };
    const full = gridText(data.solution);
    return {
      constraint_violation: changed(among(false)),
      changed_given: changed(among(true)),
      incomplete: pick(2) ? changed(among(false), () => '.' as never) : full.replace(/\n.*$/, ''),
      invalid_format: pick(2) ? full.replace(/ \d\n/, '\n') : full.replace('\n', ' 1\n'),
    };
  }
  if (task === 'countdown') {
    const { solution, numbers, target } = data;
    const unless = (reply: string) => (isNear(Math.abs(calculated(reply)), target) ? undefined : reply);
    const used = digitsIn(solution);
    const other = numbers.find((number) => number !== used[0]);
    return {
      number_reused: other && solution.replace(/\d+/, other),
      number_not_given: solution.replace(/\d+/, 101 + pick(100)),
      number_unused: numbers.toSpliced(pick(numbers.length), 1).join(' + '),
      order_of_operations: unless(solution.replace(/[()]/g, '')),
      sign_error: /^\d+ - \d+$/.test(solution) ? undefined : `-(${solution})`,
      invalid_format: pick(2) ? `Answer: ${target}` : solution.replace(/[-+*/]/, '^'),
      wrong_answer: unless(
        solution.replace(/[-+*/]/, (operator) => ({ '+': '*', '-': '+', '*': '+', '/': '*' })[operator]),
      ),
    };
  }
  const plain = new PlainIsland(data.puzzle);
  const [roles] = plain.solutions();
  const one = pick(roles.length);
  return {
    roles_swapped: plain.text(roles.map((role) => !role)),
    constraint_violation: plain.text(roles.with(one, !roles[one])),
    incomplete: plain.text(roles).split(', ').toSpliced(one, 1).join(', '),
  };
}

test.each(PUZZLES)('%s names planted mistakes at least 95 times in 100', (task) => {
  const hits: Record<string, boolean[]> = {};
  let turn = 0;
  const pick = (count: number) => ((++turn * 7919) % 104_729) % count;
  for (const data of [1, 2, 3, 4].flatMap((level) => made(task, level, size(20, 500)))) {
    for (const [type, reply] of Object.entries(planted(task, data, pick))) {
      if (reply) hits[type] = [...(hits[type] ?? []), scored(task, data, reply).errorType === type];
    }
  }
  for (const [type, some] of Object.entries(hits)) {
    expect(some.filter(Boolean).length / some.length, type).toBeGreaterThanOrEqual(0.95);
  }
});

test('a quotient that was cut to a whole number is a rounding error', () => {
  const data = loaded('countdown', { numbers: [2, 3, 7], target: 9 }, { useAll: false });
  expect(scored('countdown', data, '7 / 2 * 3').errorType).toBe('rounding_error');
});

test.each([
  ['sudoku', sudoku, 'r5c5 = 5\nRow 1, column 3 must be 4.\nPlace 7 in (2, 2).', 3 / 51, null],
  ['sudoku', sudoku, '**R1C3** = 4\nr1c4 is not 2.\nr1c4 = 2\nr5c5 = 5', 1 / 51, 3],
  ['sudoku', sudoku, 'r1c1 = 5, r1c2 = 3\nRow 2: 6 . . 1 9 5 . . .', 0, null],
  ['sudoku', sudoku, 'Row 1: 5 3 4 6 7 8 9 1 2', 6 / 51, null],
  [
    'sudoku',
    sudoku,
    'Suppose r1c3 = 1.\nThen r1c4 = 2.\nThat is a contradiction, so r1c3 = 4.\nr1c4 is 2 or 6.',
    1 / 51,
    null,
  ],
  ['sudoku', sudoku, 'r1c3 = 1, r1c3 = 2, r1c3 = 4', 0, 1],
  ['countdown', countdown, '6 ÷ 3 = 2\n4 × 25 = 100', 1 / 3, null],
  ['countdown', countdown, '25 + 6 = 31\n4 * 25 = 100\n6 / 3 = 2\n100 - 2 = 98', 1, null],
  ['countdown', countdown, '4 * 25 = 100\n6 / 3 = 3\n100 - 2 = 98', 1 / 3, 2],
  ['countdown', countdown, '49 * 2 = 98', 0, null],
  [
    'knights-knaves',
    strict,
    'Cleo is a knight.\nIf Ava is a knave, then Ben is a knight.\nBen is a knave.',
    2 / 3,
    null,
  ],
  ['knights-knaves', strict, 'Ava is a knight.\nSo Ben is a knight.\nCleo is a knight.', 1 / 3, 2],
])('%s credits steps in any order up to the first wrong one (%#)', (task, data, reply, steps, wrongStep) => {
  const { criteria, columns } = scored(task, data, reply);
  expect([criteria.steps, columns.first_error_step]).toEqual([expect.closeTo(steps), wrongStep]);
});

test.each(PUZZLES)('%s gives full marks to its own worked solutions, and none to hostile replies', (task) => {
  const problems = [1, 4, 7].flatMap((level) => made(task, level, size(2, 50)));
  for (const data of problems) {
    const { criteria, columns } = scored(task, data, TASKS[task].policies.expert(data));
    expect([criteria, columns.first_error]).toEqual([{ correct: 1, steps: 1 }, null]);
    expect(columns.steps_correct).toBeGreaterThanOrEqual(TASKS[task].trace(data).length);
  }
  const units = [
    '9',
    '(',
    '9^',
    '1 ',
    ' ',
    '\n',
    '1 2 3 4\n',
    '1+1=2\n',
    'r1c1, ',
    '\\frac{',
    '\\boxed{',
    '"',
    'Ava and ',
    'if ',
    '|',
    '-',
    'answer ',
  ];
  for (const unit of units) {
    const line = unit.repeat(1400 / unit.length);
    for (const reply of [unit.repeat(size(20_000, 4e6) / unit.length), `${line}x\n`.repeat(size(5, 2000))]) {
      expect(scored(task, problems.at(-1), `Answer: ${reply}`).correct).toBe(false);
    }
  }
});

test('any text is scored, and any grid is read back through any separators', () => {
  const pieces = [
    ...'0123456789()+-*/=|.,:\n "',
    'r1c',
    'Answer:',
    '\\frac{',
    '}',
    'Ava',
    ' is a knight',
    ' or ',
    'Row ',
    'Suppose ',
  ];
  const anyText = fc.property(
    fc.array(fc.constantFrom(...pieces), { maxLength: 80, size: 'max' }),
    (parts) => {
      for (const [task, data] of [
        ['sudoku', sudoku],
        ['countdown', countdown],
        ['knights-knaves', strict],
      ])
        expect(scored(task, data, parts.join('')).criteria).toEqual({
          correct: 0,
          steps: expect.toSatisfy((steps) => steps >= 0 && steps < 1),
        });
    },
  );
  fc.assert(anyText, { seed: 7, numRuns: size(500, 50_000) });
  const cells = fc.array(fc.constantFrom(...'123456789.'), { minLength: 81, maxLength: 81 });
  const anyGrid = fc.property(
    cells,
    fc.constantFrom('', ' ', ', ', '\t', ' | ', ' & '),
    fc.constantFrom('\n', '\r\n', '\n\n', ' / ', ' \\\\\n'),
    (grid, between, ending) => {
      expect(
        scored('sudoku', sudoku, gridText(grid.join(''), between).replaceAll('\n', ending)).extracted,
      ).toBe(grid.join(''));
    },
  );
  fc.assert(anyGrid, { seed: 7, numRuns: size(200, 10_000) });
});

async function play(task: string, data: object, replies: string[]) {
  const environment = await openEnvironment(task, { options: { interactive: true } });
  await environment.reset({ data });
  const steps = [];
  for (const reply of replies) steps.push(await environment.step(reply));
  for (let last = steps.at(-1); last.next; ) last = await environment.step({ policy: 'expert' });
  const result = await environment.score();
  await environment.close();
  return { steps, result };
}

test('a grid refuses moves that break a rule, hints with the reason, and lets a wrong digit be mended', async () => {
  const { steps, result } = await play('sudoku', sudoku, [
    'Move: r1c1 = 1',
    'Move: r1c3 = 7',
    'Hint',
    'Move: place 1 in row 1, column 3',
    'Hint',
  ]);
  expect(steps.slice(0, 2).map(({ invalid }) => invalid)).toEqual([
    'r1c1 is given, and cannot change.',
    'That move breaks a rule: row 1 has 7 twice.',
  ]);
  const [, row, column, digit] = /Hint: Row .* so r(\d)c(\d) = (\d)\./.exec(steps[2].next.observation);
  expect(rows[row - 1][column - 1]).toBe(digit);
  expect(steps[3].reward).toBe(0);
  expect(steps[4].next.observation).toContain('Hint: play clear r1c3');
  expect(result).toMatchObject({
    correct: true,
    extracted: SOLVED,
    steps_taken: 53,
    optimal_steps: 51,
    hints_used: 2,
  });
});

test('countdown moves pass through fractions, and a dead end can be undone', async () => {
  const data = loaded('countdown', { numbers: [3, 3, 8, 8], target: 24 });
  const { steps, result } = await play('countdown', data, [
    'Move: 3 + 5',
    'Move: 8 + 8 = 16',
    'Hint',
    'Move: undo',
    'Move: 8 ÷ 3',
    'Move: 3 - (8/3)',
  ]);
  expect(steps[0].invalid).toMatch(/numbers that are left/);
  expect(steps[2].next.observation).toContain('Hint: play undo');
  expect(steps[5].next.observation).toContain('Numbers left: 8, 1/3.');
  expect(result).toMatchObject({ correct: true, steps_taken: 5, optimal_steps: 3 });
});

test('a wrong role ends a game of knights and knaves with nothing', async () => {
  const { steps, result } = await play('knights-knaves', strict, [
    'Move: Ava is a knight',
    'Move: Ben is a knight or a knave',
    'Move: Ben is a knight',
  ]);
  expect(steps.map(({ terminated }) => terminated)).toEqual([false, false, true]);
  expect(result).toMatchObject({ correct: false, criteria: { solved: 0, progress: 0 } });
});
