import { readdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Random } from '../../dist/schemas/random.js';
import { readJsonl, writeJsonl } from './jsonl.mjs';
import { withFolder } from './paths.mjs';
import { proseWriter } from './prose.mjs';
import { loadStage, runPipeline } from './rollmill.mjs';

/** The shares of words that a copy has changed, dropped or gained. */
export const EDIT_RATES = [0.01, 0.02, 0.04, 0.06];
const COPY_EVERY = 10;

export const WORKLOAD = `questions of 200 to 1,000 characters, of which one in ${COPY_EVERY} copies another with some words changed, dropped or added`;

/** Row 10k + 9 is the copy of pair k. Its original is a row 10j up to 10,000 rows away, which no other pair has. */
const originalOf = (pair) => (pair - (pair % 1000) + ((pair * 7) % 1000)) * COPY_EVERY;

/** Lends a folder of JSONL files, one a core, since datatrove shares out whole files. */
export function withNearCopies(rows, use) {
  const random = new Random('near copies');
  const prose = proseWriter(random);
  const originals = new Map();
  const fresh = () => prose(random.int(200, 1000));
  function original(row) {
    const text = originals.get(row) ?? fresh();
    if (!originals.delete(row)) originals.set(row, text);
    return text;
  }
  function question(row) {
    if (row % COPY_EVERY === 0) return original(row);
    if (row % COPY_EVERY < COPY_EVERY - 1) return fresh();
    const pair = Math.floor(row / COPY_EVERY);
    const words = original(originalOf(pair)).split(' ');
    for (let left = Math.ceil(words.length * EDIT_RATES[pair % EDIT_RATES.length]); left > 0; left--) {
      const word = `${prose(40).split(' ')[2]}x`;
      words.splice(random.int(0, words.length - 1), ...random.pick([[1, word], [1], [0, word]]));
    }
    return words.join(' ');
  }
  return withFolder(async (folder) => {
    const share = Math.ceil(rows / availableParallelism());
    for (let first = 0; first < rows; first += share) {
      await writeJsonl(
        join(folder, `${String(first).padStart(12, '0')}.jsonl`),
        Math.min(share, rows - first),
        (index) => ({
          question: question(first + index),
          answer: '7',
          row: first + index,
        }),
      );
    }
    return use(folder);
  });
}

export async function dedupeFresh(folder, data, env) {
  const stages = {
    source: loadStage(data),
    distinct: { use: 'select', from: 'source', dedupe: 'near' },
    exported: { use: 'export', from: 'distinct', to: 'out', file: 'jsonl' },
  };
  await writeFile(join(folder, 'pipeline.json'), JSON.stringify({ stages }));
  return runPipeline(folder, env);
}

/** From the rows that a contestant wrote: the share of pairs that lost one row, at each edit rate, and the rows lost wrongly. */
export async function judge(folder, rows) {
  const isKept = new Uint8Array(rows);
  for (const name of await readdir(join(folder, 'out/data')))
    for await (const line of readJsonl(join(folder, 'out/data', name)))
      isKept[(line.metadata ?? line).row] = 1;
  const counts = EDIT_RATES.map(() => ({ found: 0, planted: 0 }));
  for (let pair = 0; (pair + 1) * COPY_EVERY <= rows; pair++) {
    if (originalOf(pair) >= rows) continue;
    const count = counts[pair % EDIT_RATES.length];
    count.planted++;
    if (isKept[originalOf(pair)] + isKept[(pair + 1) * COPY_EVERY - 1] === 1) count.found++;
  }
  const sum = (name) => counts.reduce((total, count) => total + count[name], 0);
  return {
    recall: sum('found') / sum('planted'),
    recalls: counts.map(({ found, planted }) => found / planted),
    wronglyLost: rows - isKept.reduce((total, kept) => total + kept, 0) - sum('found'),
  };
}
