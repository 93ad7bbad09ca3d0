import { score } from 'rollmill';
import { expect, test } from 'vitest';
import { jsonl, Project } from '../support/project.ts';

const ROW = {
  user_prompt_training: 'Your move.',
  move_ratings: { 0: -0.5, 1: 1 },
  programmatic_deduction: { you: { card0: 'R1' } },
  said: '{"deduction": {"you": {"card0": "R1"}}, "action": 0}',
};

test("options set the weights, a stage's own weights win, and criteria stay unweighted", async () => {
  const scored = (settings: object) => ({ use: 'score', from: 'replies', ...settings });
  const project = new Project({
    'rows.jsonl': jsonl([ROW]),
    'pipeline.yaml': {
      models: { logged: { provider: 'column', column: 'said' } },
      stages: {
        rows: { use: 'load', task: 'hanabi', path: 'rows.jsonl', options: { rewardMode: 'raw' } },
        replies: { use: 'rollout', from: 'rows', model: 'logged' },
        a: scored({}),
        b: scored({ options: { deductionWeight: 0.75 } }),
        c: scored({ options: { deductionWeight: 0.75 }, weights: { move: 2 } }),
      },
    },
  });
  await project.run();
  expect(await project.column('select reward from results order by stage')).toEqual([0.25, 0.625, -0.25]);
  expect(await project.column("select distinct criteria['move'] from results")).toEqual([-0.5]);
});

test.for([
  ['{ exact: Number.NaN }', 'The task "echo" is not valid. weights.exact'],
  ['{}', 'The task "echo" has no criteria'],
])('weights of %s are refused', async ([weights, message]) => {
  const project = new Project({
    'task.ts': `import { defineTask, z } from 'rollmill';
      export default defineTask({
        name: 'echo', summary: '', data: z.object({ word: z.string() }), prompt: ({ word }) => word,
        score: () => ({ criteria: { exact: 1 } }), weights: () => (${weights}),
      });`,
  });
  await expect(score(project.path('task.ts'), [{ word: 'a', reply: 'a' }])).rejects.toThrow(message);
});
