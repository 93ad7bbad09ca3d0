import fc from 'fast-check';
import { audit, generateBatches } from 'rollmill';
import { expect, test } from 'vitest';
import { EVERY, wholeSolver } from '../../dist/datasets/puzzles/countdown/solver.js';
import { size } from '../support/environment.ts';
import { Project } from '../support/project.ts';
import { calculated, canMake, digitsIn, isNear, PlainGrid, PlainIsland, range } from './puzzle-solvers.ts';
import { checkCountdownTrace, checkGridTrace, checkKnightsTrace } from './puzzle-steps.ts';
import { GRIDS, gridText, LEVELS, loaded, made, PUZZLES, scored, TASKS } from './puzzle-support.ts';

const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
const byValue = (numbers: number[]) => numbers.toSorted((a, b) => a - b);

function expectGrowing(efforts: number[]) {
  expect(efforts).toEqual(byValue([...new Set(efforts)]));
}

/** From the simplest up. Each counts for twice the effort of the one before. */
const RANKS = [
  'naked single',
  'sign',
  'cage',
  'hidden single',
  'locked candidates',
  'pair',
  'triple',
  'fish',
  'xy-wing',
  'trial',
];

test.each(GRIDS)('%s has one solution, true steps, and levels that take more and more effort', (task) => {
  const efforts = LEVELS.map((level) => {
    const problems = made(task, level, size(12, 200));
    for (const data of problems.slice(0, size(level < 5 ? 3 : 1, 100))) {
      const grid = new PlainGrid(task, data);
      expect(grid.solutions()).toEqual([data.solution]);
      expect(checkGridTrace(grid, TASKS[task].trace(data))).toBe(data.solution);
    }
    return mean(
      problems.map((data) =>
        TASKS[task].trace(data).reduce((sum, { rule }) => sum + 2 ** RANKS.indexOf(rule), 0),
      ),
    );
  });
  expectGrowing(efforts);
});

test('a sudoku needs the techniques of its level, and no harder one', () => {
  const needed = [
    ['naked single'],
    ['naked single'],
    ['hidden single'],
    ['locked candidates'],
    ['pair', 'triple', 'fish'],
    ['xy-wing'],
    ['trial'],
  ];
  for (const level of LEVELS) {
    for (const data of made('sudoku', level, size(3, 100))) {
      const grid = new PlainGrid('sudoku', data);
      expect([grid.yieldsTo(false), grid.yieldsTo(true)]).toEqual([level <= 2, level <= 3]);
      const ranks = TASKS.sudoku.trace(data).map(({ rule }) => RANKS.indexOf(rule));
      expect(needed[level - 1]).toContain(RANKS[Math.max(...ranks)]);
    }
  }
});

test.each([4, 6])('sudoku of side %i has one solution at every level', (side) => {
  for (const data of LEVELS.flatMap((level) => made('sudoku', level, 3, { size: side })))
    expect(new PlainGrid('sudoku', data).solutions()).toEqual([data.solution]);
});

test('any grid is solved, or refused, as the plain solver finds', () => {
  const cell = fc.nat(15);
  const name = (at: number) => `r${Math.floor(at / 4) + 1}c${(at % 4) + 1}`;
  const givens = fc.array(fc.tuple(cell, fc.integer({ min: 1, max: 4 })), { maxLength: 5 });
  const signs = fc.array(fc.uniqueArray(cell, { minLength: 2, maxLength: 2 }), {
    minLength: 1,
    maxLength: 7,
  });
  const property = fc.property(
    fc.constantFrom('sudoku', 'futoshiki'),
    givens,
    signs,
    (task, filled, pairs) => {
      const puzzle = range(16)
        .map((at) => new Map(filled).get(at) ?? '.')
        .join('');
      const row =
        task === 'sudoku'
          ? { puzzle }
          : { puzzle, signs: pairs.map((pair) => pair.map(name).join(' < ')).join(', ') };
      const grid = new PlainGrid(task, row);
      const [solutions, data] = [grid.solutions(600), loaded(task, row)];
      if (solutions.length === 0) return void expect(data.reason).toMatch(/^no solution/);
      expect(solutions).toContain(data.solution);
      expect(checkGridTrace(grid, TASKS[task].trace(data))).toBe(data.solution);
      const other = solutions.at(-1);
      const steps = range(16)
        .filter((at) => puzzle[at] === '.')
        .map((at) => `${name(at)} = ${other[at]}`);
      expect(scored(task, data, `${steps.join('\n')}\nAnswer:\n${gridText(other)}`).criteria).toEqual({
        correct: 1,
        steps: 1,
      });
    },
  );
  fc.assert(property, { seed: 7, numRuns: size(60, 3000) });
});

