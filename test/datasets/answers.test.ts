import fc from 'fast-check';
import { checkAnswer, score, UsageError } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { parseLines, readLines, referenceFile, size } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';
import { CASES } from './answer-cases.ts';
import { CHATS, KNOWN_MISSES } from './chat-cases.ts';
import { hostileReplies } from './hostile-replies.ts';

describe.each(Object.entries(CASES))('%s', (_, cases) => {
  test.each(cases.map(([correct, gold, reply, rules]) => ({ correct, gold, reply, rules })))(
    '$reply for $gold is $correct',
    ({ correct, gold, reply, rules }) => {
      expect(checkAnswer(reply, gold, rules)).toMatchObject({ correct });
    },
  );
});

test.each(CHATS)('chat replies to $question', ({ question, gold, right, wrong }) => {
  const accepts = (reply: string) => checkAnswer(reply, gold, { question }).correct;
  const misjudged = [...right.filter((reply) => !accepts(reply)), ...wrong.filter(accepts)];
  expect(misjudged).toEqual([...right, ...wrong].filter((reply) => KNOWN_MISSES.includes(reply)));
});

// Work that grew with the square of the length would not end.
test.each(['7', 'B', 'Paris', 'no'])('long repetitive replies earn nothing for %s', (gold) => {
  for (const { name, reply } of hostileReplies(size(100_000, 1_000_000)))
    expect(checkAnswer(reply, gold).correct, name).toBe(false);
});

test.each([
  ['The answer is $1,250.', { correct: true, extracted: '1,250', errorType: null }],
  ['Answer: 12', { correct: false, extracted: '12', errorType: 'wrong_answer' }],
  ['Answer: 1250 or 12', { correct: false, extracted: '1250 or 12', errorType: 'several_answers' }],
  ['Answer: 2500/2', { correct: false, extracted: '2500/2', errorType: 'unreduced_fraction' }],
  ['Sorry.', { correct: false, extracted: null, errorType: 'no_answer' }],
])('says what it read in %j', (reply, expected) => {
  expect(checkAnswer(reply, '1250', { lowestTerms: true })).toEqual(expected);
});

test.each([
  '',
  'NaN',
  '#DIV/0!',
  '1/0',
  '3,5',
  '(3.75)',
  '3.75-',
  'Some working\nwith no end',
  'Working\n#### ',
])('refuses the gold %j', (gold) => {
  expect(() => checkAnswer('Answer: 3', gold)).toThrow(UsageError);
});

test('the command scores each row in order, with the tolerance given', async () => {
  const rows = ['Answer: 3.14', '', 'Answer: 3.2'].map((reply) => ({
    question: 'Pi?',
    answer: '3.1416',
    reply,
  }));
  const project = new Project({ 'rows.jsonl': jsonl(rows) });
  const { stdout } = await project.cli(['score', 'qa', 'rows.jsonl', '--option', 'tolerance=0.01']);
  expect(parseLines(stdout).map((row) => [row.reward, row.error_type])).toEqual([
    [1, null],
    [0, 'no_answer'],
    [0, 'wrong_answer'],
  ]);
});

describe('reference labels', () => {
  test('the awkward replies', (context) => {
    const rows = readLines(referenceFile(context, 'reasoning/answers.jsonl'));
    expect(rows).toHaveLength(60);
    expect(rows.filter((row) => checkAnswer(row.reply, row.gold).correct !== row.correct)).toEqual([]);
  });

  test.for(['number', 'worked solution', 'ground truth'])(
    'GSM8K, with the gold as a %s',
    async (form, context) => {
      const problems = readLines(referenceFile(context, 'reasoning/gsm8k_test.jsonl'));
      const rows = readLines(referenceFile(context, 'reasoning/gsm8k_model_solutions.jsonl')).flatMap(
        ({ question, ground_truth, ...models }, index) => {
          const worked = problems[index].answer;
          const answer =
            { number: worked.split('#### ')[1], 'worked solution': worked }[form] ?? ground_truth;
          return Object.values<{ solution: string; is_correct: boolean }>(models).map((model) => ({
            question,
            answer,
            reply: model.solution,
            label: model.is_correct,
          }));
        },
      );
      const labels = rows.map((row) => row.label);
      expect(labels).toHaveLength(600);
      expect(rows.map((row) => checkAnswer(row.reply, row.answer).correct)).toEqual(labels);
      expect((await score('qa', rows)).map((row) => row.correct)).toEqual(labels);
    },
  );
});

