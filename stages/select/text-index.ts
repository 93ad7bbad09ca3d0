import { groupBy } from '../../schemas/lists.ts';
import type { BenchmarkText } from './benchmarks.ts';
import { frameOf, unframe } from './frame.ts';
import { LEAST_SHARERS } from './instructions.ts';
import { type Key, KeyTable, RUN_LETTERS, runsOf, type TextIndex, wholeKey } from './overlap.ts';
import { lettersOf } from './tokens.ts';

/** Formulaic texts can have this many runs in common by chance. */
const CHANCE_RUNS = 3;

interface Entry {
  number: number;
  wholes: Key[];
  /** For each run, the letter that it starts at and its two hashes. */
  runs: Int32Array;
}

/** The runs that start at a word. Problems are tried at every letter, so their words may be cut otherwise. */
function wordRuns(text: string): Int32Array {
  const { letters, starts } = lettersOf(text);
  const all = runsOf(letters);
  const runs: number[] = [];
  for (const start of starts)
    if (2 * start < all.length) runs.push(start, all[2 * start] as number, all[2 * start + 1] as number);
  return new Int32Array(runs);
}

function eachRun({ runs }: Entry, visit: (start: number, high: number, low: number) => void): void {
  for (let at = 0; at < runs.length; at += 3)
    visit(runs[at] as number, runs[at + 1] as number, runs[at + 2] as number);
}

const tableFor = (entries: readonly Entry[]): KeyTable =>
  KeyTable.sized(entries.reduce((sum, { runs }) => sum + runs.length / 3, 0));

/** The distinct texts of one column, without the lines that they all have. */
function entriesOf(column: readonly (BenchmarkText & { number: number })[]): Entry[] {
  const keyed = column.map((entry) => ({ ...entry, key: wholeKey(entry.text) }));
  const distinct = [...groupBy(keyed, ({ key }) => key.join()).values()].flatMap((same) => same.slice(0, 1));
  const frame = frameOf(distinct.length > 1 ? distinct : []);
  return distinct.map(({ text, number, key, isFormulaic }) => {
    const inner = unframe(text, frame);
    return {
      number,
      wholes: inner === text ? [key] : [key, wholeKey(inner)],
      runs: wordRuns(isFormulaic ? '' : inner),
    };
  });
}

/** For each run, how many of the texts have it. */
function countRuns(entries: readonly Entry[]): KeyTable {
  const counts = tableFor(entries);
  for (const entry of entries) {
    const seen = new Set<number>();
    eachRun(entry, (_, high, low) => {
      if (!seen.has(high)) counts.set(high, low, counts.get(high, low) + 1);
      seen.add(high);
    });
  }
  return counts;
}

/** Indexes what is each text's own. What many texts of one column share is the benchmark's instruction. */
export function indexTexts(texts: readonly BenchmarkText[]): TextIndex {
  const numbered = texts.map((entry, index) => ({ ...entry, number: index + 1 }));
  const columns = [...groupBy(numbered, (entry) => entry.column).values()].map(entriesOf);
  const [runs, wholes] = [tableFor(columns.flat()), KeyTable.sized(2 * texts.length)];
  const needs = new Int32Array(new SharedArrayBuffer(4 * (texts.length + 1)));
  for (const column of columns) {
    const counts = countRuns(column);
    for (const entry of column) {
      const { number } = entry;
      for (const key of entry.wholes) wholes.set(...key, number);
      const shared: number[] = [];
      eachRun(entry, (start, high, low) => {
        if (counts.get(high, low) >= LEAST_SHARERS) shared.push(start);
      });
      let [next, owned] = [0, 0];
      eachRun(entry, (start, high, low) => {
        while (next < shared.length && (shared[next] as number) <= start - RUN_LETTERS) next++;
        const touchesShared = next < shared.length && (shared[next] as number) < start + RUN_LETTERS;
        // A run that two texts have goes to the one that it would give away sooner.
        const rival = runs.get(high, low);
        if (touchesShared || (rival !== 0 && (shared.length > 0 || needs[rival] === 1))) return;
        runs.set(high, low, number);
        owned++;
      });
      needs[number] = shared.length === 0 ? 1 : Math.max(CHANCE_RUNS + 1, Math.ceil(owned / 2));
    }
  }
  return { runs: runs.slots, wholes: wholes.slots, needs };
}
