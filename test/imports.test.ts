import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, ROOT, start } from './support/project.ts';

const BASE = ['schemas', 'datasets', 'models', 'store'];
const MAY_IMPORT: Record<string, string[]> = {
  schemas: [],
  datasets: ['schemas'],
  models: ['schemas'],
  store: ['schemas'],
  stages: BASE,
  reports: ['store', 'schemas'],
  pipelines: [...BASE, 'stages', 'reports'],
  api: [...BASE, 'stages', 'reports', 'pipelines'],
  cli: ['api'],
};

test('lint allows each folder just the imports of the layout, and no cycle', async () => {
  const project = new Project({
    'package.json': {},
    'api/a.ts': "import { b } from './b.ts';\nexport const a = () => b;",
    'api/b.ts': "import { a } from './a.ts';\nexport const b = () => a;",
  });
  cpSync(join(ROOT, 'biome.json'), project.path('biome.json'));
  const expected = ['api/a.ts', 'api/b.ts'];
  for (const [from, allowed] of Object.entries(MAY_IMPORT)) {
    for (const to of Object.keys(MAY_IMPORT).filter((other) => other !== from)) {
      project.write(`${from}/deep/uses-${to}.ts`, `export { x } from '../../${to}/x.ts';`);
      if (!allowed.includes(to)) expected.push(`${from}/deep/uses-${to}.ts`);
    }
  }
  const args = ['lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none', '.'];
  const { stdout } = await start(join(ROOT, 'node_modules/.bin/biome'), args, project.folder).ended;
  const flagged = [...stdout.matchAll(/file=([^,]+\.ts),/g)].map(([, file]) =>
    file?.replace(`${project.folder}/`, ''),
  );
  expect(flagged.toSorted()).toEqual(expected.toSorted());
});
