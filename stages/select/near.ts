import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Corpus } from './corpus.ts';
import { instructionsIn, LEAST_SHARERS, ShingleSet } from './instructions.ts';
import { BANDS, writeBandKeys } from './minhash.ts';

/** Instructions can nest: rules for all, examples for a subject, a passage for some questions. */
const MAX_ROUNDS = 3;
/** Milliseconds for which the search may keep calls and signals waiting. */
const MAX_BUSY = 50;

/** Visits the marked texts, and lets the rest of the run go on meanwhile. */
async function visit(marks: Uint8Array, stopped: AbortSignal, work: (text: number) => void): Promise<void> {
  let since = performance.now();
  // The last come first, since a text knows only of its earlier neighbours.
  for (let text = marks.length - 1; text >= 0; text--) {
    if (!marks[text]) continue;
    work(text);
    if (performance.now() - since < MAX_BUSY) continue;
    await yieldTurn();
    stopped.throwIfAborted();
    since = performance.now();
  }
}

function countIn(set: ShingleSet, shingles: Int32Array): number {
  let count = 0;
  for (const shingle of shingles) if (set.has(shingle)) count++;
  return count;
}

/** Adds the instructions that crowds of neighbours share to `shared`. Says whether any were new. */
async function learn(
  corpus: Corpus,
  isLinked: Uint8Array,
  shared: ShingleSet,
  stopped: AbortSignal,
): Promise<boolean> {
  const fresh = new ShingleSet();
  const isUnseen = isLinked.slice();
  await visit(isUnseen, stopped, (text) => {
    const crowd = [text, ...corpus.neighbours(text)];
    if (crowd.length < LEAST_SHARERS) return;
    for (const member of crowd) isUnseen[member] = 0;
    const shingles = corpus.shingles(text);
    const [known, old] = [countIn(fresh, shingles), countIn(shared, shingles)];
    // What was just learnt explains this crowd already.
    if (known > (shingles.length - old) / 2) return;
    for (const shingle of instructionsIn(crowd.map((member) => corpus.shingles(member)))) {
      if (!shared.has(shingle)) fresh.add(shingle);
      shared.add(shingle);
    }
  });
  return !fresh.isEmpty;
}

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

export interface Search {
  similarity: number;
  stopped: AbortSignal;
  mayMatch(text: number, earlier: number): boolean;
  report(text: number, earlier: number): void;
}

/** Reports each text that nearly copies an earlier one. MinHash only proposes pairs: their shingles decide. */
export async function findNearCopies(
  corpus: Corpus,
  { similarity, stopped, mayMatch, report }: Search,
): Promise<void> {
  const shared = new ShingleSet();
  let isLinked = corpus.link();
  for (let round = 0; round < MAX_ROUNDS && (await learn(corpus, isLinked, shared, stopped)); round++) {
    await visit(isLinked, stopped, (text) => {
      const all = corpus.shingles(text);
      const own = all.filter((shingle) => !shared.has(shingle));
      // With nothing of its own, a text can match only as a whole, and its sum stands for that.
      writeBandKeys(
        own.length > 0 ? own : Int32Array.of(all.reduce((sum, shingle) => (sum + shingle) | 0)),
        corpus.keys,
        text * BANDS,
      );
    });
    isLinked = corpus.link();
  }
  await visit(isLinked, stopped, (text) => {
    const others = corpus.neighbours(text).filter((other) => mayMatch(text, other));
    if (others.length === 0) return;
    const shingles = corpus.shingles(text).sort();
    const original = others.find(
      (other) => similarityOf(shingles, corpus.shingles(other).sort(), shared) >= similarity,
    );
    if (original !== undefined) report(text, original);
  });
}
