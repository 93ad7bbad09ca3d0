import { expect, test } from 'vitest';
import { jsonl, Project } from '../support/project.ts';
import { sumsProject } from '../support/tasks.ts';

test('a group that one input holds out and another does not is refused', async () => {
  const project = sumsProject(40, {
    parts: { use: 'select', from: 'made', split: { train: 0.5, test: 0.5 } },
    out: { use: 'export', from: ['made', 'parts'], format: 'prompt', to: 'out' },
  });
  await expect(project.run()).rejects.toThrow(/stages\.out: The group \w+ is in both "test" and "train"/);
  expect(project.has('out')).toBe(false);
});

test("a turn does not keep its episode's advantage", async () => {
  const project = new Project({
    'pipeline.yaml': {
      models: { bot: { provider: 'scripted', policy: 'random' } },
      stages: {
        deals: { use: 'generate', task: 'hanabi-game', count: 1, options: { players: 2, maxTurns: 2 } },
        games: { use: 'rollout', from: 'deals', model: 'bot', samples: 2 },
        scored: { use: 'score', from: 'games' },
        ranked: { use: 'select', from: 'scored', advantages: true },
        turns: { use: 'turns', from: 'ranked' },
      },
    },
  });
  await project.run();
  expect((await project.sql('select * from stage.turns'))[0]).not.toHaveProperty('advantage');
});

test("a log keeps its reply's reasoning, drops all of it when told to, and gives no turn that was marked untrained", async () => {
  const log = (earlier: object) => ({
    messages: [
      { role: 'user', content: 'Hi' },
      { role: 'assistant', ...earlier },
      { role: 'user', content: 'And?' },
      { role: 'assistant', content: 'Done.', reasoning_content: 'Late.' },
    ],
  });
  const exporting = (reasoning: string) => ({
    use: 'export',
    from: 'replies',
    format: 'chat',
    reasoning,
    to: reasoning,
  });
  const project = new Project({
    'log.jsonl': jsonl([
      log({ content: '<think>Early.</think>\nHello' }),
      log({ content: 'Wrong', weight: 0 }),
    ]),
    'pipeline.yaml': {
      models: { logged: { provider: 'column', column: 'messages' } },
      stages: {
        made: { use: 'load', task: 'chat', path: 'log.jsonl', columns: { conversation: 'messages' } },
        replies: { use: 'rollout', from: 'made', model: 'logged', system: 'STEER' },
        kept: exporting('inline'),
        bare: { ...exporting('drop'), system: 'drop' },
      },
    },
  });
  await project.run();
  expect(await project.column('select messages[-1].content from stage.kept')).toEqual([
    '<think>\nLate.\n</think>\n\nDone.',
  ]);
  expect(await project.column('select [m.content for m in messages] from stage.bare')).toEqual([
    ['Hi', 'Hello', 'And?', 'Done.'],
  ]);
  expect(project.read('drop/README.md')).not.toContain('STEER');
});
