import { type GcOptions, gc } from '../../api/care.ts';
import { plural } from '../../api/messages.ts';
import { EXIT } from '../exit-codes.ts';
import { print, printJson, say } from '../output.ts';

export default async function gcCommand({
  json,
  ...options
}: GcOptions & { json?: boolean }): Promise<number> {
  const collected = await gc({ ...options, onMessage: say });
  const { kept, freed, shards, replies, bytes } = collected;
  const paid = options.replies ? `, and ${plural(replies, 'paid reply', 'paid replies')}` : '';
  const lines = [
    `${options.dryRun ? 'Would free' : 'Freed'} ${(bytes / 1e6).toFixed(1)} MB: ${plural(shards, 'shard')}, the rows of ${plural(freed.length, 'run')}${paid}.`,
    `Runs that keep their rows: ${kept.length}.${options.replies ? '' : ' Every paid reply is kept.'}`,
  ];
  await (json ? printJson(collected) : print(lines.join('\n')));
  return EXIT.done;
}
