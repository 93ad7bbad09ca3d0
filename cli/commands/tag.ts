import type { QueryOptions } from '../../api/query.ts';
import { tag, untag } from '../../api/runs.ts';
import { EXIT } from '../exit-codes.ts';
import { print } from '../output.ts';

export default async function tagCommand(
  { remove, ...options }: QueryOptions & { remove?: boolean },
  name: string,
): Promise<number> {
  const { run, pipeline } = (remove ? untag : tag)(name, options);
  await print(`"${name}" ${remove ? 'no longer names' : 'names'} run ${run} of "${pipeline}".`);
  return EXIT.done;
}
