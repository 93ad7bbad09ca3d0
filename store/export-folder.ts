import {
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { swapSync } from 'fs-native-extensions';
import { readRecord } from '../schemas/atomic-file.ts';
import { messageOf, UsageError } from '../schemas/errors.ts';
import { assertWritable } from './writable.ts';

/** The leading dot keeps dataset loaders from taking it for data. */
const MARKER = '.rollmill-export.json';
const LITTER = /(?:^|[\\/])(?:\.DS_Store|Thumbs\.db)$/;

/** What says that a folder is ours, and what it was made from. */
interface ExportMarker {
  key: string;
  /** Each file's size, by its path in the folder. */
  files: Record<string, number>;
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

export async function flushFile(path: string): Promise<void> {
  const file = await open(path, 'r+');
  await file.datasync().finally(() => file.close());
}

/** An export's target, which is replaced whole or not at all. */
export class ExportFolder {
  readonly path: string;
  readonly staging: string;
  private readonly retired: string;

  constructor(path: string) {
    this.path = existsSync(path) ? realpathSync(path) : path;
    const beside = (suffix: string): string =>
      join(dirname(this.path), `.${basename(this.path)}.rollmill-${suffix}`);
    this.staging = beside(`new-${process.pid}`);
    this.retired = beside('old');
  }

  /** Refuses a target that holds anything which we did not write. */
  check(): void {
    if (existsSync(this.retired) && !existsSync(this.path)) renameSync(this.retired, this.path);
    assertWritable(dirname(this.path));
    const found = statSync(this.path, { throwIfNoEntry: false });
    if (!found) return;
    if (!found.isDirectory())
      throw new UsageError(`${this.path} is a file. An export is a folder: choose another name.`);
    const ours = this.marker()?.files ?? {};
    const stranger = filesIn(this.path).find(
      (file) => file !== MARKER && !(file in ours) && !LITTER.test(file),
    );
    if (stranger) {
      throw new UsageError(
        `${this.path} holds "${stranger}", which rollmill did not write. Move it, or export elsewhere.`,
      );
    }
  }

  /** Whether the published export was made from `key` and is still whole. */
  isCurrent(key: string): boolean {
    const marker = this.marker();
    const isWhole = Object.entries(marker?.files ?? {}).every(
      ([file, size]) => statSync(join(this.path, file), { throwIfNoEntry: false })?.size === size,
    );
    return marker?.key === key && isWhole;
  }

  begin(): void {
    const parent = dirname(this.path);
    const prefix = basename(this.staging).replace(/\d+$/, '');
    mkdirSync(parent, { recursive: true });
    for (const name of readdirSync(parent)) {
      if (name.startsWith(prefix)) rmSync(join(parent, name), { recursive: true, force: true });
    }
    mkdirSync(join(this.staging, 'data'), { recursive: true });
  }

  /** Call `check` first. */
  async publish(key: string): Promise<void> {
    const sizes = filesIn(this.staging).map(
      (file) => [file, statSync(join(this.staging, file)).size] as const,
    );
    const marker: ExportMarker = { key, files: Object.fromEntries(sizes) };
    writeFileSync(join(this.staging, MARKER), JSON.stringify(marker));
    for (const name of filesIn(this.staging)) await flushFile(join(this.staging, name));

    if (existsSync(this.path)) this.replace();
    else renameSync(this.staging, this.path);
    this.discard();
  }

  discard(): void {
    rmSync(this.staging, { recursive: true, force: true });
  }

  private replace(): void {
    try {
      swapSync(this.staging, this.path);
    } catch (error) {
      if (!/invalid|not supported|not implemented/i.test(messageOf(error))) throw error;
      // Network file systems cannot swap. If we die between these renames, `check` puts the old one back.
      rmSync(this.retired, { recursive: true, force: true });
      renameSync(this.path, this.retired);
      renameSync(this.staging, this.path);
      rmSync(this.retired, { recursive: true });
    }
  }

  private marker(): ExportMarker | undefined {
    return readRecord<ExportMarker>(join(this.path, MARKER));
  }
}
