import { settingError } from '../../schemas/errors.ts';
import type { OpenAiSettings } from '../../schemas/model.ts';

const OPENAI_URL = 'https://api.openai.com/v1';

/** The route that the lines of a batch name, whatever the server's own path. */
export const BATCH_ENDPOINT = '/v1/chat/completions';

export interface Endpoint {
  url: URL;
  /** The address without its query, which may hold a secret that changes. It is part of the identity. */
  address: string;
  key: string | undefined;
  isOpenAi: boolean;
}

function addressOf(url: URL): string {
  return `${url.origin}${url.pathname.replace(/\/+$/, '').replace(/\/chat\/completions$/, '')}`;
}

function resolveEndpoint(baseUrl: string | undefined, apiKeyEnv: string | undefined): Endpoint {
  const { env } = process;
  const url = URL.parse(baseUrl ?? (env.OPENAI_BASE_URL || OPENAI_URL));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw settingError(['baseUrl'], 'Give a whole address, such as http://127.0.0.1:8000/v1.');
  }
  if (url.username || url.password) {
    throw settingError(['baseUrl'], 'Keep passwords out of the address. Name a variable in "apiKeyEnv".');
  }
  const isOpenAi = url.origin === new URL(OPENAI_URL).origin;
  const named = URL.parse(env.OPENAI_BASE_URL ?? '');
  const mayHaveOpenAiKey = isOpenAi || (named !== null && addressOf(named) === addressOf(url));
  const variable = apiKeyEnv ?? (mayHaveOpenAiKey ? 'OPENAI_API_KEY' : undefined);
  const key = variable && env[variable]?.trim();
  if (!key && (apiKeyEnv || isOpenAi)) {
    // A name with lower-case letters may be a key that was pasted here by mistake.
    const shown = variable === variable?.toUpperCase() ? variable : 'that it names';
    const remedy = apiKeyEnv ? '' : ' For another server, give its "baseUrl".';
    throw settingError(
      apiKeyEnv ? ['apiKeyEnv'] : [],
      `Set the environment variable ${shown} to the key.${remedy}`,
    );
  }
  if (key && /[^!-~]/.test(key))
    throw settingError([], `${variable} holds spaces or other characters that no key has.`);
  return { url, address: addressOf(url), key: key || undefined, isOpenAi };
}

/** One for each replica. */
export function resolveEndpoints({ baseUrl, apiKeyEnv, batch }: OpenAiSettings): [Endpoint, ...Endpoint[]] {
  const endpoints = [baseUrl].flat().map((one) => resolveEndpoint(one, apiKeyEnv));
  if (batch && endpoints.length > 1)
    throw settingError(['batch'], 'A batch goes to one server. Give one "baseUrl", or remove "batch".');
  return endpoints as [Endpoint, ...Endpoint[]];
}
