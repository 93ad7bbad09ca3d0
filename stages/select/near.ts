import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Corpus } from './corpus.ts';
import { instructionsIn, LEAST_SHARERS, ShingleSet } from './instructions.ts';
import { BANDS, writeBandKeys } from './minhash.ts';
import { copyTest } from './similarity.ts';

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
    const [known, old] = [fresh.countOf(shingles), shared.countOf(shingles)];
    // What was just learnt explains this crowd already.
    if (known > (shingles.length - old) / 2) return;
    for (const shingle of instructionsIn(crowd.map((member) => corpus.shingles(member)))) {
      if (!shared.has(shingle)) fresh.add(shingle);
      shared.add(shingle);
    }
  });
  return !fresh.isEmpty;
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
    const isCopied = copyTest(corpus.shingles(text), shared, similarity);
    const original = others.find((other) => isCopied(corpus.shingles(other)));
    if (original !== undefined) report(text, original);
  });
}
