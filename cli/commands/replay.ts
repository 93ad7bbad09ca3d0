import { formatCount, plural } from '../../api/messages.ts';
import { type ReplayOptions, replayFile } from '../../api/replay.ts';
import { EXIT } from '../exit-codes.ts';
import { say, write } from '../output.ts';

export default async function replayCommand(flags: ReplayOptions, file: string): Promise<number> {
  let [rows, bad] = [0, 0];
  let firstError: string | undefined;
  for await (const batch of replayFile(file, flags)) {
    await write(batch.map((row) => `${JSON.stringify(row)}\n`).join(''));
    const errors = batch.flatMap(({ error }) => error ?? []);
    rows += batch.length;
    bad += errors.length;
    firstError ??= errors[0];
  }
  say(`Replayed ${formatCount(rows - bad)} of ${plural(rows, 'episode')}.`);
  if (firstError) say(`error: ${firstError}`);
  return firstError ? EXIT.mistake : EXIT.done;
}
