import { expect, test } from 'vitest';
import { dropped, exported, exportStages } from '../support/exports.ts';
import { Project } from '../support/project.ts';
import { python, runPython } from '../support/python.ts';
import { taskSource } from '../support/tasks.ts';

const question = 'What is 2 + 3 * 4?';
const PROSE = 'Step 1: Multiply: 3 * 4 = 12\nStep 2: Add: 2 + 12 = 14';
const REPLIES = [
  'First the product.\n3 * 4 = 12\n\n2 + 12 = 14\n\nAnswer: 14',
  '3 * 4 = 12\n2 + 12 = 15\n15 = 15 * 1\nAnswer: 15',
  '3 * 4 = 12\nAnswer: 12',
  'The answer is 3 * 4 = 12',
  'Answer: 14',
];

/** Asks for a hint, makes a wrong move, and then solves it. */
const PLAYER = `import arithmetic from '${new URL('../../dist/datasets/reasoning/arithmetic.js', import.meta.url).pathname}';
const { environment } = arithmetic.interactive;
const moves = [{ type: 'hint' }, ...['20', '2 + 12', '14'].map((move) => ({ type: 'move', move }))];
export default { ...arithmetic, interactive: { ...arithmetic.interactive, environment: { ...environment, policies: { learner: ({ turns }) => moves[turns] } } } };`;

const SOURCES = {
  'chuk-problem': 'read',
  'chuk-qa': 'read',
  'chuk-chat': 'read',
  'chuk-instruct': 'read',
  stepwise: 'scored',
  'chuk-episode': 'rated',
  'chuk-events': 'rated',
};

function gymProject(files: string[]) {
  const exports = Object.entries(SOURCES).flatMap(([format, from]) =>
    files.map((file) => [
      `${format}-${file}`,
      { format, from, file, ...(format === 'stepwise' && { shuffle: false }) },
    ]),
  );
  return new Project({
    'player.js': PLAYER,
    'pipeline.yaml': {
      models: {
        logged: { provider: 'column', column: 'said' },
        learner: { provider: 'scripted', policy: 'learner' },
      },
      stages: {
        read: {
          use: 'load',
          task: 'arithmetic',
          options: { instruction: '' },
          rows: REPLIES.map((said) => ({ question, answer: '14', said })),
        },
        replies: { use: 'rollout', from: 'read', model: 'logged' },
        scored: { use: 'score', from: 'replies' },
        live: {
          use: 'load',
          task: './player.js',
          options: { interactive: true },
          rows: [{ question, answer: '14' }],
        },
        played: { use: 'rollout', from: 'live', model: 'learner' },
        rated: { use: 'score', from: 'played' },
        ...exportStages(Object.fromEntries(exports)),
      },
    },
  });
}

const withoutNulls = (row: object) =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));

