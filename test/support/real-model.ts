import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { run } from 'rollmill';
import { expect, type TestContext } from 'vitest';
import { need, program, until } from './environment.ts';
import { Project, start } from './project.ts';
import { textsProject } from './scoring-server.ts';

export const SMOLLM = 'HuggingFaceTB/SmolLM2-135M-Instruct';

/** The tests' own cache of models, so that its one converted file is known to be SmolLM2. */
export const MODEL_CACHE = join(homedir(), '.cache', 'rollmill-tests');

/** Has rollmill download and convert the model, and gives its GGUF file. Without the hub, the test is skipped. */
export async function smolLm(context: TestContext) {
  process.env.ROLLMILL_CACHE = MODEL_CACHE;
  const planned = run(
    {
      models: { m: { provider: 'local', model: SMOLLM } },
      stages: {
        made: { use: 'generate', task: 'arithmetic', count: 1 },
        none: { use: 'select', from: 'made', where: 'false' },
        replies: { use: 'rollout', from: 'none', model: 'm' },
      },
    },
    { store: new Project().folder },
  );
  const failure = await planned.then(
    () => undefined,
    (error: Error) => error,
  );
  if (failure && !/Cannot reach|answered \d+|broke off/.test(failure.message)) throw failure;
  need(context, !failure, `${SMOLLM} from the Hugging Face hub`);
  const folder = join(MODEL_CACHE, 'models/converted');
  return join(folder, readdirSync(folder).find((name) => name.endsWith('.gguf')) as string);
}

/** Has rollmill score a text, for which it widens the weights to 32 bits, and gives that file. */
export async function wideSmolLm(context: TestContext) {
  const weights = await smolLm(context);
  const wide = join(dirname(weights), 'f32', basename(weights));
  if (!existsSync(wide))
    await textsProject({ provider: 'local', model: SMOLLM, threads: 1 }, [
      { context: 'A', target: ' cat' },
    ]).run();
  return wide;
}

/** Some builds of the server decode 16-bit weights nine times slower than 8-bit ones. */
async function quantized(context: TestContext) {
  const weights = new Project().path('q8.gguf');
  const quantize = need(context, program('llama-quantize'), 'llama-quantize');
  expect((await start(quantize, [await smolLm(context), weights, 'Q8_0'], '.').ended).code).toBe(0);
  return weights;
}

/** Serves SmolLM2 with llama.cpp, in 8 bits unless a file is given, and gives the base URL. */
export async function llamaServer(context: TestContext, file?: string) {
  const command = need(context, program('llama-server'), 'llama-server');
  const weights = file ?? (await quantized(context));
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  start(
    command,
    ['--model', weights, '--port', String(port), '--threads', '1', '--parallel', '4', '--ctx-size', '8192'],
    '.',
  );
  const url = `http://127.0.0.1:${port}`;
  await until(() =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return `${url}/v1`;
}
