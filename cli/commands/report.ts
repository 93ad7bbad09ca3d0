import { type ReportOptions, report } from '../../api/report.ts';
import { EXIT } from '../exit-codes.ts';
import { print } from '../output.ts';

export default async function reportCommand(flags: ReportOptions): Promise<number> {
  await print(await report(flags));
  return EXIT.done;
}
