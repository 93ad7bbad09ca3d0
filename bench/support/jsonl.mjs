import { createReadStream, createWriteStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';

export async function* readJsonl(file) {
  for await (const line of createInterface({ input: createReadStream(file) })) yield JSON.parse(line);
}

export async function writeJsonl(file, count, rowAt) {
  function* lines() {
    for (let index = 0; index < count; index++) yield `${JSON.stringify(rowAt(index))}\n`;
  }
  await pipeline(lines, createWriteStream(file));
}
