import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database, Session } from '../../store/database.ts';
import { flushFile } from '../../store/export-folder.ts';
import { mapInOrder } from '../in-order.ts';
import { dataFile } from './files.ts';
import type { Survey, Surveyor } from './survey.ts';

/** Where a pass puts the rows. */
export interface Output {
  folder: string;
  extension: string;
  write(session: Session, split: string, path: string): Promise<unknown>;
}

/**
 * Reading the rows is much of the work, so one pass both surveys and writes them. `loads` has the statements that read
 * each batch. While one batch is written, the next is read and the last is flushed.
 */
export async function passOver(
  database: Database,
  loads: string[],
  surveyor: Surveyor,
  output: Output | undefined,
): Promise<Survey> {
  const open = new Set<Session>();
  async function load(statements: string): Promise<Session> {
    const session = await database.connect();
    open.add(session);
    await session.run(statements);
    return session;
  }
  const pathOf = ({ folder, extension }: Output, split: string, index: number, count = 0): string =>
    join(folder, dataFile(split, index, count, extension));

  let flushing = Promise.resolve();
  try {
    for await (const session of mapInOrder(loads, 2, load)) {
      for (const [split, index] of await surveyor.add(session)) {
        if (!output) continue;
        const path = pathOf(output, split, index);
        await output.write(session, split, path);
        flushing = flushing.then(() => flushFile(path));
        // A failure is thrown below, and must not count as unhandled before that.
        flushing.catch(() => undefined);
      }
      open.delete(session);
      session.close();
    }
    await flushing;
  } finally {
    for (const session of open) session.close();
  }

  const survey = surveyor.finish();
  if (!output) return survey;
  // Only now is it known how many files each split has.
  for (const { name, files } of survey.splits) {
    for (let index = 0; index < files; index++)
      await rename(pathOf(output, name, index), pathOf(output, name, index, files));
  }
  return survey;
}
