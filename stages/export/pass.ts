import { readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../schemas/errors.ts';
import { flushFile } from '../../store/export-folder.ts';
import type { Shards } from '../../store/shards.ts';
import { quoteText } from '../../store/sql.ts';
import { mapInOrder } from '../in-order.ts';
import { over } from './batches.ts';
import { dataFile, type FileKind } from './files.ts';
import type { Queries } from './queries.ts';
import type { Counts, Survey, Surveyor } from './survey.ts';

const BATCHES_AT_ONCE = 2;
const MAX_SPLITS = 100;

/** Where a pass puts the rows, and how. */
export interface Output {
  folder: string;
  extension: string;
  kind: FileKind;
  /** A query's rows as that kind of file holds them. */
  cells(query: string): string;
  stopped: AbortSignal;
}

async function splitsIn(shards: Shards, batch: string, queries: Queries): Promise<string[]> {
  const rows = await shards.read<{ name: string }>(over(batch, `${queries.splits} limit ${MAX_SPLITS + 1}`));
  if (rows.length > MAX_SPLITS)
    throw new UsageError(
      `The column "split" has over ${MAX_SPLITS} values. If it means something else, rename it.`,
    );
  return rows.map(({ name }) => name);
}

/** Reading the rows is much of the work, so one statement surveys a batch and writes each of its splits. */
export async function passOver(
  shards: Shards,
  batches: string[],
  queries: Queries,
  surveyor: Surveyor,
  output: Output | undefined,
): Promise<Survey> {
  async function take([index, batch]: [number, string]): Promise<{
    counts: Counts[];
    drafts: Map<string, string>;
  }> {
    const surveyed = shards.store.draft('json');
    const copies = [`copy (${surveyor.query}) to ${quoteText(surveyed)} (format json, array)`];
    const drafts = new Map<string, string>();
    if (output) {
      output.stopped.throwIfAborted();
      for (const split of await splitsIn(shards, batch, queries)) {
        const draft = join(output.folder, `${index}-${drafts.size}.draft`);
        drafts.set(split, draft);
        copies.push(
          `copy (${output.cells(queries.ofJudged(split))}) to ${quoteText(draft)} (${output.kind.copyOptions})`,
        );
      }
    }
    const statement = `${queries.judging(batch)}, ${copies.map((copy, at) => `_copy${at} as (${copy})`).join(', ')} select 1`;
    await shards.database.session(async (session) => {
      await session.run(statement);
      for (const draft of drafts.values()) await output?.kind.convert?.(session, draft);
    });
    return { counts: JSON.parse(await readFile(surveyed, 'utf8')) as Counts[], drafts };
  }

  const written = new Map<string, string[]>();
  // Files go to the disk while later ones are made.
  let flushing = Promise.resolve();
  for await (const { counts, drafts } of mapInOrder(batches.entries(), BATCHES_AT_ONCE, take)) {
    const held = surveyor.add(counts);
    for (const [split, draft] of drafts) {
      // Python's `datasets` cannot load a file with no rows.
      if (!held.has(split)) await rm(draft);
      else {
        written.set(split, [...(written.get(split) ?? []), draft]);
        flushing = flushing.then(() => flushFile(draft));
        // A failure is thrown below, and must not count as unhandled before that.
        flushing.catch(() => undefined);
      }
    }
  }
  await flushing;
  for (const [split, drafts] of written) {
    const { folder, extension } = output as Output;
    for (const [index, draft] of drafts.entries())
      await rename(draft, join(folder, dataFile(split, index, drafts.length, extension)));
  }
  return surveyor.finish();
}