test("chuk's lines and TRL's stepwise rows hold what their readers expect", async () => {
  const project = gymProject(['jsonl']);
  const run = await project.run();
  const rows = (format: string) => exported(project, `${format}-jsonl`);
  const [id] = await project.column('select problem_id from stage.read');
  const metadata = { id, domain: 'arithmetic', difficulty: null, seed: 0 };
  const step = {
    index: 1,
    operation: 'add',
    before: '2 + 12',
    after: '14',
    value: '14',
    rule: null,
    explanation: 'Add: 2 + 12 = 14',
  };
  expect(rows('chuk-problem')).toEqual([
    {
      type: 'problem',
      ...metadata,
      prompt: question,
      gold_answer: '14',
      initial_state: '2 + 3 * 4',
      trace: [expect.objectContaining({ index: 0 }), step],
      optimal_steps: 2,
    },
  ]);
  expect(rows('chuk-qa')).toEqual([{ type: 'training_qa', question, answer: '14', steps: PROSE, metadata }]);
  const messages = [
    { role: 'user', content: question },
    { role: 'assistant', content: `${PROSE}\n\nFinal answer: 14` },
  ];
  expect(rows('chuk-chat')).toEqual([{ type: 'training_chat', messages, metadata }]);
  expect(rows('chuk-instruct')).toEqual([
    {
      type: 'training_instruct',
      instruction: question,
      input: '',
      output: `${PROSE}\n\nAnswer: 14`,
      metadata,
    },
  ]);

  expect(rows('stepwise')).toEqual([
    {
      prompt: question,
      completions: ['First the product.\n3 * 4 = 12', '2 + 12 = 14', 'Answer: 14'],
      labels: [true, true, true],
    },
    { prompt: question, completions: ['3 * 4 = 12', '2 + 12 = 15'], labels: [true, false] },
    { prompt: question, completions: ['3 * 4 = 12', 'Answer: 12'], labels: [true, false] },
    { prompt: question, completions: ['The answer is 3 * 4 = 12'], labels: [false] },
  ]);
  expect(dropped(run, 'stepwise-jsonl')).toEqual({ 'the reply has no step that its task could judge': 1 });

  expect(rows('chuk-episode')).toMatchObject([
    {
      type: 'episode',
      env_id: 'arithmetic.v1',
      status: 'solved',
      success: true,
      steps_taken: 2,
      invalid_actions: 1,
      hints_used: 1,
      efficiency_score: 1,
      optimal_steps: 2,
      gold_answer: '14',
      final_answer: '14',
      trajectory: [
        { t: 0, reward: -0.1 },
        { t: 1 },
        { t: 2, action: '{"type":"move","move":"2 + 12"}' },
        { t: 3 },
      ],
    },
  ]);
  const observation = { type: 'observation', state: expect.stringContaining('Expression: 2 + ') };
  expect(rows('chuk-events').map(withoutNulls)).toMatchObject([
    { type: 'episode_start', env_id: 'arithmetic.v1', seed: 0 },
    observation,
    { type: 'hint', hint: 'Multiply: 3 * 4 = 12', hints_remaining: 9 },
    ...[false, true, true].flatMap((success) => [observation, { type: 'action', success }]),
    {
      type: 'episode_end',
      status: 'solved',
      moves: 2,
      invalid_moves: 1,
      hints_used: 1,
      optimal_steps: 2,
      efficiency: 1,
      final_answer: '14',
    },
  ]);
  expect(project.read('chuk-events-jsonl/README.md')).toContain('num_examples: 10');
});

test('any episode can be exported for chuk, and rows that cannot are refused at once', async () => {
  const stages = {
    deals: { use: 'generate', task: 'hanabi-game', count: 1, options: { maxTurns: 2 } },
    played: { use: 'rollout', from: 'deals', model: 'bot' },
    scored: { use: 'score', from: 'played' },
    ...exportStages({ episodes: { format: 'chuk-episode' }, events: { format: 'chuk-events' } }),
  };
  const project = new Project({
    'task.ts': taskSource('generate: () => ({ n: 1 }), score: () => 1, policies: { literal: () => "" }'),
    'pipeline.yaml': { models: { bot: { provider: 'scripted', policy: 'literal' } }, stages },
  });
  await project.run();
  expect(exported(project, 'episodes')).toMatchObject([
    { difficulty: 'medium', status: 'timeout', steps_taken: 2, optimal_steps: null },
  ]);
  expect(exported(project, 'events')).toHaveLength(6);
  const single = { 'stages.deals': { use: 'generate', task: './task.ts', count: 1 } };
  await expect(project.run({ set: single })).rejects.toThrow('needs episodes');
  await expect(project.run({ set: { 'stages.episodes.format': 'stepwise' } })).rejects.toThrow(
    'judges their steps',
  );
});

test("Python's datasets loads each of them from every kind of file", async (context) => {
  python(context);
  const files = ['parquet', 'jsonl', 'arrow'];
  const project = gymProject(files);
  await project.run();
  const names = Object.keys(SOURCES).flatMap((format) => files.map((file) => `${format}-${file}`));
  const loaded = await runPython(context, project, 'load_datasets.py', names);
  for (const name of names) {
    const format = name.replace(/-\w+$/, '');
    expect(loaded[name].train, name).toEqual({
      types: loaded[`${format}-parquet`].train.types,
      rows: exported(project, `${format}-jsonl`),
    });
  }
  expect(loaded['stepwise-parquet'].train.types).toEqual({
    prompt: 'string',
    completions: ['string'],
    labels: ['bool'],
  });
});
