import { parseAssignments } from '../../api/assignments.ts';
import { formatCount, plural } from '../../api/messages.ts';
import { type ScoreOptions, scoreFile } from '../../api/score.ts';
import { EXIT } from '../exit-codes.ts';
import { say, write } from '../output.ts';

type Flags = ScoreOptions & { option?: string[]; column?: string[] };

export default async function scoreCommand(
  { option = [], column = [], ...flags }: Flags,
  task: string,
  file: string,
): Promise<number> {
  const options = parseAssignments(option, '--option');
  const columns = Object.fromEntries(
    Object.entries(parseAssignments(column, '--column')).map(([key, name]) => [key, String(name)]),
  );
  let [rows, scored, total] = [0, 0, 0];
  let firstError: string | null = null;
  for await (const batch of scoreFile(task, file, { ...flags, options, columns, onMessage: say })) {
    await write(batch.map((row) => `${JSON.stringify(row)}\n`).join(''));
    for (const { reward, error } of batch) {
      rows++;
      scored += Number(reward !== null);
      total += reward ?? 0;
      firstError ??= error;
    }
  }
  say(
    `Scored ${formatCount(scored)} of ${plural(rows, 'row')}${scored > 0 ? `, with a mean reward of ${(total / scored).toFixed(3)}` : ''}.`,
  );
  if (firstError) say(`The first that was not scored: ${firstError}`);
  return EXIT.done;
}
