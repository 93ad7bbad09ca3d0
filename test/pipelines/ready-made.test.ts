import { expect, test } from 'vitest';
import { referenceFile, size } from '../support/environment.ts';
import { readQuestion, served } from '../support/judge.ts';
import { Project } from '../support/project.ts';
import { MODEL_CACHE, SMOLLM, smolLm } from '../support/real-model.ts';
import { mockServer } from '../support/server.ts';

test.for([
  ['philosophy', ['thinker', 'judge'], 16],
  ['style', ['author'], 8],
  ['template', ['small'], 8],
  ['topics', ['small', 'judge'], 8],
] as const)('%s runs to its export with served models in place of its own', async ([name, models, rows]) => {
  const server = await mockServer((call) => {
    const { text, say } = readQuestion(call);
    const count = server.calls.length;
    if (text.includes('VERDICT')) return say(text.includes('<reply_a>') ? 'A' : 8);
    if (text.includes('two questions'))
      return JSON.stringify({ questions: [`Why ${count}?`, `How ${count}?`] });
    return text.includes('Review:') ? '{"sentiment": "positive"}' : `Reply ${count}.`;
  });
  const sets = models.flatMap((model) => ['--set', `models.${model}=${JSON.stringify(served(server.url))}`]);
  const { code, stdout } = await new Project().cli(['run', name, '--json', ...sets]);
  expect({ code, exports: JSON.parse(stdout).exports }).toMatchObject({
    code: 0,
    exports: [{ rows, published: true }],
  });
});

test.for(['punchline', 'completion'])('%s runs with no key on the embedded model', async (name, context) => {
  await smolLm(context);
  const project = new Project();
  const quick = [
    '--limit',
    String(size(2, 16)),
    '--set',
    `models.small.maxTokens=${size(12, 80)}`,
    '--set',
    'models.small.threads=1',
  ];
  expect((await project.cli(['run', name, ...quick], { ROLLMILL_CACHE: MODEL_CACHE })).code).toBe(0);
  const [counts] = await project.sql(
    'select count(*) as rows, count(reward) as scored, count(improvement) as reasoned from results',
  );
  expect(counts?.scored).toBe(counts?.rows);
  expect(counts?.reasoned).toBeGreaterThan(1);
});

test('on real jokes and a real model, helpful reasoning beats unrelated reasoning, which beats none', async (context) => {
  const path = referenceFile(context, 'environments/reddit-jokes.csv');
  await smolLm(context);
  const policies = ['hints', 'random', 'silent'];
  const project = new Project({
    'pipeline.yaml': {
      models: {
        reference: { provider: 'local', model: SMOLLM, threads: 1 },
        ...Object.fromEntries(policies.map((policy) => [policy, { provider: 'scripted', policy }])),
      },
      stages: {
        jokes: { use: 'load', task: 'punchline', path },
        replies: { use: 'rollout', from: 'jokes', model: policies },
        scored: { use: 'score', from: 'replies' },
      },
    },
  });
  await project.run({ limit: size(8, 35) });
  const [helpful, unrelated, absent] = await project.column(
    'select avg(reward) from results group by model order by model',
  );
  expect(helpful).toBeGreaterThan(0.4);
  expect(unrelated).toBeLessThan(0.1);
  expect(unrelated).toBeGreaterThan(-1);
  expect(absent).toBe(-1);
});
