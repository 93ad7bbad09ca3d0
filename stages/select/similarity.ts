import { distance } from 'fastest-levenshtein';
import type { ShingleSet } from './instructions.ts';

/** Prose repeats a far smaller share of its shingles than this. */
const REPETITIVE = 0.1;

/** The Jaccard similarity of two sorted lists, in which an instruction that both have counts for nothing. */
function similarityOf(a: Int32Array, b: Int32Array, shared: ShingleSet): number {
  let [i, j, same, own] = [0, 0, 0, 0];
  while (i < a.length && j < b.length) {
    const x = a[i] as number;
    const y = b[j] as number;
    if (x <= y) i++;
    if (y <= x) j++;
    if (x !== y) continue;
    same++;
    if (shared.isEmpty || !shared.has(x)) own++;
  }
  const different = a.length + b.length - 2 * same;
  return different === 0 ? 1 : own / (own + different);
}

const asText = (shingles: Int32Array): string =>
  Buffer.from(Uint16Array.from(shingles).buffer).toString('utf16le');

/** Gives the test of whether a text nearly copies another. Both come as their shingles, in order. */
export function copyTest(
  shingles: Int32Array,
  shared: ShingleSet,
  least: number,
): (other: Int32Array) => boolean {
  const sorted = shingles.toSorted();
  return (other) => {
    if (similarityOf(sorted, other.toSorted(), shared) < least) return false;
    if (new Set(shingles).size > shingles.length * (1 - REPETITIVE)) return true;
    // Texts in a few symbols, such as grids or decks of cards, have the same shingles by chance. Their order tells them apart.
    const own = Math.max(...[shingles, other].map((one) => one.length - shared.countOf(one)));
    return distance(asText(shingles), asText(other)) <= (own * (1 - least)) / (1 + least);
  };
}
