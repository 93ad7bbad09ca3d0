import { open, writeFile } from 'node:fs/promises';

// The layout is that of GGUF version 3, as ggml's docs/gguf.md gives it.
const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8 };
const ARRAY = 9;
export const TENSOR_TYPES = {
  F32: { id: 0, bytes: 4 },
  F16: { id: 1, bytes: 2 },
  BF16: { id: 30, bytes: 2 },
};

type Scalar = string | number | boolean;
export type Metadata = Record<string, [type: keyof typeof VALUE_TYPES, value: Scalar | Scalar[]]>;

export interface Tensor {
  name: string;
  /** Slowest dimension first, as PyTorch gives it. */
  shape: number[];
  type: keyof typeof TENSOR_TYPES;
  read(): Promise<Buffer>;
}

const bytesOf = (array: ArrayBufferView): Buffer => Buffer.from(array.buffer);
const u32 = (value: number): Buffer => bytesOf(Uint32Array.of(value));
const u64 = (value: number): Buffer => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (value: string): Buffer => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padding = (size: number): number => (ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT;

function scalar(type: keyof typeof VALUE_TYPES, value: Scalar): Buffer {
  if (type === 'string') return string(String(value));
  if (type === 'bool') return Buffer.of(Number(value));
  return type === 'f32' ? bytesOf(Float32Array.of(Number(value))) : u32(Number(value));
}

export async function writeGguf(path: string, metadata: Metadata, tensors: Tensor[]): Promise<void> {
  const parts = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(Object.keys(metadata).length)];
  for (const [key, [type, value]] of Object.entries(metadata)) {
    parts.push(string(key));
    if (Array.isArray(value)) {
      const items = Buffer.concat(value.map((item) => scalar(type, item)));
      parts.push(u32(ARRAY), u32(VALUE_TYPES[type]), u64(value.length), items);
    } else parts.push(u32(VALUE_TYPES[type]), scalar(type, value));
  }
  let offset = 0;
  for (const { name, shape, type } of tensors) {
    parts.push(
      string(name),
      u32(shape.length),
      ...shape.toReversed().map(u64),
      u32(TENSOR_TYPES[type].id),
      u64(offset),
    );
    offset += shape.reduce((size, length) => size * length, TENSOR_TYPES[type].bytes);
    offset += padding(offset);
  }

  const file = await open(path, 'wx');
  const append = (bytes: Buffer): Promise<void> =>
    writeFile(file, [bytes, Buffer.alloc(padding(bytes.length))]);
  try {
    await append(Buffer.concat(parts));
    for (const tensor of tensors) await append(await tensor.read());
    await file.sync();
  } finally {
    await file.close();
  }
}
