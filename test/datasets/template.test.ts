import fc from 'fast-check';
import { readTag, score } from 'rollmill';
import { describe, expect, test } from 'vitest';
import { higherNumber, loggedProject, readQuestion, served } from '../support/judge.ts';
import { Project } from '../support/project.ts';
import { scoringServer } from '../support/scoring-server.ts';
import { mockServer } from '../support/server.ts';

async function outcomes(criterion: object, replies: string[], row = {}) {
  const rows = replies.map((reply) => ({ prompt: 'Well?', reply, ...row }));
  const scores = await score('template', rows, { options: { criteria: { it: criterion } }, workers: 1 });
  return scores.map(({ reward, error_type }) => error_type ?? reward);
}

describe('case 11', () => {
  const broken = [
    '<answer>4</reply>',
    '<answer>4',
    '4</answer>',
    '</answer>4<answer>',
    '<answer>4</answer><answer>4</answer>',
    '<answer><answer>4</answer>',
    '<answer> </answer>',
    '<think><answer>4</answer></think>4',
  ];

  test.for([{ use: 'tag' }, { use: 'answer' }, { use: 'exact' }])(
    'broken tags fail $use',
    async ({ use }) => {
      const replies = [...broken, '<think><answer>5</answer></think>So: <answer>4</answer>'];
      expect(await outcomes({ use, tag: 'answer' }, replies, { answer: 4 })).toEqual([
        ...broken.map(() => 'bad_tags'),
        1,
      ]);
    },
  );

  test('a tag is read only from one well-formed pair', () => {
    const piece = fc.constantFrom('<a>', '</a>', '</b>', 'x', ' ');
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 7 }), (pieces) => {
        const tags = pieces.filter((one) => one === '<a>' || one === '</a>').join('');
        const inside = pieces
          .slice(pieces.indexOf('<a>') + 1, pieces.indexOf('</a>'))
          .join('')
          .trim();
        expect(readTag(pieces.join(''), 'a')).toBe((tags === '<a></a>' && inside) || undefined);
      }),
      { seed: 11, numRuns: 2000 },
    );
  });
});

const PERSON = {
  type: 'object',
  properties: { age: { type: 'integer' }, mail: { type: 'string', format: 'email' } },
  required: ['age'],
};

test.for<[object, string[], unknown[]]>([
  [{ use: 'answer', column: 'Gold' }, ['It is 1/2.', 'It is 2.', ''], [1, 'wrong_answer', 'no_answer']],
  [{ use: 'exact', column: 'name' }, [' Zoe\u0308\n', 'zoë', 'Zoë.'], [1, 'wrong_answer', 'wrong_answer']],
  [{ use: 'exact', column: 'name', ignoreCase: true }, ['ZOË'], [1]],
  [
    { use: 'exact', column: 'gold', field: 'a.b' },
    ['{"a": {"b": 0.5}}', '{"a": {"b": "0.5"}}', '{"a": {}}', 'So {"a": {"b": 0.5}}'],
    [1, 1, 'missing_field', 'not_json'],
  ],
  [{ use: 'regex', pattern: '^\\d+ cats?$', flags: 'i', weight: 3 }, ['12 CATS', 'a cat'], [3, 'no_match']],
  [
    { use: 'schema', schema: PERSON },
    [
      '<think>Hm.</think>{"age": 3}',
      '```json\n{"age": 3}\n```',
      '{"age": 3.5}',
      '{"age": 3, "mail": "x"}',
      '{"age": 3',
    ],
    [1, 1, 'breaks_schema', 'breaks_schema', 'not_json'],
  ],
])('the criterion %j', async ([criterion, replies, expected]) => {
  expect(await outcomes(criterion, replies, { gold: 0.5, name: 'Zoë' })).toEqual(expected);
});

test.for([
  ['4.5', '4.50', 1],
  ['2.0', '2', 1],
  ['1e2', '100', 1],
  ['100', '1', 0],
  ['12345678901234567891', '12345678901234567891', 1],
  ['9007199254740993', '9007199254740992', 0],
  ['{"b": 2, "a": [1.0]}', '{"a": [1], "b": 2}', 1],
  ['"1.10"', '1.1', 0],
])('the field %s against the gold %s earns %i', async ([value, answer, reward]) => {
  const [outcome] = await outcomes({ use: 'exact', field: 'list.0' }, [`{"list": [${value}]}`], { answer });
  expect(outcome).toBe(reward || 'wrong_answer');
});

test('think tags are well formed if they close before a reply', async () => {
  const replies = ['<think>Hm.</think>4', '4', '<think>Hm. 4', '<think>Hm.</reason>4', '<think> </think>4'];
  expect(await outcomes({ use: 'tag', tag: 'think' }, replies)).toEqual([1, ...Array(4).fill('bad_tags')]);
});

