import fc from 'fast-check';
import Fraction from 'fraction.js';
import { score } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { simulate } from './solitaire-simulation.ts';

const LEVELS = [1, 2, 3, 4, 5, 6, 7];

const generated = (count: number, stages = {}) =>
  new Project({
    'pipeline.yaml': {
      models: { expert: { provider: 'scripted', policy: 'expert' } },
      stages: {
        ...Object.fromEntries(
          LEVELS.map((difficulty) => [
            `l${difficulty}`,
            { use: 'generate', task: 'solitaire', count, difficulty },
          ]),
        ),
        ...stages,
      },
    },
  });

const scored = (cases: [answer: string, reply: string][], options = {}) =>
  score(
    'solitaire',
    cases.map(([answer, reply]) => ({ question: 'A game.', answer, reply })),
    { options },
  );
const formula = (text: string) => `<formula>${text}</formula>`;

describe('generated games', () => {
  test('have the chances that playing them gives, and an expert whose every step is true', async () => {
    const project = generated(size(12, 150), {
      replies: { use: 'rollout', from: LEVELS.map((level) => `l${level}`), model: 'expert' },
      scored: { use: 'score', from: 'replies' },
    });
    await project.run();
    const rows = await project.sql(
      `select data ->> 'question' as question, answer, correct, band, first_error, steps_correct = len(trace) as all_true from results`,
    );
    const plays = size(12_000, 100_000);
    for (const { question, answer, ...verdict } of rows) {
      const chance = new Fraction(answer as string).valueOf();
      const spread = Math.sqrt((chance * (1 - chance)) / plays);
      expect(Math.abs(simulate(question as string, plays) - chance), question as string).toBeLessThanOrEqual(
        4.5 * spread,
      );
      expect(verdict).toEqual({ correct: true, band: 'excellent', first_error: null, all_true: true });
    }
    await project.cli(['report', '--out', 'report.html']);
    expect(project.read('report.html')).toContain('Solitaire: match bands');
  });

  test('are distinct, and take more steps at each level', async () => {
    const count = size(200, 10_000);
    const project = generated(count);
    await project.run();
    const levels = await project.sql(
      'select count(distinct messages)::int as games, avg(len(trace)) as steps from problems group by difficulty order by difficulty',
    );
    expect(levels.map(({ games }) => games)).toEqual(LEVELS.map(() => count));
    const steps = levels.map((level) => level.steps as number);
    expect(steps).toEqual(steps.toSorted((a, b) => a - b));
  });

  test('include the counting game on a standard deck, with its known chances', async () => {
    const made = { use: 'generate', task: 'solitaire', count: 1000, difficulty: 7, kinds: { cards: 1 } };
    const project = new Project({ 'pipeline.yaml': { stages: { made } } });
    await project.run();
    const chances = await project.column(
      `select answer from problems where (data ->> 'question') like '%4 suits%1 to 13 in%all the cards%' order by length(data ->> 'question')`,
    );
    expect(chances.slice(0, 2)).toEqual(['0', '1495/352359']);
    expect(chances.slice(2).map((chance) => new Fraction(chance as string).valueOf().toFixed(8))).toEqual([
      '0.00816502',
      '0.01055450',
    ]);
  });
});

const REWARDS: [answer: string, formula: string, reward: number, errorType: string | null, band: string][] = [
  ['1/4', '1/4', 1.2, null, 'excellent'],
  ['1/6', 'C(1,1) / C(6,1)', 1.2, null, 'excellent'],
  ['1/4', '(1/2)^2', 1.2, null, 'excellent'],
  ['1/3', 'factorial(2) / P(3, 3)', 1.2, null, 'excellent'],
  ['7/13', String.raw`$\frac{\binom{28}{1}}{52}$`, 1.2, null, 'excellent'],
  ['1/8', '1 / 2^3', 1.2, null, 'excellent'],
  ['1/512', '2**-3**2', 1.2, null, 'excellent'],
  ['1495/352359', 'P(26,4)^2 / P(52,8)', 1.2, null, 'excellent'],
  ['25%', '1 - 3/4', 1.2, null, 'excellent'],
  ['1/4', '0.275', 1.1, 'wrong_answer', 'good'],
  ['1/4', '0.2', 1, 'rounding_error', 'fair'],
  ['1/3', '0.33', 1.19, 'rounding_error', 'excellent'],
  ['1/4', '3/4', -0.8, 'complement', 'poor'],
  ['1/5', '1/4', 0.95, 'odds', 'fair'],
  ['1/10', '1', -0.8, 'wrong_answer', 'poor'],
  ['1495/352359', '0', 0.2, 'wrong_answer', 'poor'],
  ['0', 'C(3, 4)', 1.2, null, 'excellent'],
  ['0', '1/1000', -0.8, 'wrong_answer', 'poor'],
  ['9/10', '1.01', -1, 'not_a_probability', 'poor'],
  ['1/4', '-1/4', -1, 'not_a_probability', 'poor'],
  ['1/4', '1/0', -1, 'undefined_value', 'poor'],
  ['1/4', 'factorial(1/2)', -1, 'undefined_value', 'poor'],
  ['1/4', 'process.exit(1)', -1, 'invalid_formula', 'poor'],
  ['1/4', '1/4, 1/2', -1, 'invalid_formula', 'poor'],
  ['1/4', 'C(4)', -1, 'invalid_formula', 'poor'],
  ['1/4', '1/9^9^9^9', -1, 'too_large', 'poor'],
  ['1/4', '1/factorial(factorial(20))', -1, 'too_large', 'poor'],
  ['1/4', '1/C(10^15, 10^14)', -1, 'too_large', 'poor'],
  ['1/4', `${'('.repeat(100)}1/4${')'.repeat(100)}`, -1, 'too_large', 'poor'],
];

