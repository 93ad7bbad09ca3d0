import { diff, listRuns } from 'rollmill';
import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';
import { type Mark, marked, markedProject } from '../support/scores.ts';

const range = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);

test('case 24: two runs that share 90 of 100 problems', async () => {
  // Before: 0 to 99, right below 60. After: 10 to 109, right below 50 and at 70, with no reply to 98 and 99.
  const project = markedProject(range(0, 100).map((at): Mark => [at, at < 60 ? 1 : 0]));
  const before = await project.run();
  const score = (at: number) => (at === 98 || at === 99 ? null : at < 50 || at === 70 ? 1 : 0);
  project.write('rows.jsonl', marked(range(10, 110).map((at): Mark => [at, score(at)])));
  const after = await project.run({ set: { 'stages.replies.system': 'Be brief.' } });

  const comparison = JSON.parse(
    (await project.cli(['diff', after.id, before.id, '--format', 'json'])).stdout,
  );
  const mean = -9 / 88;
  const error = Math.sqrt((11 - 88 * mean ** 2) / 87 / 88);
  expect(comparison.results).toMatchObject([
    {
      shared: 88,
      better: 1,
      worse: 10,
      onlyA: 10,
      onlyB: 10,
      unscoredA: 2,
      unscoredB: 0,
      rewardA: 41 / 88,
      rewardB: 50 / 88,
    },
  ]);
  expect(comparison.results[0].high).toBeCloseTo(mean + 1.987608 * error, 5);
  const prompts = comparison.flipped.map((flip: { prompt: string }) => Number(/\d+/.exec(flip.prompt)?.[0]));
  expect(prompts.toSorted()).toEqual([...range(50, 60), 70]);
  expect(prompts.at(-1)).toBe(70);
  expect(comparison.settings).toEqual([{ path: 'stages.replies.system', a: 'Be brief.', b: null }]);
  expect(comparison.changed).toEqual(['the file rows.jsonl']);

  const { stdout } = await project.cli(['diff']);
  expect(stdout).toMatch(/qa +logged +88 +0.466 +0.568 +-0.102 +-0.174 to -0.030 +A is worse/);
  expect(stdout).toContain('Flipped problems (6 of 11)');

  const itself = await diff('latest', 'latest', { store: project.path('.rollmill') });
  expect(itself).toMatchObject({
    results: [{ difference: 0, low: 0, high: 0, shared: 98 }],
    flipped: [],
    settings: [],
  });
});

test('two problems that both flipped are too few for a verdict', async () => {
  const marks = (score: 0 | 1) => range(0, 2).map((at): Mark => [at, score]);
  const project = markedProject(marks(1));
  await project.run();
  project.write('rows.jsonl', marked(marks(0)));
  await project.run();
  expect((await project.cli(['diff'])).stdout).toContain('too few to tell');
});

const players = (name = 'nightly') => ({
  name,
  models: {
    'qwen:7b': { provider: 'scripted', policy: 'expert' },
    guess: { provider: 'scripted', policy: 'random' },
  },
  stages: {
    made: { use: 'generate', task: 'arithmetic', count: 20, difficulty: 'hard' },
    replies: { use: 'rollout', from: 'made', model: ['qwen:7b', 'guess'] },
    scored: { use: 'score', from: 'replies' },
  },
  gates: [{ name: 'size', sql: 'select count(*) <= 40 from results' }],
});

test('two models of one run are compared, and a changed scorer is pointed out', async () => {
  const project = new Project({ 'pipeline.yaml': players() });
  const store = project.path('.rollmill');
  await project.run();
  for (const names of [
    ['qwen:7b', 'guess'],
    ['latest:qwen:7b', 'latest:guess'],
  ]) {
    const { results, settings } = await diff(names[0], names[1], { store });
    expect(results).toMatchObject([
      { a: { model: 'qwen:7b' }, b: { model: 'guess' }, difference: 1, better: 20 },
    ]);
    expect(settings).toEqual([{ path: 'model.policy', a: 'expert', b: 'random' }]);
  }
  await expect(diff('latest:gues', 'guess', { store })).rejects.toThrow(/Did you mean "guess"/);

  await project.run({ set: { 'stages.scored.weights.correct': 2 } });
  expect((await project.cli(['diff'])).stdout).toContain(
    'not scored alike. They differ in the weights of "arithmetic"',
  );
});

test('latest, previous, last-good and tags name runs within one pipeline', async () => {
  const project = new Project({ 'pipeline.yaml': players(), 'other.yaml': players('other') });
  const store = project.path('.rollmill');
  const first = await project.run({ tag: ['v1'] });
  const good = await project.run({ set: { 'stages.made.count': 19 } });
  await project.cli(['run', 'other.yaml']);
  const failed = await project.run({ set: { 'stages.made.count': 30 } });
  await project.run({ limit: 2 });
  const latest = await project.run({ set: { 'stages.made.count': 31 } });
  const named = async (run: string) => (await project.column('select distinct run from results', run))[0];
  expect(await Promise.all(['latest', 'previous', 'last-good', 'v1'].map(named))).toEqual(
    [latest, failed, good, first].map(({ id }) => id),
  );

  // Beside a run, the names count back from it.
  expect((await diff('last-good', good.id, { store })).a.run).toBe(first.id);
  expect(await diff('last-good', 'v1', { store }).catch(String)).toContain('no run of "nightly"');

  expect((await project.cli(['tag', 'v1', '--run', 'last-good'])).stdout).toContain(good.id);
  expect(listRuns({ store, pipeline: 'nightly' }).map(({ tags }) => tags.join())).toEqual([
    '',
    'v1',
    '',
    '',
    '',
  ]);
  const elsewhere = await project.cli(['sql', 'select 1', '--run', 'v1', '--pipeline', 'other']);
  expect(elsewhere).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('The pipeline "nightly" has that tag'),
  });
  expect((await project.cli(['views', '--run', 'previous', '--pipeline', 'other'])).stderr).toContain(
    'no earlier finished run',
  );
  expect((await project.cli(['tag', 'previous'])).code).toBe(2);
  expect((await project.cli(['tag', 'v1', '--remove'])).code).toBe(0);
  await expect(named('v1')).rejects.toThrow('There is no run "v1"');
});

test('in Markdown, prompts and settings stay text', async () => {
  const hostile = '<img src=x> | [a](http://b.test) @team #12 `c` **d**\n# e';
  const project = markedProject([]);
  const rows = (said: string) => `${JSON.stringify({ question: hostile, answer: '1', group: 'g', said })}\n`;
  project.write('rows.jsonl', rows('1'));
  await project.run();
  project.write('rows.jsonl', rows('2'));
  await project.run({ set: { 'stages.replies.system': hostile } });
  const { stdout } = await project.cli(['diff', '--format', 'markdown']);
  expect(stdout).toContain('| setting | A | B |\n| --- | --- | --- |');
  expect(stdout).not.toMatch(/[<>`*[\]]|@team|:\/\/|(?<!&)#12|^#/m);
  const shown = stdout.replace(/&#(\d+);/g, (_, code) => (code === '8288' ? '' : String.fromCharCode(code)));
  expect(shown).toContain(hostile.replace('\n', ' '));
});
