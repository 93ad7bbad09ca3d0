import type { Selection } from '../../schemas/select.ts';
import { IdTable } from '../id-table.ts';
import type { StageContext } from '../stage.ts';
import { Corpus } from './corpus.ts';
import { BANDS } from './minhash.ts';
import { findNearCopies } from './near.ts';
import type { Roll } from './roll.ts';
import { scan } from './scan.ts';
import { sketcher } from './sketch.ts';
import type { Reading } from './texts.ts';

const DEFAULT_SIMILARITY = 0.6;

/** Drops each problem that copies an earlier one. So problems that are added at the end displace none. */
export async function dedupe(
  roll: Roll,
  reading: Reading,
  settings: Selection,
  context: StageContext,
): Promise<void> {
  const isNear = settings.dedupe === 'near';
  const capacity = isNear ? roll.size : 0;
  const corpus = new Corpus(context.shards.store.draft('shingles'), capacity);
  const [places, groups] = [new Int32Array(capacity), new Int32Array(capacity)];
  try {
    await roll.drop(async (report) => {
      const seen = new IdTable();
      for await (const [problems, { ids, shingles, ends, keys }] of scan(
        roll,
        sketcher,
        { reading, isNear },
        context,
      )) {
        for (const [index, { at, siblings }] of problems.entries()) {
          const first = seen.add(ids[index] as string, at);
          if (first) report({ _at: at, reason: 'duplicate', copy_of: first[0] });
          if (first || !isNear) continue;
          [places[corpus.size], groups[corpus.size]] = [at, siblings];
          corpus.add(
            shingles.subarray(ends[index - 1] ?? 0, ends[index]),
            keys.subarray(index * BANDS, (index + 1) * BANDS),
          );
        }
        corpus.flush();
      }
      await findNearCopies(corpus, {
        similarity: settings.similarity ?? DEFAULT_SIMILARITY,
        stopped: context.stopped,
        mayMatch: (text, earlier) => groups[text] === 0 || groups[text] !== groups[earlier],
        report: (text, earlier) =>
          report({ _at: places[text] as number, reason: 'near-copy', copy_of: places[earlier] }),
      });
    });
  } finally {
    corpus.close();
  }
}
