import { readFileSync, statSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, extname, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Loader, type Plugin } from 'esbuild';
import { UsageError } from '../../schemas/errors.ts';
import { contentHash } from '../../schemas/hash.ts';
import type { Code } from '../../stages/jobs/workers.ts';
import { BUNDLE_NAME, describeThrown } from './describe-thrown.ts';
import { ownCodeHash, packageVersion } from './own-code.ts';

const AUTHORING = new URL('../../datasets/authoring.js', import.meta.url).href;
const LOADERS: Record<string, Loader> = {
  '.ts': 'ts',
  '.mts': 'ts',
  '.cts': 'ts',
  '.json': 'json',
  '.txt': 'text',
  '.md': 'text',
};

/** Bundles the user's own files and leaves packages where they are, noting the content or version of each. */
function tracker(entry: string, used: Map<string, string | null>): Plugin {
  return {
    name: 'rollmill',
    setup(plugin) {
      plugin.onResolve({ filter: /^[^./]/ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (pluginData || kind === 'entry-point' || isBuiltin(path)) return undefined;
        // The running rollmill answers for itself, so a file needs no install beside it.
        if (path === 'rollmill') return { path: AUTHORING, external: true };
        const found = await plugin.resolve(path, { kind, importer, resolveDir, pluginData: true });
        if (found.errors.length > 0) {
          if (path === 'zod') return { path: import.meta.resolve('zod'), external: true };
          return {
            errors: [{ text: `Cannot find "${path}". Install it with: npm install ${packageName(path)}` }],
          };
        }
        if (!found.path.split(sep).includes('node_modules')) return { path: found.path };
        used.set(`package ${packageName(path)}`, packageVersion(packageName(path), importer));
        return {
          path: kind === 'require-call' ? found.path : pathToFileURL(found.path).href,
          external: true,
        };
      });
      plugin.onLoad({ filter: /\.(?:[cm]?[jt]s|json|txt|md)$/ }, ({ path }) => {
        const source = readFileSync(path, 'utf8');
        const loader = LOADERS[extname(path)] ?? 'js';
        used.set(path === entry ? '' : relative(dirname(entry), path), source);
        if (loader === 'json' || loader === 'text') return { contents: source, loader };
        // A bundle has no place of its own, so each file is told its true one.
        const meta = JSON.stringify({
          url: pathToFileURL(path).href,
          filename: path,
          dirname: dirname(path),
        });
        return {
          contents: source.replace(
            /\bimport\.meta(?=\.(?:url|filename|dirname)\b)/g,
            () => `Object(${meta})`,
          ),
          loader,
        };
      });
    },
  };
}

const packageName = (specifier: string): string => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;

function describeBuildFailure({ errors }: BuildFailure): string {
  return errors
    .map(({ text, location }) => (location ? `${location.file}:${location.line}: ${text}` : text))
    .join('\n');
}

/**
 * Loads a user's TypeScript or JavaScript. It is bundled into one module that is imported by content, so
 * every worker runs exactly the code that was hashed, and an edit is never hidden by Node's module cache.
 */
export async function loadUserCode(path: string): Promise<Code<unknown>> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`There is no file ${path}. Check the path.`);
  const used = new Map<string, string | null>();
  const { outputFiles } = await build({
    entryPoints: [path],
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'node',
    target: `node${process.versions.node}`,
    conditions: [],
    mainFields: ['main'],
    logLevel: 'silent',
    sourcemap: 'inline',
    sourcesContent: false,
    footer: { js: `//# sourceURL=${BUNDLE_NAME}` },
    banner: {
      js: `import { createRequire as __require_from } from 'node:module'; const require = __require_from(${JSON.stringify(path)});`,
    },
    plugins: [tracker(path, used)],
  }).catch((error: BuildFailure) => {
    throw error.errors ? new UsageError(describeBuildFailure(error)) : error;
  });
  const url = `data:text/javascript;base64,${Buffer.from(outputFiles[0]?.contents ?? []).toString('base64')}`;

  const module = (await import(url).catch((error: unknown) => {
    throw new UsageError(`${relative('.', path)} failed to load. ${describeThrown(error, url)}`);
  })) as { default?: unknown };
  if (module.default === undefined)
    throw new UsageError(`${relative('.', path)} has no default export. Add "export default".`);
  return {
    value: module.default,
    url,
    hash: contentHash([Object.fromEntries(used), ownCodeHash(AUTHORING)]),
  };
}
