import { type Damage, verify } from '../../api/care.ts';
import { plural } from '../../api/messages.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, say } from '../output.ts';

function describe({ file, problem, runs }: Damage): string {
  const others = runs.length > 1 ? ` and ${plural(runs.length - 1, 'other')}` : '';
  return `${file}: ${problem}${runs.length > 0 ? ` (rows of run ${runs[0]}${others})` : ''}.`;
}

const REMEDY = `What was damaged is now in "damaged/" in the store. The next run rebuilds what it needs, and calls only for replies
that no whole file holds. An older run's rows come back with its settings; "rollmill gc" lets them go.`;

export default async function verifyCommand({
  store,
  json,
}: {
  store?: string;
  json?: boolean;
}): Promise<number> {
  const verified = await verify({ store, onMessage: say });
  const { shards, calls, runs, damage } = verified;
  const checked = `Checked ${plural(shards, 'shard')}, ${plural(calls, 'call')} and ${plural(runs, 'run')}.`;
  if (json) await printJson(verified);
  else
    await print(
      damage.length === 0
        ? `${checked} All are whole.`
        : [checked, ...damage.map(describe), '', REMEDY].join('\n'),
    );
  return damage.length === 0 ? EXIT.done : EXIT.checkFailed;
}
