import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { preview } from '../../schemas/text.ts';
import { CallError, type FailureKind } from '../provider.ts';

const errorSchema = z.object({
  message: z.string().catch(''),
  type: z.string().catch(''),
  code: z.union([z.string(), z.number()]).catch(''),
});
type ServerError = z.infer<typeof errorSchema>;

const OUT_OF_MONEY =
  /insufficient_quota|credit_balance_exhausted|(?:usage|spend)_limit_exceeded|billing_(?:error|hard_limit)|exceeded_current_quota/;
/** Anthropic says so only in words, with a 400 or 429, and OpenRouter with a 403 when a key has spent its limit. */
const OUT_OF_MONEY_TEXT =
  /^(?:Your credit balance is too low|You have reached your [\w ]*API usage limits|Key limit exceeded)/i;
/** OpenAI's 429 for one request that is larger than a whole minute's allowance. */
const NEVER_FITS = /^Request too large for /;
const SECONDS_IN: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600 };
const REFUSED = /^(?:invalid_prompt|content_policy_violation|content_filter|cyber_policy)$/;

/** Most servers nest the error under `error`. SGLang's is flat, and a proxy's may be HTML. */
export function serverError(json: unknown, body: string): ServerError {
  const nested = z.object({ error: z.unknown() }).safeParse(json).data?.error;
  const error = errorSchema.safeParse(
    typeof nested === 'string' ? { message: nested } : (nested ?? json),
  ).data;
  return { type: '', code: '', ...error, message: error?.message || body };
}

/** OpenRouter gives 403 both for a missing permission and for a prompt that moderation flagged. */
export function isRefusal(status: number, { code, message }: ServerError): boolean {
  return (
    (status === 400 && REFUSED.test(String(code))) || (status === 403 && /moderation|flagged/i.test(message))
  );
}

function retryAfter(headers: IncomingHttpHeaders): number | undefined {
  const { 'retry-after-ms': milliseconds, 'retry-after': value } = headers;
  const candidates = [
    Number(milliseconds) / 1000,
    Number(value || Number.NaN),
    (Date.parse(value ?? '') - Date.now()) / 1000,
  ];
  const seconds = candidates.find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(0, seconds);
}

/** The x-ratelimit headers give the time as `1s`, `6m0s` or `20ms`. Which allowance has run out is the one with less left. */
function resetsIn(headers: IncomingHttpHeaders): number | undefined {
  const left = (kind: string): number =>
    Number(headers[`x-ratelimit-remaining-${kind}`]) / Number(headers[`x-ratelimit-limit-${kind}`]);
  const [kind] = ['requests', 'tokens'].filter((one) => left(one) < 1).sort((a, b) => left(a) - left(b));
  const parts = [...String(headers[`x-ratelimit-reset-${kind}`]).matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/g)];
  return (
    parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (SECONDS_IN[unit] ?? 0), 0) || undefined
  );
}

function classify(status: number, error: ServerError, askedToWait: boolean): [FailureKind, string?] {
  if (OUT_OF_MONEY.test(`${error.type} ${error.code}`) || OUT_OF_MONEY_TEXT.test(error.message))
    return ['fatal', 'Add credit to the account.'];
  if (status === 429 && NEVER_FITS.test(error.message)) return ['lasting'];
  if (status === 429 || status === 503 || status === 529) return ['busy'];
  if (status === 402) return askedToWait ? ['busy'] : ['fatal', 'Add credit to the account.'];
  if (status === 401 || status === 403) return ['fatal', 'Check the key that "apiKeyEnv" names.'];
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) {
    return ['fatal', 'Check "model", and "baseUrl", which usually ends in /v1.'];
  }
  return [status >= 400 && status < 500 && status !== 408 && status !== 409 ? 'lasting' : 'passing'];
}

export function httpFailure(status: number, error: ServerError, headers: IncomingHttpHeaders): CallError {
  const wait = retryAfter(headers);
  // A failure after generation began arrives in a 200, with the true status as its code.
  const meant = status === 200 && typeof error.code === 'number' ? error.code : status;
  const [kind, remedy] = classify(meant, error, wait !== undefined);
  const text = preview(error.message, 1000) || 'no message';
  const message = `HTTP ${status}: ${remedy ? `${text.replace(/\.$/, '')}. ${remedy}` : text}`;
  return new CallError(kind, message, {
    status,
    isLimit: kind === 'busy' && meant === 429,
    retryAfter: wait,
    resetsIn: resetsIn(headers),
    // A gateway's 502 or 504 can stand for a reply that was written, and billed, behind it.
    maybeBilled: kind === 'passing' || status === 200,
  });
}