test('countdown solutions and steps hold, and each level takes a longer search', () => {
  let seed = 1;
  const below = (count: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  function attempt(numbers: number[]) {
    const pool = [...numbers];
    while (pool.length > 1) {
      const [a, b] = [pool.splice(below(pool.length), 1)[0], pool.pop()];
      pool.splice(below(pool.length + 1), 0, [a + b, Math.abs(a - b), a * b, a / b][below(4)]);
    }
    return pool[0];
  }
  const efforts = LEVELS.map((level) => {
    const problems = [
      ...made('countdown', level, size(40, 400)),
      ...made('countdown', level, 2, { useAll: false }),
    ];
    for (const data of problems) {
      expect(isNear(calculated(data.solution), data.target)).toBe(true);
      if (data.use_all) expect(byValue(digitsIn(data.solution))).toEqual(data.numbers);
      checkCountdownTrace(data, TASKS.countdown.trace(data));
    }
    const tries = level <= 3 ? 100 * 2 ** level : 0;
    let [hits, work] = [0, 0];
    for (const { numbers, target } of problems) {
      hits += range(tries).filter(() => attempt(numbers) === target).length;
      wholeSolver(numbers, { spend: () => work++ })(target, EVERY);
    }
    return { tries: (tries * problems.length) / hits, work: work / problems.length };
  });
  // The solver lists all that three numbers make, so the first levels are told apart by random tries.
  expectGrowing(efforts.slice(0, 3).map(({ tries }) => tries));
  expectGrowing(efforts.slice(1).map(({ work }) => work));
});

test('a countdown puzzle is refused only if no expression makes its target', () => {
  const numbers = fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 2, maxLength: 4 });
  const property = fc.property(
    numbers,
    fc.integer({ min: -5, max: 30 }),
    fc.boolean(),
    (numbers, target, useAll) => {
      fc.pre(useAll || !numbers.includes(target));
      const data = loaded('countdown', { numbers, target }, { useAll });
      expect(data.reason).toBe(canMake(numbers, target, useAll) ? undefined : 'no solution');
      if (data.reason) return;
      expect(isNear(calculated(data.solution), target)).toBe(true);
      expect(scored('countdown', data, TASKS.countdown.policies.expert(data)).criteria).toEqual({
        correct: 1,
        steps: 1,
      });
    },
  );
  fc.assert(property, {
    seed: 7,
    numRuns: size(300, 10_000),
    examples: [
      [[3, 3, 8, 8], 24, true],
      [[1, 5, 5, 5], 24, true],
    ],
  });
});

