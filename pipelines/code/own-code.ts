import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readRecord } from '../../schemas/atomic-file.ts';
import { contentHash } from '../../schemas/hash.ts';

const DIST = new URL('../../', import.meta.url);

type Hashes = Record<string, { hash: string; packages: string[] }>;
let hashes: Hashes | undefined;
const versions = new Map<string, string | null>();

const versionIn = (path: string): string | null => readRecord<{ version: string }>(path)?.version ?? null;

/** The installed version of a package, as the file `from` would find it. Many packages hide their manifest from `import`. */
export function packageVersion(name: string, from: string = import.meta.url): string | null {
  const key = `${name} ${from}`;
  if (!versions.has(key)) {
    const manifests = (createRequire(from).resolve.paths(name) ?? []).map((folder) =>
      join(folder, name, 'package.json'),
    );
    const manifest = manifests.find(existsSync);
    versions.set(key, manifest ? versionIn(manifest) : null);
  }
  return versions.get(key) ?? null;
}

export const ownVersion = (): string => versionIn(fileURLToPath(new URL('../package.json', DIST))) ?? '';

/** A hash of our modules with all that they import: our own source, as of the build, and packages, as installed. */
export function ownCodeHash(...modules: string[]): string {
  hashes ??= readRecord<Hashes>(fileURLToPath(new URL('code-hashes.json', DIST)));
  return contentHash(
    modules.map((module) => {
      const entry = hashes?.[new URL(module, DIST).href.slice(DIST.href.length)];
      if (!entry) throw new Error(`The build has no hash for ${module}. Run "npm run build".`);
      return [entry.hash, entry.packages.map((name) => packageVersion(name))];
    }),
  );
}
