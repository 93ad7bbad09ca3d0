import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Lends a fresh loopback server in another process. `delay` is `{ min, max }` in milliseconds. */
export async function withServer(use, { delay } = {}) {
  const child = fork(new URL('./server-process.mjs', import.meta.url), [JSON.stringify({ delay })]);
  const exit = once(child, 'exit');
  async function receive() {
    const [message] = await Promise.race([once(child, 'message'), exit.then(() => [])]);
    if (message === undefined) throw new Error('The loopback server stopped.');
    return message;
  }
  try {
    const url = `http://127.0.0.1:${await receive()}/v1`;
    function seen() {
      child.send('counts');
      return receive();
    }
    return await use({ url, seen });
  } finally {
    child.kill();
    await exit;
  }
}
