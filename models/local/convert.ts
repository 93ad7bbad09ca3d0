import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { UsageError } from '../../schemas/errors.ts';
import { type Metadata, type Tensor, writeGguf } from './gguf.ts';

// The schemas admit only what was checked against Python's transformers: the SmolLM family.
// Another tokenizer or rope scaling would convert without error and then speak nonsense.
const configSchema = z.object({
  model_type: z.literal('llama'),
  hidden_act: z.literal('silu'),
  rope_scaling: z.null().optional(),
  attention_bias: z.literal(false).optional(),
  mlp_bias: z.literal(false).optional(),
  hidden_size: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int(),
  max_position_embeddings: z.int(),
  rms_norm_eps: z.number(),
  rope_theta: z.number().optional(),
  rope_parameters: z.object({ rope_type: z.literal('default'), rope_theta: z.number() }).optional(),
  vocab_size: z.int(),
  bos_token_id: z.int(),
  eos_token_id: z.int(),
});
type Config = z.infer<typeof configSchema>;

const tokenizerSchema = z.object({
  normalizer: z.null(),
  pre_tokenizer: z.object({
    pretokenizers: z.tuple([
      z.object({ type: z.literal('Digits'), individual_digits: z.literal(true) }),
      z.object({
        type: z.literal('ByteLevel'),
        use_regex: z.literal(true),
        add_prefix_space: z.literal(false),
      }),
    ]),
  }),
  added_tokens: z.array(z.object({ id: z.int(), content: z.string(), special: z.boolean() })),
  model: z.object({
    vocab: z.custom<Record<string, number>>(),
    merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(' '))])),
  }),
});

const tensorSchema = z.object({
  dtype: z.enum(['F32', 'F16', 'BF16']),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

const TENSOR_NAMES: Record<string, string> = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  lm_head: 'output',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

const TOKEN_KINDS = { normal: 1, control: 3, added: 4, unused: 5 };

function supported<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UsageError(
    "Only models of the SmolLM family load from safetensors. Name a GGUF file or repository, or convert this one with llama.cpp's convert_hf_to_gguf.py.",
  );
}

const readJson = async (path: string): Promise<unknown> => JSON.parse(await readFile(path, 'utf8'));

export async function readConfig(path: string): Promise<Config> {
  return supported(configSchema, await readJson(path));
}

/** llama.cpp rotates neighbouring rows of a head, where transformers pairs its first half with its second. */
function interleaveHalves(bytes: Buffer, rows: number, heads: number): Buffer {
  const result = Buffer.allocUnsafe(bytes.length);
  const rowBytes = bytes.length / rows;
  const perHead = rows / heads;
  for (let row = 0; row < rows; row++) {
    const within = row % perHead;
    const source = row - within + (within >> 1) + (within % 2) * (perHead / 2);
    bytes.copy(result, row * rowBytes, source * rowBytes, (source + 1) * rowBytes);
  }
  return result;
}

function halfToFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (
    (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15))
  );
}

function toFloat32(bytes: Buffer, type: Tensor['type']): Buffer {
  if (type === 'F32') return bytes;
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
  const wide =
    type === 'BF16'
      ? new Uint32Array(halves).map((bits) => bits << 16)
      : new Float32Array(halves).map(halfToFloat);
  return Buffer.from(wide.buffer);
}

