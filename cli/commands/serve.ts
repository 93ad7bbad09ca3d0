import { type ServeOptions, serve } from '../../api/serve/serve.ts';
import { EXIT } from '../exit-codes.ts';
import { print, say } from '../output.ts';

export default async function serveCommand({
  task: tasks,
  ...flags
}: ServeOptions & { task?: string[] }): Promise<number> {
  const server = await serve({ ...flags, tasks, onMessage: say });
  for (const { task, origin, stage } of server.offers)
    if (stage) say(`"${task}" from "${origin}" is scored as in the stage "${stage}".`);
  say('Other tasks have their usual options and weights. Ctrl-C stops the server.');
  const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
  await print(server.url);
  await stopped;
  await server.close();
  return EXIT.done;
}
