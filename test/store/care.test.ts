import { cpSync, readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { gc, verify } from 'rollmill';
import { expect, test } from 'vitest';
import { size } from '../support/environment.ts';
import { jsonl, type Project, questions } from '../support/project.ts';
import { runPython } from '../support/python.ts';
import { mockServer, qaProject } from '../support/server.ts';

const ROWS = 'select rollout_id, reply, reward from results';
const filesIn = (project: Project, folder: string, ending = '') =>
  readdirSync(project.path('.rollmill', folder))
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => project.path('.rollmill', folder, name));

function flip(path: string, place: number) {
  const bytes = readFileSync(path);
  const at = Math.floor(place * bytes.length);
  bytes[at] = (bytes[at] as number) ^ 1;
  writeFileSync(path, bytes);
}

test('verify finds any flipped bit, and the next run gives the same rows for at most the replies that were hit', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 40);
  const store = project.path('.rollmill');
  await project.run();
  const rows = await project.sql(ROWS);
  expect(await project.cli(['verify'])).toMatchObject({
    code: 0,
    stdout: 'Checked 3 shards, 40 calls and 1 run. All are whole.\n',
  });
  cpSync(store, project.path('whole'), { recursive: true });

  const kinds = [
    ['shards', ''],
    ['keys', ''],
    ['journal', '.jsonl'],
    ['journal', '.index'],
  ] as const;
  const place = fc.integer({ min: 0, max: 9999 }).map((at) => at / 10_000);
  for (const [folder, ending] of kinds) {
    await fc.assert(
      fc.asyncProperty(fc.nat(), place, async (which, at) => {
        rmSync(store, { recursive: true });
        cpSync(project.path('whole'), store, { recursive: true });
        const files = filesIn(project, folder, ending);
        flip(files[which % files.length] as string, at);
        expect((await verify({ store })).damage).not.toEqual([]);
        // With no shard to go by, every reply has to come from the journal.
        if (folder === 'journal') rmSync(project.path('.rollmill/keys'), { recursive: true });
        expect((await project.run()).calls).toBeLessThanOrEqual(ending === '.jsonl' ? 2 : 0);
        expect(await project.sql(ROWS)).toEqual(rows);
        expect((await verify({ store })).damage).toEqual([]);
      }),
      { seed: 3, numRuns: size(3, 100), endOnFailure: true },
    );
  }
});

test('verify names what is missing or cut short, and exits 3', async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 40);
  const { id } = await project.run();
  rmSync(filesIn(project, 'shards')[0] as string);
  const [segment = ''] = filesIn(project, 'journal', '.jsonl');
  truncateSync(segment, readFileSync(segment, 'utf8').split('\n').slice(0, 30).join('\n').length + 1);
  const { code, stdout } = await project.cli(['verify']);
  expect(code).toBe(3);
  expect(stdout).toContain(`it is missing (rows of run ${id})`);
  expect(stdout).toContain('10 of its replies are cut off');
  expect((await project.cli(['sql', 'select * from problems, rollouts, results'])).stderr).toContain(
    'rollmill verify',
  );
  expect((await project.cli(['verify', '--store', 'nowhere'])).code).toBe(2);
  expect(project.has('nowhere')).toBe(false);
});

/** Five nights. Each has the first ten questions, and ten of its own. */
async function fiveNights() {
  const server = await mockServer();
  const project = qaProject(server.url, 10, {
    stages: {
      tonight: { use: 'load', task: 'qa', path: 'tonight.jsonl' },
      replies: { use: 'rollout', from: ['made', 'tonight'], model: 'm' },
    },
  });
  async function night(number: number, options = {}) {
    project.write('tonight.jsonl', jsonl(questions(10 * number + 10).slice(-10)));
    return project.run(options);
  }
  const ids: string[] = [];
  for (const number of [1, 2, 3, 4, 5])
    ids.push((await night(number, { tag: number === 2 ? ['v1'] : [] })).id);
  return { project, night, ids, store: project.path('.rollmill') };
}

test('gc frees old rows, and keeps tagged runs, means, every reply and all that a rerun needs', async () => {
  const { project, night, ids, store } = await fiveNights();
  // New weights rest on shards of the old ones, which this run's manifest does not list.
  const set = { 'stages.scored.weights.correct': 2 };
  const last = await night(5, { set });
  const before = filesIn(project, 'shards');
  const counted = await gc({ store, keep: 1, dryRun: true });
  expect(filesIn(project, 'shards')).toEqual(before);
  expect(await gc({ store, keep: 1 })).toEqual(counted);
  expect(counted).toMatchObject({
    kept: [ids[1], last.id],
    freed: [ids[0], ...ids.slice(2)],
    shards: 9,
    replies: 0,
  });

  expect((await verify({ store })).damage).toEqual([]);
  expect(await project.column('select count(*) from results', 'v1')).toEqual([20]);
  expect(await project.column('select count(*) from results', 'all')).toEqual([40]);
  expect(await project.column('select reward from metrics order by run')).toEqual([1, 1, 1, 1, 1, 2]);
  await expect(project.sql('select * from results', ids[0])).rejects.toThrow('gc has freed');
  expect(await night(5, { set })).toMatchObject({ built: 0 });
  expect(await night(3)).toMatchObject({ calls: 0, status: 'complete' });
});

test('gc --replies drops only the replies that no kept run uses', async () => {
  const { project, night } = await fiveNights();
  const { stdout } = await project.cli(['gc', '--keep', '1', '--replies']);
  expect(stdout).toContain('the rows of 3 runs, and 20 paid replies');
  rmSync(project.path('.rollmill/shards'), { recursive: true });
  expect([(await night(5)).calls, (await night(2)).calls, (await night(3)).calls]).toEqual([0, 0, 10]);
});

test("gc --replies keeps what a kept run uses after verify has set that run's records aside", async () => {
  const server = await mockServer();
  const project = qaProject(server.url, 10);
  const store = project.path('.rollmill');
  await project.run();
  await project.run();
  for (const key of filesIn(project, 'keys')) flip(key, 0.5);
  await verify({ store });
  expect(await gc({ store, keep: 1, replies: true })).toMatchObject({ replies: 0 });
  expect(await project.run()).toMatchObject({ calls: 0 });
});

test("Python's DuckDB opens the same views of a store that has moved", async (context) => {
  const server = await mockServer();
  const project = qaProject(server.url, 20, {
    stages: {
      best: { use: 'select', from: 'scored', where: 'ordinal < 15' },
      'sft-out': { use: 'export', from: 'best', format: 'chat', to: 'out' },
    },
  });
  await project.run();
  expect((await project.cli(['views', '--run', 'all'])).stdout).toContain('create or replace view "results"');
  renameSync(project.path('.rollmill'), project.path("it's moved"));
  expect(await runPython(context, project, 'open_views.py', [project.path("it's moved")])).toEqual({
    reward: 1,
    chance: expect.closeTo(0.916667, 6),
    counts: expect.objectContaining({
      'main.results': 20,
      'main.calls': 20,
      'main.dropped': 5,
      'main.steps': 0,
      'main.runs': 1,
      'main.metrics': 1,
      'stage.sft-out': 15,
    }),
  });
});
