import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, ROOT, start } from './support/project.ts';

const examples = (page: string) =>
  [...readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/```ts\n(.*?)```/gs)].map(
    ([, code]) => code as string,
  );

test("the manual's tasks and stage compile, run and pass their audits", async () => {
  const [change = ''] = examples('your-own-task.md');
  const [short = ''] = examples('extending.md');
  const [slogan = ''] = examples('judges.md');
  expect(change.split('\n').length).toBeLessThan(40);
  const [guess = '', loop = ''] = examples('episodes.md');
  const [count = ''] = examples('gym.md');
  const files = {
    'loop.ts': loop,
    'count.ts': count,
    'change.ts': change,
    'slogan.ts': slogan,
    'short.ts': short,
    'guess.ts': guess,
  };
  const project = new Project({
    ...files,
    'package.json': { type: 'module' },
    'tsconfig.json': {
      compilerOptions: {
        noEmit: true,
        strict: true,
        skipLibCheck: true,
        module: 'nodenext',
        paths: { rollmill: [join(ROOT, 'dist/api/index.d.ts')] },
      },
    },
    'pipeline.yaml': {
      models: { expert: { provider: 'scripted', policy: 'expert' } },
      stages: {
        words: { use: 'generate', task: './change.ts', count: 5 },
        secrets: { use: 'generate', task: './guess.ts', count: 5 },
        played: { use: 'rollout', from: ['words', 'secrets'], model: 'expert' },
        scored: { use: 'score', from: 'played' },
        short: { use: './short.ts', from: 'scored' },
      },
    },
  });
  expect(await start(join(ROOT, 'node_modules/.bin/tsc'), [], project.folder).ended).toMatchObject({
    code: 0,
    stdout: '',
  });
  await project.run();
  expect(await project.sql('select sum(reward) as reward, count(words) as words from stage.short')).toEqual([
    { reward: 10, words: 10 },
  ]);
  for (const task of ['./change.ts', './guess.ts', './count.ts'])
    expect((await project.cli(['audit', task])).code).toBe(0);
});

test('the gallery is current: if not, run "node scripts/gallery.mjs > docs/gallery.md"', async () => {
  const { stdout, stderr } = await start(process.execPath, ['scripts/gallery.mjs'], ROOT).ended;
  expect(stdout, stderr).toBe(readFileSync(join(ROOT, 'docs/gallery.md'), 'utf8'));
});
