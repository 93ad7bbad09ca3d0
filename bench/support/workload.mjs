import { join } from 'node:path';
import { Random } from '../../dist/schemas/random.js';
import { writeJsonl } from './jsonl.mjs';
import { withFolder } from './paths.mjs';
import { proseWriter } from './prose.mjs';

export const CONCURRENCY = 256;

/** Lends a JSONL file of distinct questions, each about as long as one of GSM8K's. */
export function withQuestions(rows, use) {
  const random = new Random('questions');
  const prose = proseWriter(random);
  return withFolder(async (folder) => {
    const file = join(folder, 'questions.jsonl');
    await writeJsonl(file, rows, (index) => ({
      question: `Problem ${index}. ${prose(220)}. How many are left?`,
      answer: String(random.int(1, 9)),
    }));
    return use(file);
  });
}
