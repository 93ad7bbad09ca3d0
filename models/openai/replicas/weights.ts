import { z } from 'zod';
import { CallError } from '../../provider.ts';
import type { Server } from '../server.ts';

const text = z.string().min(1).optional().catch(undefined);

// `created` is left out: vLLM and llama-server set it to the time of asking.
const cardSchema = z.object({
  id: z.string(),
  owned_by: text,
  root: text,
  parent: text,
  meta: z.object({ size: z.number() }).optional().catch(undefined),
});
type Card = z.infer<typeof cardSchema>;

const listSchema = z.object({ data: z.array(cardSchema) });
const pathSchema = z.object({ model_path: text, weight_version: text });
const tagsSchema = z.object({ models: z.array(z.object({ name: z.string(), digest: text })) });

/** These answer to any name with their one model. */
const takesAnyName = ({ owned_by: owner }: Card): boolean => owner === 'llamacpp' || owner === 'sglang';

/** Ollama's names all have a tag, and their owner is the part before a slash. */
const isOllama = ({ id, owned_by: owner }: Card): boolean =>
  id.includes(':') && owner === (id.split('/').at(-2) ?? 'library');

async function llamaWeights(server: Server, { id, meta }: Card): Promise<string | undefined> {
  const path = (await server.get(`${server.root}/props`, pathSchema))?.model_path;
  // In router mode it has no model of its own, and lists a size only for those that happen to be loaded.
  return path === 'none' ? undefined : `${path ?? id}${meta ? ` (${meta.size} bytes)` : ''}`;
}

async function sglangWeights(server: Server): Promise<string | undefined> {
  const info =
    (await server.get(`${server.root}/model_info`, pathSchema)) ??
    (await server.get(`${server.root}/get_model_info`, pathSchema));
  const version = info?.weight_version ?? 'default';
  return info?.model_path && `${info.model_path}${version === 'default' ? '' : ` (version ${version})`}`;
}

async function weightsOf(server: Server, card: Card, cards: Card[]): Promise<string | undefined> {
  const base = card.parent && cards.find(({ id, parent }) => id === card.parent && !parent);
  if (base && card.root) return `${card.root} on ${(await weightsOf(server, base, cards)) ?? base.id}`;
  if (card.owned_by === 'llamacpp') return llamaWeights(server, card);
  if (card.owned_by === 'sglang') return sglangWeights(server);
  if (isOllama(card)) {
    const tags = await server.get(`${server.root}/api/tags`, tagsSchema);
    return tags?.models.find(({ name }) => name === card.id)?.digest;
  }
  // Some gateways repeat the name as the root, which tells nothing.
  return card.root !== card.id || card.owned_by === 'vllm' ? card.root : undefined;
}

/** The weights behind a model's name, or nothing if the server lists it without them. Otherwise it throws a `CallError`. */
export async function namedWeights(server: Server, model: string): Promise<string | undefined> {
  const cards = (await server.get(`${server.api}/models`, listSchema))?.data ?? [];
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const card =
    cards.find(({ id }) => id === model) ??
    cards.find(({ id }) => names.includes(id.toLowerCase())) ??
    cards.find(takesAnyName);
  if (card) return (await weightsOf(server, card, cards))?.toWellFormed();
  throw new CallError(
    'fatal',
    `Its server no longer lists "${model}", so its weights are unknown. Check "model", or give a "revision".`,
  );
}
