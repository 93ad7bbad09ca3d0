// Makes docs/report.png: a small real model answers the same sums in five runs, each at a higher temperature.
// Usage, after a build: node scripts/report-picture.mjs CHROMIUM [FOLDER]
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { listRuns, report, run } from 'rollmill';

const [executablePath, folder = '.cache/report-picture'] = process.argv.slice(2);
const store = resolve(folder);

const pipeline = (temperature) => ({
  name: 'sums',
  seed: 1,
  models: {
    smollm2: { provider: 'local', model: 'HuggingFaceTB/SmolLM2-135M-Instruct', threads: 1, temperature },
    expert: { provider: 'scripted', policy: 'expert' },
  },
  stages: {
    made: {
      use: 'generate',
      task: 'arithmetic',
      count: 48,
      difficulty: { very_easy: 3, easy: 2, pretty_easy: 1 },
      options: { instruction: '' },
    },
    replies: { use: 'rollout', from: 'made', model: ['smollm2', 'expert'], samples: 4, maxTokens: 32 },
    scored: { use: 'score', from: 'replies' },
    best: { use: 'select', from: 'scored', where: 'reward >= 1' },
  },
  gates: [
    { name: 'the expert is always right', sql: "select min(reward) = 1 from results where model = 'expert'" },
  ],
});

const done = existsSync(store) ? listRuns({ store }).filter(({ status }) => status === 'complete').length : 0;
for (const temperature of [0.1, 0.2, 0.3, 0.4, 1.2].slice(done)) await run(pipeline(temperature), { store });
const path = await report({ store, out: join(store, 'report.html') });

const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1120, height: 800 } });
await page.goto(pathToFileURL(path).href);
const { y: height } = await page.getByRole('heading', { name: 'By difficulty' }).locator('..').boundingBox();
await page.screenshot({ path: 'docs/report.png', fullPage: true, clip: { x: 0, y: 0, width: 1120, height } });
await browser.close();
