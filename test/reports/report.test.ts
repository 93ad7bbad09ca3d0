import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { need, program } from '../support/environment.ts';
import { mockServer, qaProject, rightAnswer } from '../support/server.ts';

const HOSTILE = '</pre><script>document.title = "taken"</script><img src="x.png">';

test('the report shows rewards and replies in a browser, fetches nothing, and keeps text as text', async (context) => {
  const executablePath = need(context, program('chromium', 'chromium-browser', 'google-chrome'), 'Chromium');
  const server = await mockServer((call) =>
    call.prompt.includes('+ 1?') && call.index < 3 ? rightAnswer(call) : HOSTILE,
  );
  const project = qaProject(server.url, 4, {
    rollout: { from: ['made', 'sums'] },
    stages: { sums: { use: 'generate', task: 'arithmetic', count: 20, difficulty: { easy: 1, hard: 1 } } },
    top: { name: '<b>nightly</b>' },
  });
  await project.run();
  expect((await project.cli(['report', '--out', 'pages/r.html'])).code).toBe(0);

  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(project.path('pages/r.html')).href);

  expect(await page.title()).toBe('<b>nightly</b>: rollmill report');
  const [byModel, byLevel] = await page.locator('tbody').allInnerTexts();
  expect(byModel).toMatch(/qa\s+m\s+0\.750\s+75\.0%\s+4/);
  expect(byLevel).toMatch(/2 easy.*5 hard/s);
  await page.locator('.sample summary').first().click();
  expect(await page.locator('.sample').first().innerText()).toContain(HOSTILE);
  expect(requests.length).toBe(1);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
});
