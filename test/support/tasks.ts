import { jsonl, Project } from './project.ts';

/** The source of a task over `{ n }` whose other fields are given as code. */
export const taskSource = (fields: string) => `import { defineTask, filePath, z } from 'rollmill';
export default defineTask({
  name: 'own', summary: 'A task of the tests.',
  data: z.object({ n: z.int() }),
  prompt: ({ n }) => 'Say ' + n,
  weights: { points: 1 },
  ${fields}
});`;

/** Scores the replies that `rows` hold with a task of one's own. */
export const scoringProject = (
  fields: string,
  rows: { n: number; said: string }[],
  score = {},
  models = {},
) =>
  new Project({
    'task.ts': taskSource(fields),
    'rows.jsonl': jsonl(rows),
    'pipeline.yaml': {
      models: { logged: { provider: 'column', column: 'said' }, ...models },
      stages: {
        made: { use: 'load', task: './task.ts', path: 'rows.jsonl' },
        replies: { use: 'rollout', from: 'made', model: 'logged' },
        scored: { use: 'score', from: 'replies', ...score },
      },
    },
  });

/** Arithmetic, played by the scripted expert and scored. */
export const sumsPipeline = (count: number, stages = {}, top = {}) => ({
  models: {
    expert: { provider: 'scripted', policy: 'expert' },
    guess: { provider: 'scripted', policy: 'random' },
  },
  stages: {
    made: { use: 'generate', task: 'arithmetic', count },
    replies: { use: 'rollout', from: 'made', model: 'expert' },
    scored: { use: 'score', from: 'replies' },
    ...stages,
  },
  ...top,
});

export const sumsProject = (count: number, stages = {}, top = {}) =>
  new Project({ 'pipeline.yaml': sumsPipeline(count, stages, top) });
