import { execFileSync } from 'node:child_process';
import { tableFromIPC } from 'apache-arrow';
import { queryArrow, run } from 'rollmill';
import { expect, test } from 'vitest';
import { need, parseLines, program } from '../support/environment.ts';
import { CLI, Project, start } from '../support/project.ts';
import { sumsPipeline, sumsProject, taskSource } from '../support/tasks.ts';

test.for(['run', 'sql', 'score', 'replay', 'tasks', 'audit', 'runs', 'init', 'report'])(
  '%s --help has an example',
  async (name) => {
    const { code, stdout } = await new Project().cli([name, '--help']);
    expect([code, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Examples?:\\n  rollmill ${name}`))]);
  },
);

test('init writes a project that runs and passes its audit, and overwrites nothing', async () => {
  const project = new Project();
  await project.cli(['init', 'mine']);
  const { code, stdout, stderr } = await project.cli(['run', 'mine/pipeline.yaml']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/sort +solver \(scripted\) +100 +100 +0 +1\.000/);
  expect(stdout).toContain('Export: mine/out/sft (106 rows)');
  expect(stdout).toContain('Try next:');
  expect(stderr).toContain('replies: 106 rows, done, $0.00, 0 failed');
  expect((await project.cli(['audit', 'mine/sort-task.ts'])).code).toBe(0);
  expect((await project.cli(['init', 'mine'])).code).toBe(2);
});

test('on a terminal, progress is a table that redraws itself', async (context) => {
  const script = need(
    context,
    process.platform === 'linux' ? program('script') : undefined,
    'script from util-linux',
  );
  const command = `stty rows 24 cols 100; '${process.execPath}' '${CLI}' run pipeline.yaml`;
  const { stdout } = await start(script, ['-qec', command, '/dev/null'], sumsProject(3).folder, {
    TERM: 'xterm',
  }).ended;
  expect(stdout).toMatch(/stage +rows +rate +left +cost +failed/);
  expect(stdout).toContain('\u001b[2K');
});

test('a pipeline is the same in YAML, JSON, TypeScript and in hand', async () => {
  const pipeline = sumsPipeline(5);
  const project = new Project({
    'p.json': pipeline,
    'p.ts': `import { definePipeline } from 'rollmill';\nconst count: number = 5;\nexport default definePipeline(${JSON.stringify(pipeline).replace(':5', ':count')});`,
    'p.yaml': `\ufeff${(await import('yaml')).stringify(pipeline).replaceAll('\n', '\r\n')}`,
  });
  expect((await run(pipeline as never, { store: project.path('.rollmill') })).built).toBe(3);
  for (const file of ['p.json', 'p.ts', 'p.yaml']) {
    expect(JSON.parse((await project.cli(['run', file, '--json'])).stdout)).toMatchObject({
      status: 'complete',
      built: 0,
    });
  }
  const listed = JSON.parse((await project.cli(['runs', '--json'])).stdout);
  expect(listed.map(({ pipeline }: { pipeline: string }) => pipeline)).toEqual(['pipeline', 'p', 'p', 'p']);
});

test('sql keeps types in JSONL and Arrow, and keeps formulas as text in CSV', async () => {
  const project = sumsProject(2);
  await project.run();
  const sql = `select ordinal, criteria, 9007199254740993 as big, [1.5] as list, '=1+1' as text, 'a,"b"' as quoted from results limit 1`;
  const printed = async (format: string) => (await project.cli(['sql', sql, '--format', format])).stdout;
  expect(await printed('jsonl')).toBe(
    '{"ordinal":0,"criteria":{"correct":1,"steps":1},"big":9007199254740993,"list":[1.5],"text":"=1+1","quoted":"a,\\"b\\""}\n',
  );
  expect(await printed('csv')).toBe(
    `ordinal,criteria,big,list,text,quoted\n0,"{""correct"":1,""steps"":1}",9007199254740993,[1.5],'=1+1,"a,""b"""\n`,
  );
  const file = tableFromIPC(
    execFileSync(process.execPath, [CLI, 'sql', sql, '--format', 'arrow'], { cwd: project.folder }),
  );
  expect(file.get(0)?.big).toBe(9007199254740993n);
  const table = await queryArrow('select range as n from range(5000)', { store: project.path('.rollmill') });
  expect([table.numRows, table.get(4999)?.n]).toEqual([5000, 4999n]);
});

test('a store works in a folder whose name holds quotes and glob characters', async () => {
  const project = sumsProject(3);
  const store = ['--store', "it's [a]*/x=1"];
  expect((await project.cli(['run', 'pipeline.yaml', ...store])).code).toBe(0);
  const { stdout } = await project.cli([
    'sql',
    'select count(*) n from results',
    '--format',
    'jsonl',
    ...store,
  ]);
  expect(parseLines(stdout)).toEqual([{ n: 3 }]);
});

test('tasks lists the tasks, and shows one with a sample', async () => {
  const project = new Project();
  const names = JSON.parse((await project.cli(['tasks', '--json'])).stdout).map(
    ({ name }: { name: string }) => name,
  );
  expect(names).toEqual(expect.arrayContaining(['arithmetic', 'qa']));
  expect((await project.cli(['tasks', 'arithmetic'])).stdout).toMatch(
    /tolerance \(number.*Sample prompt:\n {2}\[user\] What is/s,
  );
});

test('audit exits 3 when a cheat earns more than it may', async () => {
  const project = new Project({
    'task.ts': taskSource(`generate: (random) => ({ n: random.int(10, 99) }),
      score: ({ n }, { text }) => ({ criteria: { points: Number(text.includes(String(n))) } }),
      policies: { expert: ({ n }) => String(n) }`),
  });
  const { code, stdout } = await project.cli(['audit', './task.ts']);
  expect(code).toBe(3);
  expect(stdout).toMatch(/echo the prompt +1\.000 .*FAILS/);
  expect(stdout).toMatch(/random .*unchecked/);
});
