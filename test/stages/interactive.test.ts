import fc from 'fast-check';
import { generate, openEnvironment } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { Project } from '../support/project.ts';

const data = { question: 'What is 12 * 5 + 7 * 3?', answer: '81' };
const SOLUTION = ['Move: 60 + 7 * 3', 'Move: 60 + 21', 'Move: 81'];

async function play(replies: string[], options = {}) {
  const environment = await openEnvironment('arithmetic', { options });
  const { messages } = await environment.reset({ data });
  const steps = [];
  for (const reply of replies) steps.push(await environment.step(reply));
  return { prompt: messages[0]?.content, steps, score: await environment.score() };
}

test('the optimal moves earn 1, in any order and however they are written', async () => {
  for (const replies of [
    SOLUTION,
    ['7 × 3 = 21', '<think>Move: 1</think>Next:\n**Move:** `60 + 21`', 'Move: 1\nNo.\nmove: 60 + 21 = 81.'],
  ]) {
    const { steps, score } = await play(replies);
    expect(steps.map(({ invalid, terminated }) => [invalid, terminated])).toEqual([
      [null, false],
      [null, false],
      [null, true],
    ]);
    expect(score).toMatchObject({
      reward: 1,
      correct: true,
      extracted: '81',
      outcome: 'solved',
      steps_taken: 3,
      optimal_steps: 3,
      efficiency: 1,
    });
  }
});

test('an invalid move changes nothing, costs its penalty and is explained', async () => {
  const { steps, score } = await play(['Move: 50 + 21', 'I do not know', ...SOLUTION]);
  expect(steps[0]?.next?.observation).toContain(
    '50 + 21 does not have the same value as the expression.\n\nExpression: 12 * 5 + 7 * 3',
  );
  expect(steps[1]).toMatchObject({ invalid: expect.stringContaining('no move'), reward: -0.05 });
  expect(score).toMatchObject({
    invalid_actions: 2,
    steps_taken: 3,
    efficiency: 1,
    reward: expect.closeTo(0.7 + (0.3 * 3) / 5 - 0.1),
  });
});

test.each([
  [{ hints: 'solver-free' }, 0, 2, 0.1],
  [{ hints: 'assisted' }, 2, 0, 0.2],
  [{ hints: 'unlimited' }, 2, 0, 0],
  [{ hintBudget: 1, hintPenalty: 0.3 }, 1, 1, 0.35],
])('hints under %j', async (options, hints_used, invalid_actions, penalty) => {
  const { prompt, steps, score } = await play(['Hint', 'hint?', ...SOLUTION], options);
  expect(score).toMatchObject({ hints_used, invalid_actions, reward: expect.closeTo(0.88 - penalty) });
  expect([
    prompt?.includes('"Hint"'),
    steps[0]?.next?.observation.includes('Hint: Multiply: 12 * 5 = 60'),
  ]).toEqual([hints_used > 0, hints_used > 0]);
});

test('hints and calculations count towards the step limit', async () => {
  const { steps, score } = await play(['Hint', 'Calculate: 1 + 1', 'Hint'], {
    hints: 'unlimited',
    maxSteps: 3,
  });
  expect(steps.at(-1)).toMatchObject({ truncated: true, terminated: false, next: undefined });
  expect(score).toMatchObject({ reward: 0, outcome: 'timeout', error_type: 'incomplete', efficiency: 0 });
});

test.each([
  ['allowed', true, 1, null],
  ['penalized', true, 0.9, null],
  ['penalized', false, 1, null],
  ['forbidden', true, 0.425, 'tool_policy_violation'],
  ['forbidden', false, 1, null],
  ['required', true, 1, null],
  ['required', false, 0.5, 'tool_policy_violation'],
])('a calculator that is %s, used: %s', async (calculator, isUsed, reward, error_type) => {
  const { steps, score } = await play([...(isUsed ? ['Calculate: 12 × 5'] : []), ...SOLUTION], {
    calculator,
  });
  const works = isUsed && calculator !== 'forbidden';
  expect(steps[0]?.next?.observation.includes('12 × 5 = 60')).toBe(works);
  expect(score).toMatchObject({
    reward: expect.closeTo(reward),
    error_type,
    correct: !error_type,
    calculator_calls: Number(works),
  });
});

test.each(['9^9^9', '1 / 0', 'process.exit()', '7', `${'('.repeat(400)}1 + 1${')'.repeat(400)}`])(
  'the calculator turns down %.20s',
  async (formula) => {
    const { steps } = await play([`Calculate: ${formula}`], { maxSteps: 1 });
    expect(steps[0]?.invalid).toContain('cannot work out');
  },
);

