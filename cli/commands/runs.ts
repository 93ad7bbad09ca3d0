import { formatCount, formatDollars, formatDuration, preview } from '../../api/messages.ts';
import type { QueryOptions } from '../../api/query.ts';
import { listRuns } from '../../api/runs.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, say, table } from '../output.ts';

export default async function runsCommand({
  json,
  ...options
}: QueryOptions & { json?: boolean }): Promise<number> {
  const runs = listRuns(options);
  const rows = runs.map(
    ({ id, pipeline, status, limit, seconds, calls, reused, failed, cost, tags, freed }) => [
      id,
      preview(pipeline),
      `${status}${limit === null ? '' : ` (limit ${limit})`}${freed ? ' (freed)' : ''}`,
      formatDuration(seconds),
      ...[calls, reused, failed].map(formatCount),
      formatDollars(cost),
      tags.join(' '),
    ],
  );
  if (json) await printJson(runs);
  else if (runs.length === 0) say('There are no runs yet. Try "rollmill run quickstart".');
  else
    await print(
      table(['run', 'pipeline', 'status', 'took', 'calls', 'reused', 'failed', 'cost', 'tags'], rows),
    );
  return EXIT.done;
}
