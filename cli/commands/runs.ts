import { formatCount, formatDollars, formatDuration, preview } from '../../api/messages.ts';
import { listRuns } from '../../api/query.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, say, table } from '../output.ts';

export default async function runsCommand({
  store,
  json,
}: {
  store?: string;
  json?: boolean;
}): Promise<number> {
  const runs = listRuns({ store });
  const rows = runs.map(({ id, pipeline, status, limit, seconds, calls, reused, failed, cost }) => [
    id,
    preview(pipeline),
    limit === null ? status : `${status} (limit ${limit})`,
    formatDuration(seconds),
    ...[calls, reused, failed].map(formatCount),
    formatDollars(cost),
  ]);
  if (json) await printJson(runs);
  else if (runs.length === 0) say('There are no runs yet. Try "rollmill run quickstart".');
  else await print(table(['run', 'pipeline', 'status', 'took', 'calls', 'reused', 'failed', 'cost'], rows));
  return EXIT.done;
}
