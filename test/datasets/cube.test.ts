import fc from 'fast-check';
import { audit, score } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { readLines, referenceFile, size } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { mockServer } from '../support/server.ts';

const LEVELS = [1, 2, 3, 4, 5, 6, 7];
const MOVES = [...'UDLRFB'].flatMap((face) => [face, `${face}2`, `${face}'`]);
const flip = (move: string) => (move.endsWith('2') ? move : move.endsWith("'") ? move[0] : `${move}'`);
const undo = (moves: string[]) => moves.map(flip).reverse();

/**
 * A second cube, written as the cycles that each clockwise turn makes. Stickers count from 0 in the order of the
 * prompt: U 0-8, D 9-17, L 18-26, R 27-35, F 36-44, B 45-53.
 */
// biome-ignore format: a table
const SIDES: Record<string, number[][]> = {
  U: [[36, 18, 45, 27], [37, 19, 46, 28], [38, 20, 47, 29]],
  D: [[42, 33, 51, 24], [43, 34, 52, 25], [44, 35, 53, 26]],
  L: [[0, 36, 9, 53], [3, 39, 12, 50], [6, 42, 15, 47]],
  R: [[38, 2, 51, 11], [41, 5, 48, 14], [44, 8, 45, 17]],
  F: [[6, 27, 11, 26], [7, 30, 10, 23], [8, 33, 9, 20]],
  B: [[2, 18, 15, 35], [1, 21, 16, 32], [0, 24, 17, 29]],
};
const SOLVED = [...'WYORGB'].map((colour) => colour.repeat(9)).join('');

function play(moves: string[], from = SOLVED) {
  let cube = [...from];
  for (const move of moves) {
    const first = 9 * 'UDLRFB'.indexOf(move[0]);
    const own = [
      [0, 2, 8, 6],
      [1, 5, 7, 3],
    ].map((cycle) => cycle.map((cell) => first + cell));
    for (let quarter = 0; quarter <= MOVES.indexOf(move) % 3; quarter++) {
      const next = [...cube];
      for (const cycle of [...own, ...SIDES[move[0]]])
        for (const at of [0, 1, 2, 3]) next[cycle[(at + 1) % 4]] = cube[cycle[at]];
      cube = next;
    }
  }
  return cube.join('');
}

const stickersIn = (text: string) =>
  (text.match(/^(?:[UDLRFB]:| {2})(?: [WYORGB]){3}$/gm) ?? [])
    .map((row) => row.slice(2))
    .join('')
    .replaceAll(' ', '');
const answered = (cases: [scramble: string, reply: string][]) =>
  score(
    'cube',
    cases.map(([scramble, reply]) => ({ scramble, reply })),
  );

async function loaded(scrambles: string[], options = {}) {
  const project = new Project({
    'cubes.jsonl': jsonl(scrambles.map((scramble) => ({ scramble }))),
    'pipeline.yaml': {
      maxFailureRate: 1,
      stages: { cubes: { use: 'load', task: 'cube', path: 'cubes.jsonl', options } },
    },
  });
  await project.run();
  return project.column('select messages[1].content from problems order by ordinal') as Promise<string[]>;
}

test('sequences come back to solved after their known number of rounds, and no sooner', async () => {
  const orders = { 'R U': 105, "R U'": 63, "R U2 D' B D'": 1260, "R U R' U'": 6 };
  const shown = (await loaded(Object.keys(orders))).map(stickersIn);
  expect(shown).toEqual(Object.keys(orders).map((sequence) => play(sequence.split(' '))));
  const orderOf = (sequence: string) => {
    let [cube, rounds] = [play(sequence.split(' ')), 1];
    for (; cube !== SOLVED; rounds++) cube = play(sequence.split(' '), cube);
    return rounds;
  };
  expect(Object.keys(orders).map(orderOf)).toEqual(Object.values(orders));

  // The task's own cube: a scramble of n rounds is solved by the rounds that are left.
  const cases = Object.entries(orders).flatMap(([sequence, order]) =>
    [order, order - 1, order / 3].map((rounds): [string, string] => [
      sequence,
      `Answer: ${`${sequence} `.repeat(rounds - 1)}`,
    ]),
  );
  expect((await answered(cases)).map((row) => row.correct)).toEqual(
    Object.keys(orders).flatMap(() => [true, false, false]),
  );
});

test('after U, the top row of the front is red', async () => {
  expect((await loaded(['U']))[0]).toContain('F: R R R\n   G G G');
});

