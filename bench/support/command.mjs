import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

/** Runs a program and times it from launch to exit. Any exit code but 0 is an error. */
export async function execute([program, ...args], options = {}) {
  const started = performance.now();
  const child = spawn(program, args.map(String), { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  const seconds = (performance.now() - started) / 1000;
  if (code !== 0) {
    throw new Error(`${program} ${args.join(' ')} ended with ${signal ?? code}:\n${stderr.slice(-4000)}`);
  }
  return { seconds, stdout };
}

/** A contestant lives in its own folder, and sees none of the user's keys, proxies or caches. */
export function contest(command, folder, env = {}) {
  return execute(command, { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, ...env } });
}
