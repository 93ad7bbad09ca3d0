import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';

/** 128 bits of the SHA-256 of a file's bytes, read through one small buffer. */
export async function fileHash(path: string): Promise<string> {
  const digest = createHash('sha256');
  const buffer = Buffer.allocUnsafe(256 * 1024);
  const file = await open(path);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer);
      if (bytesRead === 0) return digest.digest('hex').slice(0, 32);
      digest.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}