test('criteria that need models mix with rules, and take their rubric from the row', async () => {
  const judge = await mockServer((call) => {
    const { text, say } = readQuestion(call);
    return text.includes('<reply_a>') ? higherNumber(call) : say(text.includes('About owls.') ? 6 : 0);
  });
  const reference = await scoringServer({
    logprob: (context) => (context.includes('Reasoning') ? -1.5 : -2),
  });
  const criteria = {
    right: { use: 'answer' },
    apt: { use: 'rubric', rubric: 'About {{topic}}.', weight: 0.5 },
    best: { use: 'pairwise', rubric: 'More.', weight: 0.25 },
    likely: { use: 'vrcli', column: 'answer', weight: 0 },
  };
  const rows = ['<think>Hm.</think>7', '3'].map((said, id) => ({
    id,
    prompt: 'How many?',
    topic: 'owls',
    answer: 7,
    said,
  }));
  const project = loggedProject('template', rows, {
    models: { judge: served(judge.url), reference: served(reference.url) },
    load: { options: { ignore: ['id'] } },
    score: { options: { criteria } },
  });
  await project.run();
  expect(await project.sql('select reward, criteria, correct, topic from results')).toEqual([
    {
      reward: 1.55,
      criteria: { right: 1, apt: 0.6, best: 1, likely: expect.closeTo(0.393469, 6) },
      correct: true,
      topic: 'owls',
    },
    {
      reward: expect.closeTo(0.05, 9),
      criteria: { right: 0, apt: 0.6, best: -1, likely: -1 },
      correct: false,
      topic: 'owls',
    },
  ]);
});

describe('over a CSV file', () => {
  const CSV = 'Cities\nCity Name,Gold,Note\nOslo,Norway,{{gold}}\nOslo,Norge,b\nLima,,c\n,Peru,d\n';
  const projectFor = (baseUrl: string) =>
    new Project({
      'cities.csv': CSV,
      'pipeline.yaml': {
        maxFailureRate: 1,
        models: { m: served(baseUrl) },
        stages: {
          made: {
            use: 'load',
            task: 'template',
            path: 'cities.csv',
            options: { prompt: 'Where is {{ city name }}? \\{{x}} {"a": 1}' },
          },
          replies: { use: 'rollout', from: 'made', model: 'm' },
          scored: {
            use: 'score',
            from: 'replies',
            options: { criteria: { right: { use: 'exact', column: 'gold' } } },
          },
          again: { use: 'export', from: 'made', format: 'source', file: 'jsonl', to: 'out' },
        },
      },
    });

  test('each row is scored by its own gold, and rows that ask the same share a call and a group', async () => {
    const server = await mockServer(() => 'Norway');
    const project = projectFor(server.url);
    await project.run();
    expect(server.calls.map(({ prompt }) => prompt).sort()).toEqual([
      'Where is Lima? {{x}} {"a": 1}',
      'Where is Oslo? {{x}} {"a": 1}',
    ]);
    expect(await project.column('select coalesce(reward::varchar, error_type) from results')).toEqual([
      '1.0',
      '0.0',
      'blank_column',
    ]);
    expect(await project.column('select count(distinct group_id) from problems')).toEqual([2]);
    expect(await project.column('select reason from rejects')).toEqual(['blank city name']);
    expect(project.read('out/data/train-00000-of-00001.jsonl')).toContain(
      '{"city name":"Oslo","gold":"Norge","note":"b"}',
    );
    await project.run({ set: { 'stages.made.options.prompt': '{{note}}' } });
    expect(server.calls.map(({ prompt }) => prompt)).toContain('{{gold}}');
  });

  test.for<[object, string]>([
    [
      { 'stages.made.options.prompt': '{{city nam}} {{gold}}' },
      'Unknown column "city nam". Did you mean "city name"?',
    ],
    [{ 'stages.made.options.system': '{{country}}' }, 'Unknown column "country"'],
    [{ 'stages.made.options.prompt': '{gold}' }, 'It names no column'],
    [{ 'stages.made.options.ignore': ['Gold'] }, '"Gold" is in use'],
    [
      { 'stages.scored.options.criteria.right.column': 'golds' },
      'Unknown column "golds". Did you mean "gold"?',
    ],
    [
      { 'stages.scored.options.criteria.right': { use: 'rubric', rubric: '{{hint}}' } },
      'Unknown column "hint"',
    ],
    [
      { 'stages.scored.options.criteria.right': { use: 'rubric', rubric: 'Good.' } },
      'needs a model as its "judge"',
    ],
    [
      { 'stages.scored.options.criteria.right': { use: 'regex', pattern: '(' } },
      'Invalid regular expression',
    ],
    [
      { 'stages.scored.options.criteria.right': { use: 'schema', schema: { requird: [] } } },
      'unknown keyword: "requird"',
    ],
    [{ 'stages.scored.options.criteria.right.use': 'exakt' }, 'one of: answer, exact'],
    [{ 'stages.scored.options.criteria': {} }, 'has no criteria'],
  ])('%j is refused before any call', async ([set, message]) => {
    const server = await mockServer();
    await expect(projectFor(server.url).run({ set: set as Record<string, unknown> })).rejects.toThrow(
      message,
    );
    expect(server.calls).toEqual([]);
  });
});
