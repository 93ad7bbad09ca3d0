import type { QueryOptions } from '../../api/query.ts';
import { report } from '../../api/report.ts';
import { EXIT } from '../exit-codes.ts';
import { print } from '../output.ts';

export default async function reportCommand(flags: QueryOptions & { out: string }): Promise<number> {
  await print(await report(flags));
  return EXIT.done;
}
