import { mix } from './tokens.ts';

export const SHINGLE_WORDS = 5;
/** Texts of similarity 0.6 share a band 96% of the time, and those of 0.7 99.9% of the time. */
export const BANDS = 24;
const BAND_HASHES = 4;

const BINS = BANDS * BAND_HASHES;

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

const least = new Int32Array(BINS);
const filledIn = new Int32Array(BINS);

/**
 * Writes one key for each band of a text's MinHash signature. Each round throws every shingle into one bin, and a bin
 * keeps the least hash of the first round that reached it. That takes a twentieth of the hashing that one function a bin would.
 */
export function writeBandKeys(shingles: Int32Array, keys: Int32Array, offset: number): void {
  filledIn.fill(0);
  for (let round = 1, empty = BINS; empty > 0; round++) {
    const salt = mix(round, 0x2545f491);
    for (let at = 0; at < shingles.length; at++) {
      const hash = Math.imul(mix(shingles[at] as number, salt), 0x85ebca6b);
      const bin = ((hash >>> 16) * BINS) >>> 16;
      if (filledIn[bin] === 0) {
        filledIn[bin] = round;
        least[bin] = hash;
        empty--;
      } else if (filledIn[bin] === round && hash < (least[bin] as number)) least[bin] = hash;
    }
  }
  for (let band = 0; band < BANDS; band++) {
    let key = band;
    for (let bin = band * BAND_HASHES; bin < (band + 1) * BAND_HASHES; bin++)
      key = mix(key, least[bin] as number);
    keys[offset + band] = key;
  }
}
