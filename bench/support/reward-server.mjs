import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { inProject } from './paths.mjs';

/** Lends the address of `rollmill serve`, in a process of its own. */
export async function withRewardServer(args, folder, use) {
  const command = [inProject('dist/cli/main.js'), 'serve', '--port', '0', ...args];
  const server = spawn(process.execPath, command, {
    cwd: folder,
    env: {},
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(server, 'close');
  try {
    const [line] = await Promise.race([once(server.stdout, 'data'), ended.then(() => [])]);
    if (!line) throw new Error('rollmill serve did not start.');
    return await use(String(line).trim());
  } finally {
    server.kill();
    await ended;
  }
}