test('generated cubes are distinct, grow harder, hide their scramble, and have true traces', async () => {
  const count = size(150, 10_000);
  const made = (difficulty: number) => ({
    use: 'generate',
    task: 'cube',
    difficulty,
    count: difficulty === 1 ? Math.min(count, 3000) : count,
  });
  const project = new Project({
    'pipeline.yaml': { stages: Object.fromEntries(LEVELS.map((level) => [`l${level}`, made(level)])) },
  });
  await project.run();
  const levels = await project.sql(
    'select count(distinct messages)::int as cubes, min(len(trace))::int as fewest, max(len(trace))::int as most from problems group by difficulty order by difficulty',
  );
  expect(levels.map(({ fewest, most }) => `${fewest}-${most}`)).toEqual([
    '1-3',
    '4-5',
    '6-7',
    '8-10',
    '11-13',
    '14-17',
    '18-22',
  ]);
  expect(levels.map(({ cubes }) => cubes)).toEqual(LEVELS.map((level) => made(level).count));

  const rows = await project.sql(
    `select data ->> 'scramble' as scramble, messages[1].content as prompt, trace from problems where ordinal < 40`,
  );
  const wordings = new Set<string>();
  for (const { scramble, prompt, trace } of rows as {
    scramble: string;
    prompt: string;
    trace: Record<string, string>[];
  }[]) {
    let cube = play(scramble.split(' '));
    expect(stickersIn(prompt)).toBe(cube);
    wordings.add(prompt.replace(/( [WYORGB]){3}$/gm, ''));
    for (const { before, after, value } of trace) {
      expect(cube).not.toBe(SOLVED);
      expect([before, after]).toEqual([cube, play([value], cube)]);
      cube = after;
    }
    expect(cube).toBe(SOLVED);
  }
  expect(wordings.size).toBe(1);
});