test('any solved episode out-earns any unsolved one, and its steps add up to its reward', async () => {
  const reply = fc.constantFrom(
    ...SOLUTION,
    'Move: 12 * 5 + 7 * 3',
    'Move: 60 + 21 + 0 + 0 + 0',
    'Hint',
    'Calculate: 2 * 2',
    'Move: 0',
  );
  const options = fc.record({
    hints: fc.constantFrom('solver-free', 'assisted', 'unlimited'),
    calculator: fc.constantFrom('allowed', 'forbidden', 'required', 'penalized'),
  });
  const runs = fc.sample(fc.tuple(options, fc.array(reply, { minLength: 14, maxLength: 14 })), {
    numRuns: size(300, 5000),
    seed: 2,
  });
  const rewards: Record<string, number[]> = { solved: [], timeout: [] };
  for (const [given, replies] of runs) {
    const environment = await openEnvironment('arithmetic', { options: given });
    await environment.reset({ data });
    let sum = 0;
    for (const text of replies) {
      const { reward, next } = await environment.step(text);
      sum += reward;
      if (!next) break;
    }
    const { reward, outcome, hints_used } = await environment.score();
    expect(sum).toBeCloseTo(reward as number, 9);
    expect(reward).toBeLessThanOrEqual(hints_used ? 0.99 : 1);
    rewards[outcome as string]?.push(reward as number);
  }
  expect(rewards.timeout?.length).toBeGreaterThan(10);
  expect(Math.min(...(rewards.solved ?? []))).toBeGreaterThan(Math.max(...(rewards.timeout ?? [])));
});

const pipeline = (made: object, policy = 'expert') =>
  new Project({
    'pipeline.yaml': {
      seed: 4,
      models: { bot: { provider: 'scripted', policy } },
      stages: {
        made: { use: 'generate', ...made },
        played: { use: 'rollout', from: 'made', model: 'bot' },
        scored: { use: 'score', from: 'played' },
      },
    },
  });

test.each([
  ['linear-equations', { interactive: true }, 'expert'],
  ['hanabi-game', { players: 2 }, 'random'],
])("a user's own loop on %s plays and scores as a pipeline does", async (task, options, policy) => {
  const project = pipeline({ task, count: 2, options }, policy);
  await project.run({ workers: 1 });
  const environment = await openEnvironment(task, { options });
  for (const [index, row] of (
    await project.sql('select problem_id, reward, episode from results order by ordinal')
  ).entries()) {
    const episode = row.episode as { observation: string; reply: string; reward: number; seat: number }[];
    const { problem, ...first } = await environment.reset(index === 0 ? { seed: 4 } : {});
    let next: typeof first | undefined = first;
    for (const { observation, reply, reward, seat } of episode) {
      expect(next).toMatchObject({ observation, seat });
      const stepped = await environment.step(index === 0 ? reply : { policy });
      expect(stepped.reward).toBe(reward);
      next = stepped.next;
    }
    expect([problem.problem_id, next, (await environment.score()).reward]).toEqual([
      row.problem_id,
      undefined,
      row.reward,
    ]);
  }
  await expect(environment.step('Hint')).rejects.toThrow('Call "reset" first.');
  await environment.close();
});

test('the mode changes no problem, and each mode has its own columns', async () => {
  const project = pipeline({ task: 'fractions', count: 30 });
  const rows = [];
  for (const interactive of [false, true]) {
    await project.run({ workers: 1, set: { 'stages.made.options.interactive': interactive } });
    rows.push(await project.sql('select * from results order by ordinal'));
  }
  const [single = [], played = []] = rows;
  expect(played.map((row) => [row.problem_id, row.kind, row.trace, row.reward])).toEqual(
    single.map((row) => [row.problem_id, row.kind, row.trace, 1]),
  );
  expect(['steps_total', 'hints_used'].map((name) => rows.map(([row = {}]) => name in row))).toEqual([
    [true, false],
    [false, true],
  ]);
  expect(played.every((row) => row.steps_taken === (row.trace as unknown[]).length)).toBe(true);
});

test('mistakes in using the modes are named', async () => {
  await expect(generate('arithmetic', { count: 1, options: { hints: 'unlimited' } })).rejects.toThrow(
    'needs the option "interactive: true"',
  );
  await expect(openEnvironment('qa')).rejects.toThrow('takes one reply');
  const environment = await openEnvironment('arithmetic');
  await expect(
    environment.reset({ data: { question: 'How many legs has a cat?', answer: '4' } }),
  ).rejects.toThrow('has no moves');
  await environment.reset();
  await expect(environment.score()).rejects.toThrow('Only a finished episode');
  await expect(environment.step({ policy: 'exper' })).rejects.toThrow('expert');
});
