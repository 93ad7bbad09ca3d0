import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../schemas/errors.ts';
import { assertWritable } from '../store/writable.ts';

const FILES: Record<string, string> = {
  'pipeline.yaml': `name: starter
seed: 1
report: out/report.html

models:
  # This player is scripted, so the pipeline runs with no key. For a real model, use one of these:
  #   solver: { provider: openai, model: my-model, baseUrl: "http://127.0.0.1:8000/v1" }
  #   solver: { provider: local, model: HuggingFaceTB/SmolLM2-135M-Instruct, maxTokens: 256 }
  solver: { provider: scripted, policy: expert }

stages:
  made: { use: generate, task: ./sort-task.ts, count: 50, difficulty: easy }
  loaded: { use: load, task: qa, path: questions.csv }
  replies: { use: rollout, from: [made, loaded], model: solver, samples: 2 }
  scored: { use: score, from: replies }
  best: { use: select, from: scored, where: reward >= 1, split: { train: 0.9, test: 0.1 } }
  sft: { use: export, from: best, format: chat, file: jsonl, to: out/sft }

gates:
  - { name: some replies are right, sql: select avg(reward) > 0 from results }
`,
  'questions.csv': `question,answer,topic
A train covers 180 km in 2.5 hours. What is its mean speed in km/h?,72,speed
What fraction of a day is 9 hours?,3/8,time
Which gas makes up most of the air?,nitrogen,science
`,
  'sort-task.ts': `import { defineTask, z } from 'rollmill';

const sorted = (numbers: number[]): string => numbers.toSorted((a, b) => a - b).join(' ');

export default defineTask({
  name: 'sort',
  summary: 'Put numbers in rising order.',
  data: z.object({ numbers: z.array(z.int()) }),
  generate: (random, difficulty) => ({
    numbers: Array.from({ length: 3 + difficulty }, () => random.int(1, 99)),
  }),
  prompt: ({ numbers }) => \`Sort these, smallest first, on your last line: \${numbers.join(' ')}\`,
  answer: ({ numbers }) => sorted(numbers),
  score({ numbers }, reply) {
    const extracted = reply.text.trim().split('\\n').at(-1)?.match(/\\d+/g)?.join(' ') ?? null;
    const correct = extracted === sorted(numbers);
    return { criteria: { correct: Number(correct) }, correct, extracted };
  },
  weights: { correct: 1 },
  policies: {
    expert: ({ numbers }) => sorted(numbers),
    random: ({ numbers }, random) => random.shuffle(numbers).join(' '),
  },
  cheats: {
    'every number': { reply: () => Array.from({ length: 99 }, (_, i) => i + 1).join(' '), atMost: 0 },
  },
});
`,
};

/** Writes a starter project, and gives the paths of its files. It overwrites nothing. */
export function init(folder: string): string[] {
  const paths = Object.keys(FILES).map((name) => join(folder, name));
  const taken = paths.find((path) => existsSync(path));
  if (taken)
    throw new UsageError(`${taken} already exists. Give another folder, as in "rollmill init my-data".`);
  assertWritable(folder);
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(FILES))
    writeFileSync(join(folder, name), content, { flag: 'wx' });
  return paths;
}
