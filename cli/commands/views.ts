import { type QueryOptions, viewsSql } from '../../api/query.ts';
import { EXIT } from '../exit-codes.ts';
import { write } from '../output.ts';

export default async function viewsCommand(options: QueryOptions): Promise<number> {
  await write(await viewsSql(options));
  return EXIT.done;
}
