import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { report } from 'rollmill';
import { afterAll, expect, onTestFinished, type TestContext, test } from 'vitest';
import { need, program } from '../support/environment.ts';
import { Project } from '../support/project.ts';
import { failure, mockServer, qaProject, rightAnswer } from '../support/server.ts';

const HOSTILE = `</pre></title></svg>"'><script>document.title = "taken"</script><img src="x.png" onerror="document.title = 1">`;

let browser: Browser | undefined;
afterAll(() => browser?.close());

/** Opens the latest run's report on a phone, and lists whatever the page requests or complains of. */
async function open(context: TestContext, project: Project, options: BrowserContextOptions = {}) {
  const executablePath = need(context, program('chromium', 'chromium-browser', 'google-chrome'), 'Chromium');
  browser ??= await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 375, height: 800 }, ...options });
  onTestFinished(() => page.close());
  const url = pathToFileURL(
    await report({ store: project.path('.rollmill'), out: project.path('r.html') }),
  ).href;
  const events: string[] = [];
  page.on('request', (request) => request.url() !== url && events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  page.on('pageerror', (error) => events.push(error.message));
  await page.goto(url);
  return { page, events };
}

const textOf = async (page: Page, selector: string) =>
  (await page.locator(selector).allTextContents()).join('\n');

const widthWithAllOpen = (page: Page) =>
  page.evaluate(
    `for (const part of document.querySelectorAll('details')) part.open = true; document.documentElement.scrollWidth`,
  );

/** Of 200 questions, the second night gets 0 to 39 wrong, fails on 40, and mends 199. */
async function twoNights() {
  const server = await mockServer((call) => {
    if (call.body.model === 'first') return call.index === 199 ? 'The answer is 0.' : rightAnswer(call);
    if (call.index === 40) return failure(400, 'Too long');
    return call.index < 40 ? `It is -1, said night two.` : rightAnswer(call);
  });
  const project = qaProject(server.url, 200, {
    model: { price: { input: 1000, output: 0 }, maxTokens: 50 },
    rollout: { model: ['m', 'expert'], samples: 2 },
    top: { gates: [{ name: 'all right', sql: 'select min(reward) = 1 from results' }] },
  });
  const set = { 'models.expert': { provider: 'scripted', policy: 'expert' } };
  await project.run({ set: { ...set, 'models.m.model': 'first' } });
  await project.run({ set });
  return project;
}

test('the top says what changed and what it cost, and leads to the problems that flipped', async (context) => {
  const { page, events } = await open(context, await twoNights(), { viewport: { width: 1200, height: 800 } });
  const [gates, change, cost, failures] = await page.locator('.card').allInnerTexts();
  expect(gates).toMatch(/1 of 1 failed\s+all right/);
  // Of the 199 problems that both nights scored, 198 were right, and now 159.
  expect(change).toMatch(/1 real drop\s+m on qa 0\.995 → 0\.799/);
  expect(cost).toMatch(/\$3\.98\s+Last run: \$4\.00\s+400 calls/);
  expect(failures).toContain('2 rows');
  expect(await textOf(page, '#change')).toMatch(
    /-0\.196.*199 paired.*40 worse, 1 better.*models\.m\.model first → mock/s,
  );
  expect(await textOf(page, '#failures')).toContain('Too long');
  expect(await textOf(page, '#pipeline .stage')).toMatch(/798 kept.*2 failed/);
  expect(await textOf(page, '#transcripts')).toMatch(
    /120 of the run's 200 problems.*got better: 1 of 1; has a failure: 1 of 1/,
  );

  const problems = page.locator('.problem:visible');
  expect(await problems.count()).toBe(20);
  await page.getByRole('button', { name: 'Show more' }).click();
  expect(await problems.count()).toBe(60);
  await page.getByRole('link', { name: '1 better' }).click();
  expect(await problems.allInnerTexts()).toEqual([expect.stringContaining('What is 199 + 1?')]);
  await problems.locator('summary').click();
  const samples = page.locator('.sample:visible');
  expect(await samples.locator('h4').allInnerTexts()).toEqual(['m', 'm', 'last run m', 'last run m']);
  expect(await samples.last().innerText()).toContain('The answer is 0.');
  const boxes = await Promise.all((await samples.all()).map((sample) => sample.boundingBox()));
  expect(new Set(boxes.map((box) => box?.y)).size).toBe(1);

  await page.getByLabel('Problem').selectOption('');
  await page.getByLabel('Model').selectOption('expert');
  expect(await samples.locator('h4').allInnerTexts()).toEqual(['expert scripted', 'expert scripted']);
  await page.getByLabel('Model').selectOption('');
  await page.getByLabel('Outcome').selectOption('failed');
  expect(await problems.allInnerTexts()).toEqual([expect.stringContaining('What is 40 + 1?')]);
  await page.getByLabel('Search').fill('WHAT IS 199');
  expect(await textOf(page, 'output')).toBe('0 of 120 match');
  await page.getByLabel('Outcome').selectOption('');
  expect(await problems.count()).toBe(1);
  expect(events).toEqual([]);
});