test('pays 1 less the relative error, and 0.2 for a probability', async () => {
  const project = new Project({
    'rows.jsonl': jsonl(
      REWARDS.map(([answer, written], index) => ({
        question: `Game ${index}.`,
        answer,
        said: formula(written),
      })),
    ),
    'pipeline.yaml': {
      models: { logged: { provider: 'column', column: 'said' } },
      stages: {
        games: { use: 'load', task: 'solitaire', path: 'rows.jsonl' },
        replies: { use: 'rollout', from: 'games', model: 'logged' },
        scored: { use: 'score', from: 'replies' },
      },
    },
  });
  await project.run();
  const rows = await project.sql('select reward, error_type, band from results order by ordinal');
  expect(rows.map(Object.values)).toEqual(
    REWARDS.map(([, , reward, ...rest]) => [expect.closeTo(reward, 9), ...rest]),
  );
});

test('a reply without one formula is scored, and earns the least', async () => {
  const rows = await scored(
    ['It is 1/4.', '<formula>1/4', formula('1/2') + formula('1/4')].map((reply) => ['1/4', reply]),
  );
  expect(rows.map((row) => [row.reward, row.error_type])).toEqual([
    [-1, 'no_answer'],
    [-1, 'no_answer'],
    [-1, 'several_answers'],
  ]);
});

test('the exact answer beats one that is ever so near, also among huge numbers', async () => {
  const huge = '1/3 + 1/factorial(300)';
  const rows = await scored([
    ['1/3', formula('1/3')],
    ['1/3', formula(huge)],
    [huge, formula('1/2')],
  ]);
  expect(rows[1].reward).toBeLessThan(rows[0].reward as number);
  expect(rows[2].reward).toBeCloseTo(0.7);
});

test('the length penalty grows from half of the limit to 1 at the limit, and counts reasoning', async () => {
  // The tags and the formula are 10 tokens.
  const padded = (tokens: number) => `<think>${'so '.repeat(tokens - 10)}</think>${formula('1/4')}`;
  const rows = await scored(
    [50, 75, 100, 400].map((tokens) => ['1/4', padded(tokens)]),
    { maxTokens: 100 },
  );
  expect(rows.map((row) => row.reward)).toEqual([1.2, 0.7, 0.2, 0.2].map((reward) => expect.closeTo(reward)));
});

test('a false step is named', async () => {
  const [row] = await scored([['1/4', `Ways: C(4, 1) = 4\nPairs: C(4, 2) = 12\n${formula('1/4')}`]]);
  expect(row).toMatchObject({ correct: true, first_error_step: 2, first_error: 'Pairs: C(4, 2) = 12' });
});

test('any formula has the value that JavaScript gives it', async () => {
  const choose = (n: number, r: number): number =>
    r === 0 ? 1 : (choose(n, r - 1) * Math.max(0, n - r + 1)) / r;
  const arrange = (n: number, r: number): number => (r === 0 ? 1 : n * arrange(n - 1, r - 1));
  const digit = fc.integer({ min: 1, max: 6 });
  const { sum } = fc.letrec<{ sum: string; term: string }>((tie) => ({
    term: fc.oneof(
      { maxDepth: 2 },
      digit.map(String),
      fc
        .tuple(fc.constantFrom('C', 'P'), digit, digit)
        .map(([name, r, more]) => `${name}(${r + more}, ${r})`),
      fc.tuple(digit, digit).map(([base, power]) => `${base}^${power % 3}`),
      digit.map((n) => `factorial(${n})`),
      tie('sum').map((inner) => `(${inner})`),
    ),
    sum: fc
      .tuple(tie('term'), fc.array(fc.tuple(fc.constantFrom(...'+-*/'), tie('term')), { maxLength: 3 }))
      .map((parts) => parts.flat(2).join(' ')),
  }));
  const cases = fc
    .sample(
      sum.map((inner) => `1 / (1 + (${inner})^2)`),
      { seed: 7, numRuns: size(300, 20_000) },
    )
    .map((text) => ({
      text,
      value: new Function('C', 'P', 'factorial', `return ${text.replaceAll('^', '**')}`)(
        choose,
        arrange,
        (n: number) => arrange(n, n),
      ),
    }));
  const rows = await scored(cases.map(({ text }) => ['1/2', formula(text)]));
  const defined = rows.flatMap((row, index) =>
    row.error_type === 'undefined_value' ? [] : [{ row, ...cases[index] }],
  );
  expect(defined.length).toBeGreaterThan(0.9 * cases.length);
  for (const { row, text, value } of defined) expect(row.probability, text).toBeCloseTo(value, 6);
});
