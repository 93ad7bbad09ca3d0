import { groupBy } from '../extend.ts';
import type { BenchmarkText } from './benchmarks.ts';
import { frameOf, unframe } from './frame.ts';
import { LEAST_SHARERS } from './instructions.ts';
import { type Key, KeyTable, RUN_LETTERS, runsOf, type TextIndex, wholeKey } from './overlap.ts';
import { lettersOf } from './tokens.ts';

/** Formulaic texts can have this many runs in common by chance. */
const CHANCE_RUNS = 3;

/** The runs that start at a word. Problems are tried at every letter, so their words may be cut otherwise. */
function wordRuns(text: string): { start: number; key: Key }[] {
  const { letters, starts } = lettersOf(text);
  const runs = runsOf(letters);
  return starts
    .filter((start) => 2 * start < runs.length)
    .map((start) => ({ start, key: [runs[2 * start] as number, runs[2 * start + 1] as number] }));
}

const runCount = (texts: readonly { text: string }[]): number =>
  texts.reduce((sum, { text }) => sum + lettersOf(text).starts.length, 0);

/** For each run, how many of the texts have it. */
function countRuns(texts: readonly { text: string }[]): KeyTable {
  const counts = KeyTable.sized(runCount(texts));
  for (const { text } of texts) {
    for (const key of new Map(wordRuns(text).map(({ key }) => [key[0], key])).values())
      counts.set(...key, counts.get(...key) + 1);
  }
  return counts;
}

/** Indexes what is each text's own. What many texts of one column share is the benchmark's instruction. */
export function indexTexts(texts: readonly BenchmarkText[]): TextIndex {
  const [runs, wholes] = [KeyTable.sized(runCount(texts)), KeyTable.sized(2 * texts.length)];
  const needs = new Int32Array(new SharedArrayBuffer(4 * (texts.length + 1)));
  const numbered = texts.map((entry, index) => ({ ...entry, number: index + 1 }));
  for (const column of groupBy(numbered, (entry) => entry.column).values()) {
    const distinct = [...groupBy(column, ({ text }) => wholeKey(text).join()).values()].flatMap((same) =>
      same.slice(0, 1),
    );
    const frame = frameOf(distinct.length > 1 ? distinct : []);
    const inner = distinct.map((entry) => ({
      ...entry,
      whole: entry.text,
      text: unframe(entry.text, frame),
    }));
    const counts = countRuns(inner);
    for (const { whole, text, number } of inner) {
      for (const part of new Set([whole, text])) wholes.set(...wholeKey(part), number);
      const all = wordRuns(text);
      const shared = all.filter(({ key }) => counts.get(...key) >= LEAST_SHARERS).map(({ start }) => start);
      let [next, owned] = [0, 0];
      for (const { start, key } of all) {
        while ((shared[next] ?? Infinity) <= start - RUN_LETTERS) next++;
        const touchesShared = (shared[next] ?? Infinity) < start + RUN_LETTERS;
        // A run that two texts have goes to the one that it would give away sooner.
        const rival = runs.get(...key);
        if (touchesShared || (rival !== 0 && (shared.length > 0 || needs[rival] === 1))) continue;
        runs.set(...key, number);
        owned++;
      }
      needs[number] = shared.length === 0 ? 1 : Math.max(CHANCE_RUNS + 1, Math.ceil(owned / 2));
    }
  }
  return { runs: runs.slots, wholes: wholes.slots, needs };
}