test('text stays text on a phone, in both schemes and without scripts, and all SQL runs as it stands', async (context) => {
  const server = await mockServer((call) =>
    call.index === 0
      ? failure(400, HOSTILE)
      : call.index % 2
        ? rightAnswer(call)
        : `\n${HOSTILE}${'x'.repeat(500)}`,
  );
  const literal = `'${HOSTILE.replaceAll("'", "''")}'`;
  const names = [HOSTILE, ...Array.from({ length: 7 }, (_, index) => `${'long'.repeat(20)}${index}`)];
  const project = qaProject(server.url, 4, {
    rollout: { from: ['made', 'sums'], model: names, samples: 2, system: HOSTILE },
    stages: { sums: { use: 'generate', task: 'arithmetic', count: 6, difficulty: { easy: 1, hard: 1 } } },
    top: {
      name: HOSTILE,
      maxFailureRate: 1,
      models: Object.fromEntries(
        names.map((name) => [name, { provider: 'openai', model: name, baseUrl: server.url }]),
      ),
      gates: [{ name: HOSTILE, sql: `select false, ${literal}` }],
      sections: [
        {
          title: HOSTILE,
          note: HOSTILE,
          sql: `select ${literal} as "<i>""", -1 as v, 'nan'::double as w`,
          bars: ['v', 'w'],
        },
        { title: 'Lines', sql: `select ${literal} as x, 1 as y`, line: { x: 'x', y: 'y', by: 'x' } },
      ],
    },
  });
  await project.run();
  await project.run({ fresh: ['replies'] });

  const backgrounds = new Set<unknown>();
  for (const colorScheme of ['light', 'dark'] as const) {
    const { page, events } = await open(context, project, { colorScheme });
    expect(await page.title()).toBe(`${HOSTILE}: rollmill report`);
    expect(await page.locator('img, script:not([type=module]), [onerror], main i:not(.swatch)').count()).toBe(
      0,
    );
    expect(await page.locator('.sample pre').allTextContents()).toContainEqual(
      expect.stringContaining(HOSTILE),
    );
    await page.getByLabel('Model').selectOption(HOSTILE);
    expect(await page.locator('.sample:not([hidden])').count()).toBe(10 * 2);
    expect(await widthWithAllOpen(page)).toBe(375);
    backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    expect(events).toEqual([]);
    // The policy stops even a script that did get in.
    await page.evaluate(
      `document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = 2' }))`,
    );
    expect(await page.title()).not.toBe('2');
  }
  expect(backgrounds.size).toBe(2);

  const { page } = await open(context, project, { javaScriptEnabled: false });
  expect(await page.locator('.filters').isVisible()).toBe(false);
  await page.locator('.problem > summary').last().click();
  expect(await page.locator('.sample:visible').count()).toBe(16);
  expect(await textOf(page, 'main')).not.toContain('Its query failed');
  const figures = page.locator('section.figure');
  expect(await figures.filter({ hasNot: page.locator('pre[data-run]') }).count()).toBe(0);
  expect(await figures.count()).toBe(12);
  for (const block of await page.locator('pre[data-run]').all()) {
    const [run, sql] = [await block.getAttribute('data-run'), (await block.textContent()) ?? ''];
    expect(await project.sql(sql, run || undefined), sql).not.toEqual([]);
  }
});

test('an episode can be stepped through', async (context) => {
  const project = new Project({
    'pipeline.yaml': {
      models: {
        bot: { provider: 'scripted', policy: 'convention' },
        mate: { provider: 'scripted', policy: 'literal' },
      },
      stages: {
        deals: { use: 'generate', task: 'hanabi-game', count: 1, options: { players: 2, maxTurns: 4 } },
        games: { use: 'rollout', from: 'deals', model: 'bot', partners: 'mate' },
        scored: { use: 'score', from: 'games' },
      },
    },
  });
  await project.run();
  const { page, events } = await open(context, project);
  await page.locator('.problem > summary').click();
  const steps = await page.locator('.step > summary').allInnerTexts();
  expect(steps).toEqual(
    [/Step 0 · seat 0/, /Step 1 · seat 1 · mate scripted/, /Step 2/, /Step 3.*step limit/].map((step) =>
      expect.stringMatching(step),
    ),
  );
  for (const name of ['Next', 'Next', 'Next', 'Previous']) await page.getByRole('button', { name }).click();
  expect(await textOf(page, '.step[open]')).toMatch(/^Step 1.*The game now \(turn 2\).*"action"/s);
  expect(await widthWithAllOpen(page)).toBe(375);
  expect(events).toEqual([]);
});

const HUGE = "'First' + '<'.repeat(9000) + '😀Last'";

test.for([
  [
    'replies',
    `policies: { expert: () => ${HUGE} }`,
    70,
    26,
    /8,010 characters left out.*24 of its 26 rollouts/s,
  ],
  [
    'episodes',
    `environment: { reset: () => ({}), render: () => ${HUGE}, parse: () => ({ action: 1 }), maxSteps: () => 130,
      step: () => ({ reward: 0, terminated: false }), policies: { expert: () => 1 }, say: () => 'On.' }`,
    4,
    3,
    /Step 59<.*10 steps left out.*Step 129</s,
  ],
] as const)(
  'the file stays under 10 MB with huge %s, and keeps both ends of each',
  async ([, playing, count, samples, cut]) => {
    const project = new Project({
      'task.mjs': `import { defineTask, z } from 'rollmill';
      export default defineTask({ name: 'long', summary: 'Long.', data: z.object({ n: z.int() }),
        generate: (random) => ({ n: random.int(0, 1e9) }), prompt: () => 'Go.', score: () => 1, ${playing} });`,
      'pipeline.yaml': {
        report: 'r.html',
        models: { m: { provider: 'scripted', policy: 'expert' } },
        stages: {
          made: { use: 'generate', task: './task.mjs', count },
          replies: { use: 'rollout', from: 'made', model: 'm', samples },
          scored: { use: 'score', from: 'replies' },
        },
      },
    });
    await project.run();
    expect(statSync(project.path('r.html')).size).toBeLessThan(10e6);
    const page = project.read('r.html').replaceAll('&#60;', '');
    expect(/First<span class="gap">[^<]*<\/span>😀Last/.test(page) && cut.test(page)).toBe(true);
  },
);
