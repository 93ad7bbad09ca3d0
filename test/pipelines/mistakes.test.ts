import { expect, test } from 'vitest';
import { jsonl, Project, questions } from '../support/project.ts';
import { mockServer } from '../support/server.ts';

const pipeline = (url: string) => `models:
  m:
    provider: openai
    model: mock
    baseUrl: ${url}
stages:
  made: { use: load, task: qa, path: questions.jsonl }
  sums: { use: generate, task: arithmetic, count: 3 }
  replies:
    use: rollout
    from: [made, sums]
    model: m
    maxTokens: 10
  scored: { use: score, from: replies }
  best: { use: select, from: scored, where: reward >= 1 }
  sft: { use: export, from: best, format: chat, to: out }
gates:
  - { name: good, sql: select avg(reward) > 0 from results }
`;

test.for([
  ['maxTokens', 'max_tokens', 13, 'Did you mean "maxTokens"?'],
  ['maxTokens: 10', 'maxTokens: ten', 13, 'Expected a number, not "ten"'],
  ['maxTokens: 10', 'extraBody: { max_tokens: 5000 }', 13, 'with "maxTokens"'],
  ['models:', 'report: folder.html\nmodels:', 1, 'is a folder'],
  ['count: 3', 'count: 0', 8, 'Must be at least 1'],
  ['count: 3', 'count: 3, difficulty: meduim', 8, 'Did you mean "medium"?'],
  ['count: 3', 'count: 3, options: { tolerence: 1 }', 8, 'Did you mean "tolerance"?'],
  ['task: arithmetic', 'task: arithmatic', 8, 'Did you mean "arithmetic"?'],
  ['task: arithmetic', 'task: qa', 8, 'use: load'],
  ['task: arithmetic', 'task: ./absent.ts', 8, 'There is no file'],
  ['questions.jsonl', 'absent.jsonl', 7, 'absent.jsonl'],
  ['use: score', 'use: scorer', 14, 'Did you mean "score"?'],
  ['from: replies', 'from: replys', 14, 'Did you mean "replies"?'],
  ['from: replies', 'from: made', 14, 'Put a rollout stage between them'],
  ['from: replies', 'from: replies, weights: { corect: 1 }', 14, 'Did you mean "correct"?'],
  ['[made, sums]', '[made, best]', 14, 'read from each other'],
  ['model: m\n', 'model: n\n', 12, 'Did you mean "m"?'],
  ['provider: openai', 'provider: OpenAI', 3, 'Did you mean "openai"?'],
  ['model: mock', 'model: ${ROLLMILL_UNSET}', 4, 'Set the environment variable ROLLMILL_UNSET'],
  ['model: mock', 'model: mock\n    apiKeyEnv: ROLLMILL_UNSET', 5, 'ROLLMILL_UNSET'],
  ['reward >= 1', 'rewrd >= 1', 15, 'rewrd'],
  ['reward >= 1', 'reward', 15, 'not true or false'],
  ['reward >= 1', 'reward >= 1, split: { train: 0.9, test: 0.2 }', 15, 'add up to 1'],
  ['format: chat', 'format: chats', 16, 'Did you mean "chat"?'],
  ['to: out', 'to: questions.jsonl', 16, 'is a file'],
  ['from results', 'from result', 18, 'Did you mean "results"?'],
  ['  scored:', '\tscored:', 14, 'Check the indentation'],
  ['  sums:', '  made:', 8, 'Remove one of them'],
  ['models:', 'budget: 1\nmodels:', 13, 'A budget needs prices'],
] as const)('%j written as %j is found at line %i, before any call', async ([right, wrong, line, remedy]) => {
  const server = await mockServer();
  const project = new Project({
    'questions.jsonl': jsonl(questions(3)),
    'folder.html/notes.txt': '',
    'pipeline.yaml': pipeline(server.url).replace(right, () => wrong),
  });
  const error = await project.run().catch((thrown) => thrown);
  expect(error.name).toBe('UsageError');
  expect(error.message).toContain(`pipeline.yaml:${line}: `);
  expect(error.message).toContain(remedy);
  expect(server.calls.length).toBe(0);
});

test.for([
  [['run', 'absent.yaml'], 'There is no file'],
  [['run', 'quikstart'], 'Did you mean "quickstart"?'],
  [['run', 'pipeline.yaml', '--set', 'stages.sums.cont=2'], '--set stages.sums.cont: '],
  [['run', 'pipeline.yaml', '--limit', 'few'], 'Give a whole number'],
  [['run', 'pipeline.yaml', '--fresh', 'replys'], 'Did you mean "replies"?'],
  [['run', 'broken.ts'], 'broken.ts:2: '],
  [['sql', 'select * from results'], 'There are no runs'],
  [['sql', 'selec 1'], 'syntax error'],
  [['tasks', 'q'], 'Did you mean "qa"?'],
  [['rum'], 'Did you mean run?'],
] as const)('rollmill %j exits 2 with a remedy and no stack trace', async ([args, remedy]) => {
  const project = new Project({
    'pipeline.yaml': pipeline('http://127.0.0.1:1/v1'),
    'broken.ts': '\nexport default {{',
  });
  const { code, stdout, stderr } = await project.cli([...args]);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(remedy)]);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('a bad file that is read late still costs no call', async () => {
  const server = await mockServer();
  const project = new Project({
    'pipeline.yaml': pipeline(server.url).replace('questions.jsonl', 'rows'),
    'rows/a.jsonl': jsonl(questions(5000)),
    'rows/b.jsonl': jsonl([{ problem: 'What is 1 + 1?', answer: '2' }]),
  });
  await expect(project.run()).rejects.toThrow(/b\.jsonl.*question/s);
  expect(server.calls.length).toBe(0);
});
