import { createWriteStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { finished } from 'node:stream/promises';

const [input, url, concurrency] = process.argv.slice(2);
export const baseUrl = url;

/** The least that does the job: no retries, no resuming and no sync to disk. */
export async function askAll(complete) {
  const lines = (await readFile(input, 'utf8')).trimEnd().split('\n').values();
  const output = createWriteStream('replies.jsonl');
  async function work() {
    for (const line of lines) {
      const row = JSON.parse(line);
      const { choices } = await complete({
        model: 'bench',
        messages: [{ role: 'user', content: row.question }],
      });
      output.write(`${JSON.stringify({ ...row, reply: choices[0].message.content })}\n`);
    }
  }
  await Promise.all(Array.from({ length: Number(concurrency) }, work));
  await finished(output.end());
}
