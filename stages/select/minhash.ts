import { mix } from './tokens.ts';

export const SHINGLE_WORDS = 5;
/** Texts of similarity 0.6 share a band 96% of the time, and those of 0.7 99.9% of the time. */
export const BANDS = 24;
const BAND_HASHES = 4;

const MULTIPLIERS = Int32Array.from(
  { length: BANDS * BAND_HASHES },
  (_, index) => mix(mix(index, 0x2545f491), index) | 1,
);

/** The hash of each run of five tokens. The ends are padded, so that every token counts alike and short texts have runs. */
export function shinglesOf(tokens: readonly number[], seed: number): Int32Array {
  const shingles = new Int32Array(tokens.length + SHINGLE_WORDS - 1);
  for (let end = 0; end < shingles.length; end++) {
    let hash = mix(seed, 0x1b873593);
    for (let at = end - SHINGLE_WORDS + 1; at <= end; at++)
      hash = mix(hash, at >= 0 && at < tokens.length ? (tokens[at] as number) : 0);
    shingles[end] = hash;
  }
  return shingles;
}

/** Writes one key for each band of a text's MinHash signature. */
export function writeBandKeys(shingles: Int32Array, keys: Int32Array, offset: number): void {
  for (let band = 0; band < BANDS; band++) {
    const a = MULTIPLIERS[band * BAND_HASHES] as number;
    const b = MULTIPLIERS[band * BAND_HASHES + 1] as number;
    const c = MULTIPLIERS[band * BAND_HASHES + 2] as number;
    const d = MULTIPLIERS[band * BAND_HASHES + 3] as number;
    let leastA = 0x7fffffff;
    let leastB = leastA;
    let leastC = leastA;
    let leastD = leastA;
    for (let at = 0; at < shingles.length; at++) {
      const shingle = shingles[at] as number;
      leastA = Math.min(leastA, Math.imul(shingle, a));
      leastB = Math.min(leastB, Math.imul(shingle, b));
      leastC = Math.min(leastC, Math.imul(shingle, c));
      leastD = Math.min(leastD, Math.imul(shingle, d));
    }
    keys[offset + band] = mix(mix(mix(mix(band, leastA), leastB), leastC), leastD);
  }
}
