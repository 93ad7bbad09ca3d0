import { Console } from 'node:console';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { Task } from '../../schemas/task.ts';
import { JOBS } from '../../stages/jobs/index.ts';
import type { AskModel, JobFailure, JobResult, RoleCall, Said } from '../../stages/jobs/workers.ts';
import { describeThrown } from '../code/describe-thrown.ts';
import type { BatchMessage, FromWorker, ToWorker } from './protocol.ts';
import { Turns } from './turns.ts';

// Standard output is for results, so what task code logs goes to standard error.
globalThis.console = new Console(process.stderr);

const port = parentPort as MessagePort;
const send = (message: FromWorker): void => port.postMessage(message);
const turns = new Turns(workerData as Int32Array);
const modules = new Map<string, Promise<Partial<Task>>>();
const answers = new Map<number, (result: JobResult<Said>) => void>();
let calls = 0;

async function open(url: string): Promise<Partial<Task>> {
  const code = ((await import(url)) as { default: Partial<Task> }).default;
  await code.open?.();
  return code;
}

function askMainThread(id: number, item: number, request: RoleCall): Promise<JobResult<Said>> {
  const call = ++calls;
  send({ type: 'ask', id, item, call, request });
  return new Promise((resolve) => answers.set(call, resolve));
}

/** Runs one item. The caller has taken its first turn for it. */
async function runItem(batch: BatchMessage, code: unknown, index: number): Promise<JobResult<unknown>> {
  let [holdsTurn, hasEnded, waitingFor] = [true, false, 0];
  let resuming: Promise<void> | undefined;
  let modelFailure: JobFailure | undefined;
  let repeats: Map<string, number> | undefined;

  function giveWay(): void {
    if (!holdsTurn || (waitingFor === 0 && !hasEnded)) return;
    [holdsTurn, resuming] = [false, undefined];
    turns.give();
  }

  function countRepeat(call: unknown): number {
    repeats ??= new Map();
    const key = JSON.stringify(call);
    const repeat = repeats.get(key) ?? 0;
    repeats.set(key, repeat + 1);
    return repeat;
  }

  const ask: AskModel = async (role, request, { step, shared } = {}) => {
    const repeat = step === undefined ? countRepeat([role, request]) : 0;
    waitingFor++;
    setImmediate(giveWay);
    const result = await askMainThread(batch.id, index, { role, request, repeat, step, shared });
    if (!holdsTurn) {
      resuming ??= turns.take(batch.id, index, true);
      await resuming;
      holdsTurn = true;
    }
    waitingFor--;
    setImmediate(giveWay);
    if (!result.failure) return result.value;
    modelFailure ??= result.failure;
    throw new Error(result.failure.message);
  };

  try {
    const job = JOBS[batch.name] as (code: unknown, setup: unknown, item: unknown, ask: AskModel) => unknown;
    const value = await job(code, batch.setup, batch.items[index], ask);
    return modelFailure ? { failure: modelFailure } : { value };
  } catch (error) {
    return {
      failure: modelFailure ?? { type: 'error', message: describeThrown(error, batch.url), lasting: true },
    };
  } finally {
    hasEnded = true;
    giveWay();
  }
}

async function runBatch(batch: BatchMessage): Promise<void> {
  const { id, url, items } = batch;
  try {
    if (!modules.has(url)) modules.set(url, open(url));
    const code = await modules.get(url);
    const results: Promise<JobResult<unknown>>[] = [];
    for (let index = 0; index < items.length; index++) {
      await turns.take(id, index, false);
      results.push(runItem(batch, code, index));
    }
    send({ type: 'done', id, results: await Promise.all(results) });
  } catch (error) {
    send({ type: 'broken', id, message: describeThrown(error, url) });
  }
}

async function close(): Promise<void> {
  await Promise.allSettled([...modules.values()].map(async (code) => (await code).close?.()));
  process.exit();
}

port.on('message', (message: ToWorker) => {
  if (message.type === 'batch') void runBatch(message);
  else if (message.type === 'close') void close();
  else {
    answers.get(message.call)?.(message.result);
    answers.delete(message.call);
  }
});
send({ type: 'ready' });
