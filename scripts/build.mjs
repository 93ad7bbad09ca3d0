// Compiles the source, copies the files that are no code, and records what each module's code hashes to.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';

rmSync('dist', { recursive: true, force: true });
for (const project of ['.', 'reports/html/browser'])
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', project], {
    stdio: 'inherit',
  });
for (const sheet of globSync('reports/html/browser/*.css')) cpSync(sheet, `dist/${sheet}`);
cpSync('pipelines/ready-made', 'dist/pipelines/ready-made', { recursive: true });
chmodSync('dist/cli/main.js', 0o755);

const { metafile } = await build({
  entryPoints: globSync('dist/**/*.js'),
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  outdir: 'unused',
  write: false,
  metafile: true,
});

/** A module with all of ours that it imports, and the names of the packages that they import. */
function closure(module, found = { files: new Set(), packages: new Set() }) {
  found.files.add(module);
  for (const { path, external } of metafile.inputs[module].imports) {
    if (!external && !found.files.has(path)) closure(path, found);
    if (external && !path.startsWith('node:')) found.packages.add(/^(?:@[^/]+\/)?[^/]+/.exec(path)[0]);
  }
  return found;
}

const modules = {};
for (const module of Object.keys(metafile.inputs).sort()) {
  const { files, packages } = closure(module);
  const digest = createHash('sha256');
  for (const file of [...files].sort()) digest.update(readFileSync(file));
  modules[relative('dist', module).replaceAll('\\', '/')] = {
    hash: digest.digest('hex').slice(0, 32),
    packages: [...packages].sort(),
  };
}
writeFileSync('dist/code-hashes.json', JSON.stringify(modules));
