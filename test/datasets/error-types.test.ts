import { generate, score } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import {
  APPLY,
  type Apply,
  evaluate,
  exactly,
  gcd,
  line,
  mathsOf,
  type Ratio,
  reduced,
  rootOf,
  written,
} from '../support/ratios.ts';

/** The answer that a mistake gives for a question's maths, where it can be made. */
type Plant = (maths: string, answer: string) => string | false;

const decimal = (answer: string) =>
  evaluate(answer)
    .value.map(Number)
    .reduce((top, bottom) => top / bottom);
const negate: Plant = (_, answer) => exactly(`-(${answer})`);
const round: Plant = (_, answer) =>
  answer.includes('/') && Math.abs(decimal(answer)) < 1e9 && decimal(answer).toFixed(2);
const unreduce: Plant = (_, answer) =>
  answer.includes('/') &&
  evaluate(answer)
    .value.map((part) => part * 3n)
    .join('/');
const using =
  (apply: Apply): Plant =>
  (maths) =>
    exactly(maths, { apply });
const lcm = (a: bigint, b: bigint) => (a * b) / gcd(a, b);

/** With both sides gathered and free of fractions, the equation is ax + b = cx + d. */
const gathered =
  (solve: (a: bigint, b: bigint, c: bigint, d: bigint) => Ratio | false): Plant =>
  (maths) => {
    if (maths.includes('/')) return false;
    const parts = maths
      .split('=')
      .flatMap(line)
      .map(([top]) => top) as [bigint, bigint, bigint, bigint];
    const root = solve(...parts);
    return root && written(root);
  };

const PLANTS: [task: string, errorType: string, mistake: string, Plant][] = [
  ['arithmetic', 'sign_error', 'the answer is negated', negate],
  ['arithmetic', 'sign_error', 'a minus sign is lost', (maths) => exactly(maths.replace('(-', '('))],
  ['arithmetic', 'sign_error', 'a difference is added', (maths) => exactly(maths.replace(' - ', ' + '))],
  ['arithmetic', 'order_of_operations', 'left to right', (maths) => exactly(maths, { ranks: ['+-*/'] })],
  ['arithmetic', 'order_of_operations', 'sums first', (maths) => exactly(maths, { ranks: ['*/', '+-'] })],
  // Where the brackets follow a minus or a division, losing them is a slip of that sign.
  [
    'arithmetic',
    'order_of_operations',
    'brackets are ignored',
    (maths) => !/[-/] \((?!-[\d.]+\))/.test(maths) && exactly(maths.replace(/[()]/g, '')),
  ],
  [
    'arithmetic',
    'division_error',
    'dividing the wrong way round',
    using({ '/': (a, b) => APPLY['/'](b, a) }),
  ],
  ['arithmetic', 'division_error', 'multiplying for dividing', using({ '/': APPLY['*'] })],
  ['arithmetic', 'rounding_error', 'the answer is rounded', round],
  [
    'arithmetic',
    'rounding_error',
    'the answer is made whole',
    (_, answer) => Math.abs(decimal(answer)) < 1e12 && decimal(answer).toFixed(0),
  ],
  [
    'arithmetic',
    'rounding_error',
    'quotients are cut to two places',
    using({ '/': ([a, b], [c, d]) => (b * c ? [(100n * a * d) / (b * c), 100n] : [0n, 0n]) }),
  ],
  ['arithmetic', 'unreduced_fraction', 'not reduced', unreduce],
  [
    'arithmetic',
    'incomplete',
    'stopping at a bracket',
    (maths) => exactly(/\((\d[^()]*)\)/.exec(maths)?.[1] ?? maths),
  ],
  ['arithmetic', 'wrong_answer', 'a slip of the pen', (_, answer) => exactly(`${answer} + 37`)],
  ['fractions', 'sign_error', 'the answer is negated', negate],
  ['fractions', 'order_of_operations', 'left to right', (maths) => exactly(maths, { ranks: ['+-*/'] })],
  ['fractions', 'wrong_denominator', 'adding across', using({ '+': ([a, b], [c, d]) => [a + c, b + d] })],
  [
    'fractions',
    'wrong_denominator',
    'only the top is reduced',
    (maths, answer) => !maths.includes(' ') && exactly(`${answer.split('/')[0]}/${maths.split('/')[1]}`),
  ],
  [
    'fractions',
    'numerator_error',
    'numerators are not scaled',
    using({ '+': ([a, b], [c, d]) => [a + c, lcm(b, d)] }),
  ],
  ['fractions', 'division_error', 'the divisor is not turned over', using({ '/': APPLY['*'] })],
  ['fractions', 'division_error', 'the dividend is turned over', using({ '/': (a, b) => APPLY['/'](b, a) })],
  ['fractions', 'rounding_error', 'the answer is rounded', round],
  ['fractions', 'unreduced_fraction', 'not reduced', unreduce],
  ['linear-equations', 'sign_error', 'the answer is negated', negate],
  [
    'linear-equations',
    'sign_error',
    'a number crosses with its sign',
    gathered((a, b, c, d) => [d + b, a - c]),
  ],
  [
    'linear-equations',
    'sign_error',
    'the unknown crosses with its sign',
    gathered((a, b, c, d) => [d - b, a + c]),
  ],
  [
    'linear-equations',
    'distribution_error',
    'only the first term is multiplied',
    (maths) => rootOf(maths.replace(/(\d+)\((\d*x) ([-+] \d+)\)/, '$1($2) $3')),
  ],
  [
    'linear-equations',
    'like_terms_error',
    'a number joins the unknown',
    gathered((a, b, c, d) => [d, a + b - c]),
  ],
  [
    'linear-equations',
    'isolation_error',
    'a number leaves one side only',
    gathered((a, _, c, d) => [d, a - c]),
  ],
  ['linear-equations', 'coefficient_error', 'no division', gathered((_, b, __, d) => [d - b, 1n])],
  [
    'linear-equations',
    'coefficient_error',
    'multiplying for dividing',
    gathered((a, b, c, d) => [(d - b) * (a - c), 1n]),
  ],
  ['linear-equations', 'rounding_error', 'the answer is rounded', round],
];

test.each(['arithmetic', 'fractions', 'linear-equations'])(
  '%s names at least 95 in 100 planted mistakes of each kind',
  async (task) => {
    const difficulty = { 1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1, 7: 1 };
    const problems = await generate(task, { count: size(1000, 10_000), difficulty, seed: 11 });
    const plants = PLANTS.filter(([own]) => own === task);
    const rows = plants.flatMap(([, , mistake, plant]) =>
      problems.flatMap(({ data }) => {
        const { question, answer } = data as { question: string; answer: string };
        const given = plant(mathsOf(question), answer);
        const isWrong =
          given && !given.endsWith('/0') && written(reduced(evaluate(given).value)) !== exactly(answer);
        return isWrong || (given && plant === unreduce)
          ? { question, answer, mistake, reply: `Answer: ${given}` }
          : [];
      }),
    );
    const scores = await score(task, rows);
    for (const [, errorType, mistake] of plants) {
      const types = scores.filter((_, at) => rows[at]?.mistake === mistake).map((row) => row.error_type);
      const share = types.filter((type) => type === errorType).length / types.length;
      expect.soft(types.length, mistake).toBeGreaterThan(40);
      expect.soft(share, mistake).toBeGreaterThanOrEqual(0.95);
    }
  },
);
