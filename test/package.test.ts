import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { need, program } from './support/environment.ts';
import { Project, ROOT, start } from './support/project.ts';

async function succeed(folder: string, command: string, ...args: string[]) {
  // Under `npm test`, npm's own variables would point a nested npm back at this project.
  const outer = Object.keys(process.env).filter((name) =>
    /^npm_(?:package|lifecycle|config_local_prefix)/.test(name),
  );
  const { code, stdout, stderr } = await start(
    command,
    args,
    folder,
    Object.fromEntries(outer.map((name) => [name, undefined])),
  ).ended;
  expect(code, `${command} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** A repository with the work tree as it stands, committed or not. */
async function repository() {
  const { folder } = new Project();
  for (const file of (await succeed(ROOT, 'git', 'ls-files', '-zco', '--exclude-standard')).split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  }
  await succeed(folder, 'git', 'init', '-q');
  await succeed(folder, 'git', 'add', '.');
  await succeed(
    folder,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '-qm',
    'test',
  );
  return `git+file://${folder}`;
}

async function tarball() {
  const project = new Project();
  for (const name of ['package.json', 'dist', 'docs', 'README.md'])
    cpSync(join(ROOT, name), project.path(name), { recursive: true });
  // `dist` is built already, and other tests are using the original.
  await succeed(project.folder, 'npm', 'pkg', 'delete', 'scripts.prepare');
  return project.path((await succeed(project.folder, 'npm', 'pack', '--silent')).trim());
}

const PROGRAM = `import { definePipeline, query, run } from 'rollmill';
const pipeline = definePipeline({ stages: { made: { use: 'generate', task: './sort-task.ts', count: 7 } } });
// @ts-expect-error A wrong setting must not compile.
definePipeline({ stages: { made: { use: 'generate', task: 'arithmetic', count: 'many' } } });
const { status } = await run(pipeline);
console.log(status, (await query('from problems')).length);
`;

test.for([
  ['a tarball', tarball],
  ['a git URL', repository],
] as const)(
  "installed from %s, it runs quickstart and a user's own task",
  { timeout: 600_000 },
  async ([, source], context) => {
    need(context, program('git') && existsSync(join(ROOT, '.git')), 'git and a clone');
    const project = new Project({
      'package.json': { type: 'module' },
      'program.ts': PROGRAM,
      'program.js': PROGRAM,
    });
    const npx = (...args: string[]) => succeed(project.folder, 'npx', '--no-install', 'rollmill', ...args);
    await succeed(project.folder, 'npm', 'install', '--prefer-offline', '--no-audit', await source());

    const quickstart = await npx('run', 'quickstart');
    expect(quickstart).toMatch(/scripted-expert \(scripted\) +60 +60/);
    expect(quickstart).toContain('npm install node-llama-cpp');
    expect(project.has('out/quickstart/README.md') && project.has('out/quickstart.html')).toBe(true);

    await npx('init');
    expect(await npx('run', 'pipeline.yaml')).toMatch(/sort +solver \(scripted\) +100 +100 +0 +1\.000/);
    expect(await succeed(project.folder, 'node', 'program.js')).toBe('complete 7\n');
    const strict = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023'];
    await succeed(
      project.folder,
      join(ROOT, 'node_modules/.bin/tsc'),
      ...strict,
      'program.ts',
      'sort-task.ts',
    );
  },
);
