import { init } from '../../api/init.ts';
import { EXIT } from '../exit-codes.ts';
import { print } from '../output.ts';

export default async function initCommand(_: object, folder = '.'): Promise<number> {
  const paths = init(folder);
  await print(`${paths.map((path) => `Wrote ${path}`).join('\n')}\n\nTry next:\n  rollmill run ${paths[0]}`);
  return EXIT.done;
}
