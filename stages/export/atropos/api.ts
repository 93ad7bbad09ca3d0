import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { codeOf, Halt, messageOf } from '../../../schemas/errors.ts';
import { preview } from '../../../schemas/text.ts';

/** Milliseconds between asks whether a trainer has started, and for one request. */
const POLL_INTERVAL = 1000;
const REQUEST_TIMEOUT = 120_000;
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** A request that surely had no effect. After any other failure, it may have had one. */
export class Refused extends Halt {}

const limitsSchema = z.object({ batch_size: z.int(), max_token_len: z.int() });
const registeredSchema = z.object({ status: z.string(), env_id: z.int().optional() });
const receivedSchema = z.object({
  status: z.enum(['received', 'buffered']),
  last_buffer_size: z.int().nullish(),
});

/** The part of Atropos's trainer API that a source of data may use. The rest takes the trainer's batches or wipes them. */
export class AtroposApi {
  readonly url: string;

  constructor(
    url: string,
    private readonly stopped: AbortSignal,
  ) {
    this.url = new URL(url).href.replace(/\/+$/, '');
  }

  /** Gives nothing until a trainer has registered. */
  async limits(): Promise<z.infer<typeof limitsSchema> | undefined> {
    const limits = await this.call('/info', limitsSchema);
    return limits.batch_size > 0 ? limits : undefined;
  }

  /** Gives our id, or nothing until the trainer has asked for a batch. */
  async register(name: string, groupSize: number, maxTokens: number): Promise<number | undefined> {
    const body = { desired_name: name, group_size: groupSize, max_token_length: maxTokens, weight: 1 };
    return (await this.call('/register-env', registeredSchema, JSON.stringify(body))).env_id;
  }

  /** Gives the number of replies that the server holds back, since they do not make up a whole group. */
  async send(groups: string[]): Promise<number | undefined> {
    return (
      (await this.call('/scored_data_list', receivedSchema, `[${groups.join(',')}]`)).last_buffer_size ??
      undefined
    );
  }

  async disconnect(id: number): Promise<void> {
    await this.call('/disconnect-env', z.unknown(), JSON.stringify({ env_id: id }));
  }

  /** Asks until there is an answer. */
  async waitFor<T>(ask: () => Promise<T | undefined>, seconds: number, onWait: () => void): Promise<T> {
    const deadline = Date.now() + seconds * 1000;
    for (let tries = 0; ; tries++) {
      this.stopped.throwIfAborted();
      const answer = await ask();
      if (answer !== undefined) return answer;
      if (Date.now() >= deadline)
        throw new Halt(`No trainer has started at ${this.url}. Start one, or raise "patience".`);
      if (tries === 0) onWait();
      await sleep(Math.min(POLL_INTERVAL, deadline - Date.now()));
    }
  }

  /** Nothing is tried again, since the server could not tell a repeat. Nor is a request cut short by a stop. */
  private async call<T>(path: string, schema: z.ZodType<T>, body?: string): Promise<T> {
    const url = `${this.url}${path}`;
    const { status, text } = await fetch(url, {
      ...(body !== undefined && { method: 'POST', body, headers: { 'content-type': 'application/json' } }),
      redirect: 'manual',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error: Error) => {
        const Failure = NEVER_CONNECTED.includes(codeOf(error.cause) ?? '') ? Refused : Halt;
        throw new Failure(
          `No answer came from ${url}: ${messageOf(error.cause ?? error)}. Check that the Atropos API is running.`,
        );
      });
    const answered = `${url} answered ${status}: ${preview(text, 300)}`;
    if (status >= 300) throw status < 500 ? new Refused(answered) : new Halt(answered);
    try {
      return schema.parse(JSON.parse(text));
    } catch {
      throw new Halt(`${answered}. Check that "feed" names an Atropos API.`);
    }
  }
}
