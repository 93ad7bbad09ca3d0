import { UsageError } from '../../api/messages.ts';
import { type QueryOptions, queryArrowFile, queryBatches } from '../../api/query.ts';
import { EXIT } from '../exit-codes.ts';
import { write } from '../output.ts';
import { ROW_FORMATS } from '../row-formats.ts';

type Flags = QueryOptions & { format: keyof typeof ROW_FORMATS | 'arrow' };

export default async function sqlCommand({ format, ...options }: Flags, sql: string): Promise<number> {
  if (format !== 'arrow') await ROW_FORMATS[format](queryBatches(sql, options));
  else if (process.stdout.isTTY)
    throw new UsageError('Arrow is binary. Send it to a file, with "> rows.arrow".');
  else await write(await queryArrowFile(sql, options));
  return EXIT.done;
}
