import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { jsonl, Project } from './project.ts';

export interface ScoringOptions {
  /** `ignores-echo` tokenises as vLLM does, and scores only the token that it writes. */
  dialect?: 'vllm' | 'sglang' | 'ignores-echo';
  /** A token is a word or a mark, with the whitespace before it. `context` is all the text before the token. */
  logprob?: (context: string, token: string) => number;
  contextLimit?: number;
  /** SGLang's --allow-auto-truncate: a prompt over the limit is cut. */
  truncates?: boolean;
  hasStartToken?: boolean;
  /** Runs before each scoring call is answered. A reply that it gives is sent instead. */
  before?: (call: ScoringCall) => Reply | undefined | Promise<Reply | undefined>;
}

export interface ScoringCall {
  body: Body;
  /** The prompt, without its start token. */
  text: string;
}

interface Body {
  prompt: string | number[];
  add_special_tokens?: boolean;
  echo?: boolean;
  logprobs?: number;
  max_tokens?: number;
}
type Reply = { status: number; body: unknown };

const START = 0;
const WRITTEN = { token: '!', logprob: -0.125 };

/** A server on loopback with the /tokenize and /v1/completions of vLLM or SGLang, as their source has them. */
export async function scoringServer(options: ScoringOptions = {}) {
  const mock = { url: '', options, calls: [] as ScoringCall[], paths: [] as string[], mostOpen: 0, stop };
  const vocabulary = ['<s>'];
  let open = 0;
  const isSglang = () => options.dialect === 'sglang';
  const limit = () => options.contextLimit ?? 4096;

  function refusal(message: string): Reply {
    const error = { message, type: 'BadRequestError', param: null, code: 400 };
    return { status: 400, body: isSglang() ? { object: 'error', ...error } : { error } };
  }

  function encode(text: string, special = true) {
    const ids = (text.match(/\s*(?:[\p{L}\p{N}]+|\S)|\s+/gu) ?? []).map((piece) =>
      vocabulary.includes(piece) ? vocabulary.indexOf(piece) : vocabulary.push(piece) - 1,
    );
    return special && options.hasStartToken !== false ? [START, ...ids] : ids;
  }
  const decode = (ids: number[]) => ids.map((id) => (id === START ? '' : vocabulary[id])).join('');

  function tokenize({ prompt, add_special_tokens }: Body): Reply {
    if (typeof prompt !== 'string') return refusal('prompt: Field required');
    const tokens = encode(prompt, add_special_tokens);
    const extra = isSglang() ? {} : { token_strs: null };
    return { status: 200, body: { tokens, count: tokens.length, max_model_len: limit(), ...extra } };
  }

  function complete(given: number[], { echo, logprobs, max_tokens: cap = 16 }: Body): Reply {
    if (isSglang() && cap < 1) return refusal('max_tokens must be positive');
    const ids = options.truncates ? given.slice(0, limit() - cap) : given;
    if (ids.length + cap > limit()) {
      return refusal(
        isSglang()
          ? `The input (${ids.length} tokens) is longer than the model's context length (${limit()} tokens).`
          : `This model's maximum context length is ${limit()} tokens. However, your request has ${ids.length} input tokens.`,
      );
    }
    const echoes = echo && options.dialect !== 'ignores-echo' && !(isSglang() && !logprobs);
    const entries = (echoes ? ids : []).map((id, at) => {
      const token = vocabulary[id] as string;
      const value = options.logprob?.(decode(ids.slice(0, at)), token) ?? -1;
      // SGLang's minus infinity becomes null in JSON.
      return { token, logprob: at === 0 ? null : isSglang() ? value : Math.max(value, -9999) };
    });
    entries.push(...Array(cap).fill(WRITTEN));
    const tokens = entries.map(({ token }) => token);
    const listed = {
      text_offset: tokens.map((_, at) => (isSglang() ? -1 : [...tokens.slice(0, at).join('')].length)),
      token_logprobs: entries.map(({ logprob }) => logprob),
      tokens,
      top_logprobs: entries.map(({ token, logprob }) => (logprob === null ? null : { [token]: logprob })),
    };
    const choice = { index: 0, text: tokens.join(''), finish_reason: 'length' };
    const body = {
      object: 'text_completion',
      model: 'mock',
      choices: [{ ...choice, logprobs: logprobs === undefined ? null : listed }],
      usage: { prompt_tokens: ids.length, completion_tokens: cap, total_tokens: ids.length + cap },
    };
    return { status: 200, body };
  }

  async function answer(path: string, body: Body): Promise<Reply> {
    mock.paths.push(path);
    if (path === '/tokenize' || (isSglang() && path === '/v1/tokenize')) return tokenize(body);
    if (path !== '/v1/completions') return { status: 404, body: { detail: 'Not Found' } };
    const ids = typeof body.prompt === 'string' ? encode(body.prompt) : body.prompt;
    const call = { body, text: decode(ids) };
    mock.calls.push(call);
    mock.mostOpen = Math.max(mock.mostOpen, ++open);
    const instead = await options.before?.(call);
    open--;
    return instead ?? complete(ids, body);
  }

  const server = createServer(async (request, response) => {
    const chunks = await request.toArray().catch(() => []);
    if (!request.complete) return;
    const { status, body } = await answer(
      request.url ?? '',
      JSON.parse(Buffer.concat(chunks).toString() || '{}'),
    );
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  function stop() {
    server.close();
    server.closeAllConnections();
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mock.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  onTestFinished(stop);
  return mock;
}

const TEXTS_TASK = `import { defineTask, z } from 'rollmill';
export default defineTask({
  name: 'texts', summary: 'Keeps what the reference model makes of a text.',
  data: z.object({ n: z.int(), text: z.string() }),
  prompt: ({ n }) => 'Text ' + n,
  roles: ['reference'],
  weights: { points: 1 },
  score: async ({ text }, _, { models }) => ({
    criteria: { points: 0 },
    extracted: JSON.stringify(await models.reference.logprobs(JSON.parse(text))),
  }),
});`;

type Text = { context: string; target: string };

export const textRows = (texts: Text[]) =>
  jsonl(texts.map(({ context, target }, n) => ({ n, text: JSON.stringify({ context, target }), said: 'x' })));

/** Has the model "reference" score each text as it stands. */
export const textsProject = (reference: object, texts: Text[], top = {}) =>
  new Project({
    'task.ts': TEXTS_TASK,
    'texts.jsonl': textRows(texts),
    'pipeline.yaml': {
      models: { logged: { provider: 'column', column: 'said' }, reference },
      stages: {
        made: { use: 'load', task: './task.ts', path: 'texts.jsonl' },
        replies: { use: 'rollout', from: 'made', model: 'logged' },
        scored: { use: 'score', from: 'replies' },
      },
      ...top,
    },
  });

/** For each text of such a project, its tokens and values, or its error. */
export async function scoredTexts(
  project: Project,
): Promise<{ tokens: number[]; values: number[]; error?: string }[]> {
  const rows = await project.sql('select extracted, error from results order by ordinal');
  return rows.map(({ extracted, error }) => (error ? { error } : JSON.parse(extracted as string)));
}