async function tensorsOf(path: string, config: Config, widen: boolean): Promise<Tensor[]> {
  const file = await openAsBlob(path);
  const slice = async (start: number, end: number): Promise<Buffer> =>
    Buffer.from(await file.slice(start, end).arrayBuffer());
  const dataStart = 8 + Number((await slice(0, 8)).readBigUInt64LE());
  const { __metadata__, ...header } = JSON.parse((await slice(8, dataStart)).toString()) as Record<
    string,
    unknown
  >;
  return Object.entries(header).map(([source, entry]) => {
    const { dtype, shape, data_offsets: offsets } = supported(tensorSchema, entry);
    const [, layer, part = ''] = /^(?:model\.layers\.(\d+)\.)?(.*)\.weight$/.exec(source) ?? [];
    const name = supported(z.string(), TENSOR_NAMES[part]);
    const heads = { attn_q: config.num_attention_heads, attn_k: config.num_key_value_heads }[name];
    // llama.cpp takes norms only in 32 bits.
    const isWide = widen || shape.length === 1;
    return {
      name: `${layer ? `blk.${layer}.` : ''}${name}.weight`,
      shape,
      type: isWide ? 'F32' : dtype,
      async read() {
        const stored = await slice(dataStart + offsets[0], dataStart + offsets[1]);
        const bytes = isWide ? toFloat32(stored, dtype) : stored;
        return heads ? interleaveHalves(bytes, shape[0] ?? 0, heads) : bytes;
      },
    };
  });
}

async function tokenizerMetadata(path: string, config: Config): Promise<Metadata> {
  const { model, added_tokens: added } = supported(tokenizerSchema, await readJson(path));
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const kinds = tokens.map(() => TOKEN_KINDS.unused);
  for (const [token, id] of Object.entries(model.vocab))
    [tokens[id], kinds[id]] = [token, TOKEN_KINDS.normal];
  for (const { id, content, special } of added) {
    [tokens[id], kinds[id]] = [content, special ? TOKEN_KINDS.control : TOKEN_KINDS.added];
  }
  return {
    'tokenizer.ggml.model': ['string', 'gpt2'],
    'tokenizer.ggml.pre': ['string', 'smollm'],
    'tokenizer.ggml.tokens': ['string', tokens],
    'tokenizer.ggml.token_type': ['i32', kinds],
    'tokenizer.ggml.merges': ['string', model.merges],
    'tokenizer.ggml.bos_token_id': ['u32', config.bos_token_id],
    'tokenizer.ggml.eos_token_id': ['u32', config.eos_token_id],
    'tokenizer.ggml.add_bos_token': ['bool', false],
  };
}

export interface Checkpoint {
  config: string;
  tokenizer: string;
  /** A Jinja file, or the tokenizer's settings, which hold the template in older checkpoints. */
  template: string;
  weights: string[];
}

/** Writes a transformers checkpoint as GGUF, with every weight unchanged. `widen` stores each in 32 bits. */
export async function convertToGguf(checkpoint: Checkpoint, target: string, widen: boolean): Promise<void> {
  const config = await readConfig(checkpoint.config);
  const template = checkpoint.template.endsWith('.jinja')
    ? await readFile(checkpoint.template, 'utf8')
    : z.object({ chat_template: z.string() }).safeParse(await readJson(checkpoint.template)).data
        ?.chat_template;
  const metadata: Metadata = {
    'general.architecture': ['string', 'llama'],
    'llama.block_count': ['u32', config.num_hidden_layers],
    'llama.context_length': ['u32', config.max_position_embeddings],
    'llama.embedding_length': ['u32', config.hidden_size],
    'llama.feed_forward_length': ['u32', config.intermediate_size],
    'llama.attention.head_count': ['u32', config.num_attention_heads],
    'llama.attention.head_count_kv': ['u32', config.num_key_value_heads],
    'llama.attention.layer_norm_rms_epsilon': ['f32', config.rms_norm_eps],
    'llama.rope.freq_base': [
      'f32',
      supported(z.number(), config.rope_theta ?? config.rope_parameters?.rope_theta),
    ],
    'llama.vocab_size': ['u32', config.vocab_size],
    ...(await tokenizerMetadata(checkpoint.tokenizer, config)),
    ...(template && { 'tokenizer.chat_template': ['string', template] }),
  };
  const tensors = await Promise.all(checkpoint.weights.map((path) => tensorsOf(path, config, widen)));
  await writeGguf(target, metadata, tensors.flat());
}