test('options add the scramble and notes, whose sequences do what they say', async () => {
  const [prompt] = await loaded(['R U'], {
    showScramble: true,
    strategies: ['layer-by-layer', 'corners-first'],
  });
  expect(prompt).toContain('scrambled with: R U');
  const sequences = (prompt.match(/(?:\b[UDLRFB][2']? ){6,}/g) as string[]).map((text) =>
    play(text.trim().split(' ')),
  );
  const moved = sequences.map((cube) =>
    [...cube].flatMap((colour, at) => (colour === SOLVED[at] ? [] : [at])),
  );
  const row = (at: number) => (at < 9 ? 0 : at < 18 ? 2 : Math.floor((at % 9) / 3));
  expect(moved.map((places) => Math.max(...places.map(row)))).toEqual([1, 0, 0, 0]);
  expect(moved[3].map((at) => at % 9)).toEqual([1, 1, 1]);
});

test('a file may hold typed scrambles, but no solved or unreadable ones', async () => {
  const prompts = await loaded(['R, U’, F2', "R U U' R'", 'r u', 'Rw U', "D2'L"]);
  expect(prompts.map(stickersIn)).toEqual([play(['R', "U'", 'F2']), play(['D2', 'L'])]);
});

test('any solution earns by its length, and any other reply by whole pieces', async () => {
  const rows = await answered([
    ['R U', "Answer: U' R'"],
    ['R U', '**Answer:** `U’, R’`.'],
    ['R U', 'U U2 R2 R'],
    ['R U', "Answer: U'"],
    ['R U', 'Answer: F'],
    ['R U', "I would turn U' and then R'."],
    ['R U', "Answer: U' r'"],
    ['R U', "\\boxed{R U} or \\boxed{U' R'}"],
  ]);
  // R U leaves 7 pieces home and no cross. R alone leaves 12, a cross and two layers.
  const [start, near] = [0.5 * (7 / 20), 0.5 * (12 / 20) + 0.2 + 0.2];
  expect(rows.map((row) => [row.reward, row.error_type])).toEqual([
    [1, null],
    [1, null],
    [0.85, null],
    [expect.closeTo((0.2 * (near - start)) / (1 - start)), 'incomplete'],
    [0, 'wrong_answer'],
    [0, 'no_answer'],
    [0, 'invalid_move'],
    [0, 'several_answers'],
  ]);
});

const scrambles = (minLength: number, maxLength: number) =>
  fc.array(fc.tuple(fc.nat(1), fc.nat(5)), { minLength, maxLength, size: 'max' }).map((draws) => {
    let axis = 0;
    return draws.map(([step, move]) => {
      axis = (axis + 1 + step) % 3;
      return MOVES[6 * axis + move];
    });
  });

test('planted mistakes are named', async () => {
  const other = (move: string) => MOVES[(MOVES.indexOf(move) + 6) % 18];
  const plant: Record<string, (moves: string[], at: number) => string[]> = {
    wrong_direction: (moves, at) => (at % 2 ? moves.map(flip) : moves.with(at, flip(moves[at]))),
    repeated_scramble: undo,
    reversed_order: (moves) => moves.toReversed(),
    incomplete: (moves, at) => moves.slice(0, at + 1),
    extra_move: (moves, at) => moves.toSpliced(at, 0, other(moves[at])),
    missing_move: (moves, at) => moves.toSpliced(at, 1),
    wrong_amount: (moves, at) => moves.with(at, moves[at][0] + (moves[at].endsWith('2') ? '' : '2')),
    wrong_face: (moves, at) => moves.with(at, other(moves[at])),
    swapped_moves: (moves, at) => moves.toSpliced(at, 2, moves[at + 1], moves[at]),
  };
  const samples = fc.sample(fc.tuple(scrambles(3, 22), fc.nat()), {
    seed: 7,
    numRuns: size(150, 3000),
    unbiased: true,
  });
  const cases = Object.entries(plant).flatMap(([kind, slip]) =>
    samples
      .map(([scramble, at]) => ({ kind, scramble, moves: slip(undo(scramble), at % (scramble.length - 1)) }))
      .filter(({ scramble, moves }) => play([...scramble, ...moves]) !== SOLVED),
  );
  const rows = await answered(
    cases.map(({ scramble, moves }) => [scramble.join(' '), `Answer: ${moves.join(' ')}`]),
  );
  for (const kind of Object.keys(plant)) {
    const named = rows.filter((_, at) => cases[at].kind === kind).map((row) => row.error_type === kind);
    expect(named.filter(Boolean).length / named.length, kind).toBeGreaterThanOrEqual(0.95);
  }
});

test('any moves solve the cube just when they solve the second cube', async () => {
  const few = fc.array(fc.constantFrom('R', "R'", 'R2', 'L', "L'", 'U2'), { minLength: 1, maxLength: 3 });
  const cases = fc
    .sample(fc.tuple(few, few, scrambles(0, 12)), { seed: 7, numRuns: size(500, 20_000) })
    .map(([mix, tried, around]) => [
      [...around, ...mix],
      [...tried, ...undo(around)],
    ])
    .filter(([scramble]) => play(scramble) !== SOLVED);
  const rows = await answered(
    cases.map(([scramble, moves]) => [scramble.join(' '), `Answer: ${moves.join(' ')}`]),
  );
  expect(rows.map((row) => row.correct)).toEqual(cases.map((both) => play(both.flat()) === SOLVED));
  expect(rows.some((row) => row.correct)).toBe(true);
});

test.each([false, true])(
  'the expert beats stalling and every other cheat (interactive: %s)',
  async (interactive) => {
    const findings = await audit('cube', { options: { interactive }, count: 5 });
    expect(findings.filter(({ verdict }) => verdict !== 'holds')).toEqual([]);
  },
);

describe('a move a turn', () => {
  /** Plays one episode against a server whose reply to each turn is `reply(prompt, turn)`. */
  async function episode(scramble: string, reply: (prompt: string, turn: number) => string, options = {}) {
    let turn = 0;
    const server = await mockServer(({ prompt }) => reply(prompt, turn++));
    const project = new Project({
      'cubes.jsonl': jsonl([{ scramble }]),
      'pipeline.yaml': {
        models: { player: { provider: 'openai', model: 'mock', baseUrl: server.url } },
        stages: {
          cubes: {
            use: 'load',
            task: 'cube',
            path: 'cubes.jsonl',
            options: { interactive: true, ...options },
          },
          played: { use: 'rollout', from: 'cubes', model: 'player' },
          scored: { use: 'score', from: 'played' },
        },
      },
    });
    await project.run();
    const [result] = await project.sql('select * from results');
    return { result, steps: await project.sql('select * from steps order by step') };
  }

  test('hints lead home from wherever a player has wandered, and by no long way back', async () => {
    const [wander] = fc.sample(scrambles(45, 45), { seed: 7, numRuns: 1 });
    const { result } = await episode(
      'R U F',
      (prompt, turn) => wander[turn] ?? /Hint: play (\S+)/.exec(prompt)?.[1] ?? 'Hint',
      { hints: 'unlimited', maxSteps: 200 },
    );
    expect(result).toMatchObject({ outcome: 'solved', invalid_actions: 0 });
    expect(result.hints_used).toBeLessThanOrEqual(30);
  });

  test('the recorded replies and turns', async (context) => {
    const [{ messages }] = readLines(referenceFile(context, 'environments/atropos-process-cube.jsonl'));
    const [[, start], , , [, , , afterR]] = messages;
    const replies = [
      ...messages.map((turns: { content: string }[]) => turns[2].content.split('</think>')[1]),
      'U',
      'R',
      "R'",
      "D'",
      'U',
    ];
    // The recording's U turn is wrong, and it takes a sequence's first move. Its first state and its R are right.
    const { steps } = await episode("U' D", (_, turn) => replies[turn]);
    expect(steps.slice(0, 4).map(({ invalid }) => invalid !== null)).toEqual([true, false, true, true]);
    expect(stickersIn(steps[0].observation as string)).toBe(stickersIn(start.content));
    expect(stickersIn(steps[6].observation as string)).toBe(stickersIn(afterR.content));
    expect(steps[0].observation).toContain('4 of 20 pieces');
    expect(steps.at(-1)?.terminated).toBe(true);
  });
});
