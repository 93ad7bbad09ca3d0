import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { folderRepository, hubRepository, isHubName, type Repository } from '../../../models/local/hub.ts';
import { messageOf, UsageError } from '../../../schemas/errors.ts';
import { contentHash, isPlainObject } from '../../../schemas/hash.ts';

/** A trainer's tokenizer with its chat template. */
export interface ChatTokenizer {
  /** Of all its files. */
  hash: string;
  endOfText: number | undefined;
  /** With `isOpen`, it ends where the assistant's next reply starts. */
  render(messages: object[], tools: object[] | null | undefined, isOpen: boolean): string;
  encode(text: string): number[];
  decode(tokens: number[]): string;
  isSpecial(token: number): boolean;
}

type Config = Record<string, unknown>;

async function openRepository(name: string, folder: string, stopped: AbortSignal): Promise<Repository> {
  const path = resolve(folder, name);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return folderRepository(path);
  if (!isHubName(name))
    throw new UsageError(`There is no folder ${path}. Give a folder, or a hub name such as ORG/NAME.`);
  return hubRepository(name, 'main', { stopped, notify: () => undefined });
}

function defaultTemplate({ chat_template: given }: Config): unknown {
  return Array.isArray(given) ? given.find((named: Config) => named.name === 'default')?.template : given;
}

/** `bos_token` and its like, which templates use by name. */
function namedTokens(config: Config): Config {
  const entries = Object.entries(config).filter(([key]) => key.endsWith('_token'));
  const texts = entries.map(([key, token]) => [key, isPlainObject(token) ? token.content : token]);
  return Object.fromEntries(texts.filter(([, text]) => typeof text === 'string'));
}

/** To Python's tokenizers "²" is a digit, where this library's rule for digits knows only 0 to 9. */
function withAllDigits(vocabulary: Config): Config {
  function mend(rule: unknown): unknown {
    if (!isPlainObject(rule)) return rule;
    if (Array.isArray(rule.pretokenizers)) return { ...rule, pretokenizers: rule.pretokenizers.map(mend) };
    if (rule.type !== 'Digits') return rule;
    const pattern = { Regex: rule.individual_digits ? '\\p{N}' : '\\p{N}+' };
    return { type: 'Split', pattern, behavior: 'Isolated', invert: false };
  }
  return { ...vocabulary, pre_tokenizer: mend(vocabulary.pre_tokenizer) };
}

/** Opens the files that Python's `transformers` saves, by their folder or hub name. */
export async function openTokenizer(
  name: string,
  folder: string,
  stopped: AbortSignal,
): Promise<ChatTokenizer> {
  const repository = await openRepository(name, folder, stopped);
  const read = async (file: string): Promise<string | undefined> =>
    repository.files.includes(file) ? readFileSync(await repository.fetch(file), 'utf8') : undefined;
  const texts = await Promise.all(
    ['tokenizer.json', 'tokenizer_config.json', 'special_tokens_map.json', 'chat_template.jinja'].map(read),
  );
  const [vocabulary, settings = '{}', specials = '{}', templateFile] = texts;
  if (vocabulary === undefined)
    throw new UsageError(`"${name}" has no tokenizer.json. Python's "save_pretrained" writes one.`);
  const [{ Tokenizer }, { Template }] = await Promise.all([
    import('@huggingface/tokenizers'),
    import('@huggingface/jinja'),
  ]);
  try {
    const config = JSON.parse(settings) as Config;
    const source = templateFile ?? defaultTemplate(config);
    if (typeof source !== 'string') throw new Error('It has no chat template');
    const template = new Template(source);
    const tokenizer = new Tokenizer(withAllDigits(JSON.parse(vocabulary) as Config), config);
    const named = { ...namedTokens(JSON.parse(specials) as Config), ...namedTokens(config) };
    const added = tokenizer.get_added_tokens_decoder();
    return {
      hash: contentHash(texts),
      endOfText: tokenizer.token_to_id(String(named.eos_token)),
      render: (messages, tools, isOpen) =>
        template.render({ ...named, messages, tools: tools ?? null, add_generation_prompt: isOpen }),
      encode: (text) => tokenizer.encode(text, { add_special_tokens: false }).ids,
      decode: (tokens) =>
        tokens.length === 0 ? '' : tokenizer.decode(tokens, { clean_up_tokenization_spaces: false }),
      isSpecial: (token) => added.get(token)?.special ?? false,
    };
  } catch (error) {
    throw new UsageError(
      `Cannot use "${name}": ${messageOf(error)}. Give the tokenizer of the chat model that you train.`,
    );
  }
}
