import { readdirSync } from 'node:fs';
import { readLines } from './environment.ts';
import { jsonl, Project } from './project.ts';

export const system = (content: string) => ({ role: 'system', content });
export const user = (content: string) => ({ role: 'user', content });
export const assistant = (content: string) => ({ role: 'assistant', content });

/** A reply earns the number that it ends with. With none, the scorer throws. */
const TASK = `import { defineTask, z } from 'rollmill';
export default defineTask({
  name: 'own', summary: 'A task of the tests.',
  data: z.object({ n: z.int(), chat: z.array(z.any()).optional() }),
  prompt: ({ n, chat }) => chat ?? 'Say ' + n,
  answer: ({ n }) => String(n),
  score: (_, { text }) => ({ criteria: { points: Number(/-?[\\d.]+(?=\\s*$)/.exec(text)[0]) } }),
  weights: { points: 1 },
});`;

export interface Logged {
  n: number;
  said: string | null;
  chat?: object[];
}

/** Each export goes from `scored` to a folder of its own name, as JSONL. */
export const exportStages = (exports: Record<string, object>) =>
  Object.fromEntries(
    Object.entries(exports).map(([name, settings]) => [
      name,
      { use: 'export', from: 'scored', file: 'jsonl', to: name, ...settings },
    ]),
  );

/** Scores the replies that `rows` hold. */
export const loggedProject = (rows: Logged[], stages: object, rollout = {}) =>
  new Project({
    'task.ts': TASK,
    'rows.jsonl': jsonl(rows),
    'pipeline.yaml': {
      maxFailureRate: 1,
      models: { logged: { provider: 'column', column: 'said' } },
      stages: {
        made: { use: 'load', task: './task.ts', path: 'rows.jsonl' },
        replies: { use: 'rollout', from: 'made', model: 'logged', ...rollout },
        scored: { use: 'score', from: 'replies' },
        ...stages,
      },
    },
  });

export const dataFiles = (project: Project, folder: string, split = '') =>
  readdirSync(project.path(folder, 'data'))
    .filter((name) => name.startsWith(split))
    .toSorted()
    .map((name) => project.path(folder, 'data', name));

export const exported = (project: Project, folder: string, split = '') =>
  dataFiles(project, folder, split).flatMap(readLines);

/** How many rows a stage dropped, by reason. */
export const dropped = (run: Awaited<ReturnType<Project['run']>>, stage: string) =>
  Object.fromEntries(
    run.stages
      .find(({ name }) => name === stage)
      ?.tally.reasons.map(({ reason, count }) => [reason, count]) ?? [],
  );