test('knights and knaves have one solution, true steps, and levels that take more and more effort', () => {
  const efforts = LEVELS.map((level) =>
    mean(
      made('knights-knaves', level, size(25, 300)).map((data) => {
        const [island, trace] = [new PlainIsland(data.puzzle), TASKS['knights-knaves'].trace(data)];
        expect(island.solutions()).toEqual([checkKnightsTrace(island, trace)]);
        expect(TASKS['knights-knaves'].answer(data)).toBe(island.text(island.solutions()[0]));
        return JSON.stringify(trace).match(/'s statement/g).length;
      }),
    ),
  );
  expectGrowing(efforts);
});

test('any island is solved, or refused, as the plain solver finds', () => {
  const { claim } = fc.letrec((tie) => ({
    claim: fc.oneof({ maxDepth: 2 }, tie('plain'), tie('compound')),
    plain: fc
      .tuple(fc.constantFrom('I am', 'Al is', 'Bo is', 'Cy is'), fc.constantFrom('knight', 'knave'))
      .map((words) => words.join(' a ')),
    compound: fc
      .tuple(
        fc.constantFrom(
          '# and %',
          '# or %',
          'if # then %',
          '# if and only if %',
          'it is not the case that #',
        ),
        tie('claim'),
        tie('claim'),
      )
      .map(([form, a, b]) => `(${form.replace('#', a).replace('%', b)})`),
  }));
  const property = fc.property(
    fc.array(fc.tuple(fc.constantFrom('Al', 'Bo', 'Cy'), claim), { minLength: 1, maxLength: 4 }),
    (sayings) => {
      const puzzle = sayings.map(([name, words]) => `${name} says "${words}".`).join('\n');
      const [island, data] = [new PlainIsland(puzzle), loaded('knights-knaves', { puzzle })];
      if (island.solutions().length === 0) return void expect(data.reason).toBe('no solution');
      expect(island.solutions()).toContainEqual(
        checkKnightsTrace(island, TASKS['knights-knaves'].trace(data)),
      );
      const accepted = island.worlds.filter(
        (roles) => scored('knights-knaves', data, island.text(roles)).correct,
      );
      expect(accepted).toEqual(island.solutions());
      expect(loaded('knights-knaves', data)).toEqual(data);
    },
  );
  fc.assert(property, { seed: 7, numRuns: size(200, 5000) });
});

/** Signatures that no renaming, reordering or rewording changes. */
function contentOf(task: string, data) {
  if (task === 'countdown') return `${byValue(data.numbers)} ${data.target}`;
  if (task !== 'knights-knaves')
    return [data.puzzle, data.signs?.split(', ').sort(), data.cages?.split('\n').sort()].join();
  const { names, sayings, worlds } = new PlainIsland(data.puzzle);
  if (names.length > 5)
    return names.reduce((text, name, person) => text.replaceAll(name, String(person)), data.puzzle);
  const orders = names.reduce(
    (some, _, person) =>
      some.flatMap((order) => range(person + 1).map((at) => order.toSpliced(at, 0, person))),
    [[]],
  );
  const truths = sayings.map(({ isTrue }) => worlds.map(isTrue));
  const tables = orders.map((order) => {
    const moved = worlds.map((roles) =>
      order.reduce((world, person, at) => world + (Number(roles[at]) << person), 0),
    );
    return order
      .map((person) => moved.reduce((table, world) => 2 * table + Number(truths[person][world]), 0))
      .join();
  });
  return tables.sort()[0];
}

const STAGES = PUZZLES.flatMap((task) => LEVELS.slice(0, size(1, 7)).map((level) => [task, level]));

test.each(STAGES)('%s makes problems that differ in content at level %i', async (task, difficulty) => {
  const count = size(100, 10_000);
  const contents = new Set();
  for await (const batch of generateBatches(task, { count, difficulty, workers: size(1, 2) })) {
    for (const { data, trace, profile } of batch) {
      contents.add(contentOf(task, data));
      expect(profile.operation_count).toBe(trace.length);
    }
  }
  expect(contents.size).toBe(count);
});

test('a small island has one form, and a level that runs out says so', async () => {
  const [messages, problems] = [[], []];
  const settings = {
    count: 1000,
    difficulty: 2,
    options: { people: 2 },
    workers: 1,
    onMessage: (text) => messages.push(text),
  };
  for await (const batch of generateBatches('knights-knaves', settings)) problems.push(...batch);
  expect(new Set(problems.map(({ data }) => contentOf('knights-knaves', data))).size).toBe(problems.length);
  expect(messages.join()).toMatch(/ran out after \d+ distinct/);
});

test.each(PUZZLES)('the audit of %s passes in one turn and in many', async (task) => {
  for (const interactive of [false, true]) {
    const findings = await audit(task, {
      count: size(task === 'knights-knaves' ? 6 : 1, 50),
      options: { interactive },
    });
    expect(findings.filter(({ verdict }) => verdict !== 'holds')).toEqual([]);
  }
});

test('files load as people save them, and a puzzle with no solution is refused with the reason', async () => {
  const puzzle = '003020600900305001001806400008102900700000008006708200002609500800203009005010300';
  const solution = '483921657967345821251876493548132976729564138136798245372689514814253769695417382';
  const dotted = puzzle.replaceAll('0', '.');
  const forms = [
    dotted,
    gridText(puzzle),
    gridText(dotted, ''),
    gridText(puzzle, ','),
    gridText(dotted, '').replaceAll('\n', '/'),
    puzzle.replaceAll('0', '-'),
  ];
  const boxed = gridText(dotted)
    .replace(/(. . .) (. . .) /g, '$1 | $2 | ')
    .replace(/(?:.*\n){3}/g, '$&------+-------+------\r\n');
  const lists = [
    [...puzzle].map(Number),
    gridText(puzzle).split('\n').map(digitsIn),
    gridText(dotted, '').split('\n'),
  ];
  for (const form of [...forms, boxed, ...lists, ...lists.map((list) => JSON.stringify(list))])
    expect(loaded('sudoku', { puzzle: form })).toEqual({ puzzle: dotted, solution });
  for (const numbers of [
    [3, 7, 1000],
    '3, 7, 1000',
    '[3,7,1000]',
    '3 7 1000',
    '3; 7; 1,000',
    ['3', '7', '1000'],
    '[3.0, 7.0, 1000.0]',
    '3, 7 and 1000',
  ])
    expect(loaded('countdown', { numbers, target: '1,010' })).toMatchObject({
      numbers: [3, 7, 1000],
      target: 1010,
    });

  const stage = (task: string, path: string) => ({ use: 'load', task, path });
  const project = new Project({
    'grids.csv': `Puzzle,solution\n${puzzle},wrong\n1${puzzle.slice(1)},\n3${puzzle.slice(1)},\n`,
    'sums.csv': 'numbers,target\n"3, 3, 8, 8",24\n"[8, 3, 8, 3]",24\n1 1,7\n',
    'pipeline.yaml': {
      stages: { grids: stage('sudoku', 'grids.csv'), sums: stage('countdown', 'sums.csv') },
    },
  });
  const { stdout, stderr } = await project.cli(['run', 'pipeline.yaml']);
  expect(await project.column('select answer from problems order by task')).toEqual([
    '8 / (3 - (8 / 3))',
    solution,
  ]);
  expect(stdout + stderr).toMatch(/no solution: its givens break a rule/);
});

test.each([
  ['sudoku', { puzzle: '3020600900305001'.padEnd(79, '0') }, /79 cells.*zeros were lost/],
  ['sudoku', { puzzle: '3.02E+78' }, /rounded.*Save the column as text/],
  ['sudoku', { puzzle: '9'.repeat(16) }, /from 1 to 4/],
  ['sudoku', { puzzle: '1'.repeat(2e6) }, /over the limit/],
  ['futoshiki', { puzzle: '.'.repeat(16), signs: 'r1c1 < r1c5' }, /Cannot read the sign "r1c1 < r1c5"/],
  ['kenken', { cages: '6+ r1c1 r1c2 r1c3; 6+ r2c1 r2c2 r2c3; 3+ r3c1 r3c2' }, /r3c3 is named 0 times/],
  ['kenken', { cages: '1- r1c1 r2c1 r3c1' }, /two cells/],
  ['countdown', { numbers: '2, 2.5', target: 5 }, /"2.5" in "numbers"/],
  ['countdown', { numbers: range(11), target: 5 }, /2 to 10 numbers/],
  ['countdown', { numbers: '2, 3', target: '9'.repeat(400) }, /up to 15 digits/],
  ['knights-knaves', { puzzle: 'Al: Bo is a knave and Al is a knave or Bo is a knight' }, /two ways/],
  ['knights-knaves', { puzzle: 'Al says "We are both knaves".' }, /Cannot read the statement/],
  ['knights-knaves', { puzzle: `Al: ${'('.repeat(5000)}` }, /nest at most/],
])('%s names what is wrong with a row (%#)', (task, row, message) => {
  expect(() => loaded(task, row)).toThrow(message);
});

test('the hardest loaded puzzles are solved with true steps, or given up', () => {
  // Arto Inkala's puzzle of 2012, and two from Peter Norvig's essay that defeat plain backtracking.
  const inkala = '8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..';
  const data = loaded('sudoku', { puzzle: inkala });
  expect(checkGridTrace(new PlainGrid('sudoku', data), TASKS.sudoku.trace(data))).toBe(data.solution);
  expect(
    loaded('sudoku', {
      puzzle: '.....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........',
    }).reason,
  ).toBe('no solution');
  const many = loaded('sudoku', {
    puzzle: '.....6....59.....82....8....45........3........6..3.54...325..6..................',
  });
  expect(scored('sudoku', many, TASKS.sudoku.policies.expert(many)).criteria).toEqual({
    correct: 1,
    steps: 1,
  });
  const cells = range(81).map((cell) => `r${Math.floor(cell / 9) + 1}c${(cell % 9) + 1}`);
  expect(loaded('kenken', { cages: `404+ ${cells.join(' ')}` }).reason).toMatch(/too long a search/);
  expect(loaded('countdown', { numbers: [2, 3, 5, 7, 11, 13, 17, 19, 23, 29], target: 1e14 }).reason).toMatch(
    /too long a search/,
  );
});
