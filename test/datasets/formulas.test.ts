import fc from 'fast-check';
import { checkAnswer, score } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { FORMULA_REPLIES, FORMULAS } from './formula-cases.ts';
import { hostileReplies } from './hostile-replies.ts';

const { raw } = String;
const accepts = (gold: string, answer: string) => checkAnswer(`\\boxed{${answer}}`, gold).correct;

test.each(FORMULAS)('answers to $gold', ({ gold, equal, unequal }) => {
  expect([gold, ...equal].filter((answer) => !accepts(gold, answer))).toEqual([]);
  expect(unequal.filter((answer) => accepts(gold, answer))).toEqual([]);
});

test.each(FORMULA_REPLIES.map(([correct, gold, reply, rules]) => ({ correct, gold, reply, rules })))(
  '$reply for $gold is $correct',
  ({ correct, gold, reply, rules }) => {
    expect(checkAnswer(reply, gold, rules)).toMatchObject({ correct });
  },
);

test('`qa` says what it read, and how that is wrong', async () => {
  const replies = [raw`Answer: $\sqrt{8}$`, 'Answer: 2.83', raw`Answer: \sqrt8 or 3`, raw`Answer: \sqrt{`];
  const rows = await score(
    'qa',
    replies.map((reply) => ({ question: 'How long is the diagonal?', answer: raw`2\sqrt2`, reply })),
  );
  expect(rows.map((row) => [row.reward, row.extracted, row.error_type])).toEqual([
    [1, raw`\sqrt{8}`, null],
    [0, '2.83', 'wrong_answer'],
    [0, raw`\sqrt8 or 3`, 'several_answers'],
    [0, null, 'no_answer'],
  ]);
});

// Without the limits, each of these would outlast the test or overflow the stack.
test.each([
  '9^{9^{9^{9}}}',
  '(10^{9})!',
  '9!!!!!!!',
  raw`\binom{10^{12}}{10^{11}}`,
  raw`\pi^{\pi^{\pi^{\pi^{\pi}}}}`,
  raw`\sqrt2^{10^{300}}`,
  raw`\sin(10^{3000})`,
  raw`\sqrt[10^{300}]{7}`,
  'x^{x^{x^{99}}}',
  '1e99999999',
  `${'('.repeat(450)}1${')'.repeat(450)}`,
  `${'-'.repeat(900)}1`,
  `${'\\sin '.repeat(190)}1`,
  `${'\\pm1'.repeat(200)}`,
  Array(50).fill(raw`\frac{7^{5000}}{3^{9000}}`).join('+').slice(0, 987),
  Array(60).fill(raw`\ln(10^{190}+1)`).join('+'),
])('turns down %s', (answer) => {
  for (const gold of [raw`\sqrt2`, 'x+1', '(0,1]', 'y=x']) expect(accepts(gold, answer)).toBe(false);
});

test('long repetitive replies earn nothing', () => {
  for (const { name, reply } of hostileReplies(size(20_000, 1_000_000)))
    expect(checkAnswer(reply, raw`\sqrt2, 7`).correct, name).toBe(false);
});

describe('properties', () => {
  const settings = { seed: 7, numRuns: size(200, 3000) };
  const small = fc.integer({ min: -30, max: 30 });

  test('a product of linear factors equals its expansion, and no neighbour of that', () => {
    fc.assert(
      fc.property(fc.array(small, { minLength: 2, maxLength: 6 }), fc.nat(), (roots, place) => {
        const coefficients = roots.reduce(
          (soFar, root) => soFar.concat(0).map((value, power) => (soFar[power - 1] ?? 0) - root * value),
          [1],
        );
        const written = (all: number[]) => all.map((value, power) => `${value}x^{${power}}`).join(' + ');
        const gold = roots.map((root) => `(x - ${root})`).join('');
        const index = place % coefficients.length;
        expect(accepts(gold, written(coefficients))).toBe(true);
        expect(accepts(gold, written(coefficients.with(index, coefficients[index] + 1)))).toBe(false);
      }),
      settings,
    );
  });

  test('a root equals its simplified form, and no decimal of any length', () => {
    fc.assert(
      fc.property(
        fc.bigInt(2n, 10n ** 20n),
        fc.constantFrom(2n, 3n, 5n, 6n, 7n),
        fc.integer({ min: 1, max: 150 }),
        (outside, inside, places) => {
          const gold = `${outside}\\sqrt{${inside}}`;
          const square = outside ** 2n * inside;
          const scaled = square * 100n ** BigInt(places);
          let digits = scaled;
          for (let next = (digits + 1n) / 2n; next < digits; next = (digits + scaled / digits) / 2n)
            digits = next;
          expect(accepts(gold, `\\sqrt{${square}}`)).toBe(true);
          expect(accepts(gold, `\\sqrt{${square + 1n}}`)).toBe(false);
          expect(accepts(gold, String(digits).replace(new RegExp(`\\d{${places}}$`), '.$&'))).toBe(false);
        },
      ),
      settings,
    );
  });

  test('unions of intervals are equal when they hold the same numbers', () => {
    const interval = fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 2 }), fc.boolean(), fc.boolean());
    const union = fc.array(interval, { minLength: 2, maxLength: 3 });
    type Union = [number, number, boolean, boolean][];
    const written = (parts: Union) =>
      parts
        .map(([low, length, from, to]) => `${from ? '[' : '('}${low}, ${low + length}${to ? ']' : ')'}`)
        .join(' \\cup ');
    const held = (parts: Union) =>
      Array.from({ length: 9 }, (_, half) =>
        parts.some(
          ([low, length, from, to]) => half - +!from >= 2 * low && half + +!to <= 2 * (low + length),
        ),
      ).join();
    fc.assert(
      fc.property(union, union, (a, b) => accepts(written(a), written(b)) === (held(a) === held(b))),
      { ...settings, numRuns: settings.numRuns * 5 },
    );
  });

  test('any string of signs gets a verdict, as the gold and as the reply', () => {
    const pieces = raw`\frac \sqrt \pi \infty \pm \cup \in \{ \} \log \sin \binom \min \lfloor \rfloor \begin{pmatrix} \end{pmatrix} \\ \text{cm} ^\circ \le \ne or (1,2) {2} x=`;
    const piece = fc.constantFrom(
      ...pieces.split(' ').map((text) => `${text} `),
      ...'0012xxnief+-*/^_!|()[]{},=<:&.',
    );
    const text = fc.array(piece, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(text, text, (gold, answer) => {
        for (const known of [raw`\sqrt2`, '(0,1]', 'y=x', '1, 2', `$${gold}+\\pi$`, `$\\pi,${gold}$`])
          expect(accepts(known, answer)).toBeTypeOf('boolean');
      }),
      { ...settings, numRuns: size(1000, 30_000) },
    );
  });
});
