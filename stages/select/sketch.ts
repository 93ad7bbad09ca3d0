import { hash } from 'node:crypto';
import { unframe } from './frame.ts';
import { BANDS, shinglesOf, writeBandKeys } from './minhash.ts';
import type { ProblemText, Scanner } from './scan.ts';
import { type Reading, varyingText } from './texts.ts';
import { tokensOf } from './tokens.ts';

/** Shorter lines in common may be all that a few copies have, where longer ones are rules. */
const LEAST_COMMON_LENGTH = 500;

/** As in Python or YAML, where indentation is meaning. */
const INDENTED_BLOCK = /:\r?\n[ \t]/;

/** What dedupe needs of a chunk of problems. Without `isNear` there are only the ids. */
export interface Sketches {
  ids: string[];
  /** All their shingles, and where those of each end. */
  shingles: Int32Array;
  ends: number[];
  keys: Int32Array;
}

export default function sketch(
  { reading, isNear }: { reading: Reading; isNear: boolean },
  problems: ProblemText[],
): Sketches {
  const { common } = reading;
  const hasRules = common.head.length + common.tail.length >= LEAST_COMMON_LENGTH;
  const ids: string[] = [];
  const all: Int32Array[] = [];
  for (const { origin, text: whole, turn } of problems) {
    const text = varyingText(reading, origin, whole);
    const plain = INDENTED_BLOCK.test(whole)
      ? text
          .normalize()
          .replace(/^\s*\n|\r/g, '')
          .trimEnd()
      : text
          .normalize()
          .trim()
          .replace(/[^\S ]\s*| \s+/g, ' ');
    ids.push(hash('sha1', plain, 'hex').slice(0, 16));
    // A conversation is no copy of its own beginning, so each turn hashes differently.
    if (isNear) all.push(shinglesOf(tokensOf(hasRules ? unframe(text, common) : text), turn));
  }
  const shingles = new Int32Array(all.reduce((sum, { length }) => sum + length, 0));
  const keys = new Int32Array(all.length * BANDS);
  let end = 0;
  const ends = all.map((own, index) => {
    writeBandKeys(own, keys, index * BANDS);
    shingles.set(own, end);
    end += own.length;
    return end;
  });
  return { ids, shingles, ends, keys };
}

export const sketcher: Scanner<Parameters<typeof sketch>[0], Sketches> = {
  url: import.meta.url,
  work: sketch,
};
