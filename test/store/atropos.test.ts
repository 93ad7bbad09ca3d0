import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readLines, referenceFile } from '../support/environment.ts';
import { jsonl, Project } from '../support/project.ts';

async function loaded(text: string, set = {}) {
  const project = new Project({
    'process.jsonl': text,
    'pipeline.yaml': {
      maxFailureRate: 1,
      models: { logged: { provider: 'column', column: 'reply' } },
      stages: {
        groups: { use: 'load', task: 'chat', path: 'process.jsonl' },
        replies: { use: 'rollout', from: 'groups', model: 'logged' },
        scored: { use: 'score', from: 'replies', column: 'score' },
      },
    },
  });
  await project.run({ set });
  return project;
}

const group = (messages: unknown[] | null, scores: unknown[]) => ({
  tokens: [],
  masks: [],
  scores,
  messages,
  extra: 1,
});

test('every shape of messages gives the prompt, the reply and the recorded reward', async () => {
  const turn = (role: string, content: string) => ({ role, content, reward: null });
  const shapes = [
    [
      turn('system', 'Be kind.'),
      turn('environment', 'Hi'),
      turn('agent', 'Hello'),
      turn('environment', 'Done'),
    ],
    'system: Be kind.\nuser: Hi\nassistant: Hello',
    [
      turn(
        'user',
        '<|im_start|>system\nBe kind.<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\nHello<|im_end|>\n',
      ),
    ],
    [turn('user', 'system\nBe kind.\nuser\nHi\nassistant\nHello')],
  ];
  const project = await loaded(
    jsonl([
      group(shapes, [1, -0.5, 0, null]),
      group(
        [
          'Hi Hello',
          'user: A config?\nassistant: host: db\nuser: admin',
          'user: A config?\nassistant: x\nagent: y',
        ],
        [1, 1, 1],
      ),
      group(null, [1]),
    ]),
  );
  const messages = [
    { role: 'system', content: 'Be kind.' },
    { role: 'user', content: 'Hi' },
  ];
  expect(await project.sql('select messages, reply, sample, reward from results')).toMatchObject(
    [1, -0.5, 0, null].map((reward, sample) => ({ messages, reply: 'Hello', sample, reward })),
  );
  expect(await project.column('select place from rejects')).toEqual([
    ...[1, 2, 3].map((n) => `process.jsonl:2, reply ${n}`),
    'process.jsonl:3',
  ]);
});

test.for(['accessibility', 'cube'])('the real %s file loads whole', async (name, context) => {
  const path = referenceFile(context, `environments/atropos-process-${name}.jsonl`);
  const project = await loaded(readFileSync(path, 'utf8'));
  const scores = readLines(path).flatMap((line) => line.scores);
  expect((await project.column('select reward from results')).sort()).toEqual(scores.sort());
  expect(
    await project.column("select count(*) from results where reply = '' or messages[1].role != 'system'"),
  ).toEqual([0]);
});

test('a recorded reward is never given to a new reply', async () => {
  const text = jsonl([{ question: '2 + 2?', answer: 4, reply: '5', score: 1 }]);
  const project = await loaded(text, {
    'stages.groups.task': 'qa',
    'models.logged': { provider: 'scripted', policy: 'expert' },
  });
  expect(await project.column('select reward from results')).toEqual([null]);
});