describe('properties', () => {
  const settings = { seed: 7, numRuns: size(2000, 100_000) };
  const grouped = (whole: bigint, mark: string) => whole.toLocaleString('en-US').replaceAll(',', mark);
  const decimal = (digits: bigint, places: number) => {
    const text = String(digits).padStart(places + 1, '0');
    return `${text.slice(0, -places)}.${text.slice(-places)}`;
  };
  /** Each writes top / bottom, or top over a power of ten, and says which bottom it used. */
  const notations: ((top: bigint, bottom: bigint, places: number) => [string, bigint])[] = [
    (top) => [`${top}`, 1n],
    (top) => [`${top}.00`, 1n],
    (top) => [`$${grouped(top, ',')}`, 1n],
    (top) => [grouped(top, '{,}'), 1n],
    (top) => [grouped(top, '\\,'), 1n],
    (top, bottom) => [`${top}/${bottom}`, bottom],
    (top, bottom) => [`\\dfrac{${top}}{${bottom}}`, bottom],
    (top, bottom) => [`${top / bottom} ${top % bottom}/${bottom}`, bottom],
    (top, bottom) => [`${top / bottom}\\frac{${top % bottom}}{${bottom}}`, bottom],
    (top, _, places) => [decimal(top, places), 10n ** BigInt(places)],
    (top, _, places) => [`${decimal(top, places)}\\%`, 10n ** BigInt(places + 2)],
    (top, _, places) => [`${top}e-${places}`, 10n ** BigInt(places)],
    (top, _, places) => [`${top} \\times 10^{-${places}}`, 10n ** BigInt(places)],
  ];
  const frames = [
    '@',
    'Answer: @',
    'So we get @.',
    '$\\boxed{@}$',
    '**Answer:** **@**',
    'Done.\n#### @',
    '<answer>@</answer>',
    'Answer:\n\\[\n@\n\\]',
  ];

  test('a rational in any notation equals itself, and not its neighbour or its negative', () => {
    fc.assert(
      fc.property(
        fc.bigInt(1n, 10n ** 24n),
        fc.bigInt(2n, 10n ** 6n),
        fc.integer({ min: 1, max: 12 }),
        fc.constantFrom('', '-', '−'),
        fc.constantFrom(...notations),
        fc.constantFrom(...frames),
        (top, anyBottom, places, sign, notation, frame) => {
          const [written, bottom] = notation(top, anyBottom, places);
          const reply = frame.replace('@', () => sign + written);
          const signed = sign ? -top : top;
          const verdicts = [signed, signed + 1n, -signed].map(
            (gold) => checkAnswer(reply, `${gold}/${bottom}`).correct,
          );
          expect(verdicts, reply).toEqual([true, false, false]);
        },
      ),
      settings,
    );
  });

  const pieces = [
    '\\boxed{',
    '\\frac',
    '{',
    '}',
    'Answer:',
    '####',
    '<think>',
    '</think>',
    '<answer>',
    '\n',
    ' ',
    ' or ',
    ' = ',
    'e',
    'k',
    '½',
    '**',
    ...'0139-.,/^%()B',
  ];
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((parts) => parts.join('')),
  );

  test('any reply gets a verdict', () => {
    fc.assert(
      fc.property(
        text,
        text,
        fc.constantFrom('3', '1/3', '30%', 'B', 'Paris', 'yes'),
        (reply, question, gold) => {
          const { correct, errorType } = checkAnswer(reply, gold, { question });
          expect(correct).toBe(errorType === null);
        },
      ),
      settings,
    );
  });

  test('any gold is read or refused with a usage error', () => {
    fc.assert(
      fc.property(text, (gold) => {
        try {
          expect(checkAnswer('', gold).errorType).toBe('no_answer');
        } catch (error) {
          expect(error).toBeInstanceOf(UsageError);
        }
      }),
      settings,
    );
  });
});
