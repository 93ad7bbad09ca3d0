import { unframe } from './frame.ts';
import type { ProblemText, Scanner } from './scan.ts';
import { type Reading, varyingText } from './texts.ts';
import { lettersOf, mix, tokensOf } from './tokens.ts';

/** About twelve words of English. */
export const RUN_LETTERS = 50;
/** A shorter line may be one of a question's choices, which many questions share. */
const SENTENCE_WORDS = 5;
/** Odd numbers, for two rolling hashes that make 64 bits together. */
const BASES = [0x9e3779b1 | 0, 0x85ebca77 | 0] as const;
const [LEAVING_HIGH, LEAVING_LOW] = BASES.map((base) =>
  Array.from({ length: RUN_LETTERS }).reduce<number>((power) => Math.imul(power, base), 1),
) as [number, number];

export type Key = [high: number, low: number];

/** The two hashes of the run that starts at each letter, side by side. */
export function runsOf(letters: readonly number[]): Int32Array {
  const runs = new Int32Array(2 * Math.max(0, letters.length - RUN_LETTERS + 1));
  let [high, low] = [0, 0];
  for (let at = 0; at < letters.length; at++) {
    const start = at - RUN_LETTERS + 1;
    const leaving = start > 0 ? (letters[start - 1] as number) : 0;
    high = (Math.imul(high, BASES[0]) + (letters[at] as number) - Math.imul(leaving, LEAVING_HIGH)) | 0;
    low = (Math.imul(low, BASES[1]) + (letters[at] as number) - Math.imul(leaving, LEAVING_LOW)) | 0;
    if (start < 0) continue;
    runs[2 * start] = high;
    runs[2 * start + 1] = low;
  }
  return runs;
}

/** A text as a whole. Its symbols count, so that "12 + 5" is not "12 - 5". */
export function wholeKey(text: string): Key {
  const tokens = tokensOf(text);
  return [tokens.reduce(mix, 1), tokens.reduceRight(mix, 2)];
}

/** Numbers above 0 by 64-bit key, in memory that workers share. */
export class KeyTable {
  constructor(readonly slots: Int32Array) {}

  static sized(keys: number): KeyTable {
    return new KeyTable(new Int32Array(new SharedArrayBuffer(12 * (Math.ceil(keys * 1.5) + 1))));
  }

  /** Gives 0 for a key that it lacks. */
  get(high: number, low: number): number {
    return this.slots[this.locate(high, low) + 2] as number;
  }

  set(high: number, low: number, value: number): void {
    const at = this.locate(high, low);
    this.slots[at] = high;
    this.slots[at + 1] = low;
    this.slots[at + 2] = value;
  }

  private locate(high: number, low: number): number {
    const { slots } = this;
    let at = Math.floor(((mix(high, 0) >>> 0) / 2 ** 32) * (slots.length / 3)) * 3;
    while (slots[at + 2] !== 0 && (slots[at] !== high || slots[at + 1] !== low))
      at = at + 3 === slots.length ? 0 : at + 3;
    return at;
  }
}

/** Benchmark texts, numbered from 1. */
export interface TextIndex {
  /** The slots of two key tables, which give the text that a run or a whole belongs to. */
  runs: Int32Array;
  wholes: Int32Array;
  /** How many of each text's runs a problem must have. */
  needs: Int32Array;
}

function match(text: string, reading: Reading, index: TextIndex): number {
  const [runs, wholes] = [new KeyTable(index.runs), new KeyTable(index.wholes)];
  const own = runsOf(lettersOf(text).letters);
  const hits = new Map<number, Set<number>>();
  for (let at = 0; at < own.length; at += 2) {
    const owner = runs.get(own[at] as number, own[at + 1] as number);
    if (owner === 0) continue;
    const found = (hits.get(owner) ?? new Set()).add(own[at] as number);
    if (found.size >= (index.needs[owner] as number)) return owner;
    hits.set(owner, found);
  }
  const core = unframe(text, reading.common).trim();
  // A question may follow a system message or a heading, and have its choices or an instruction after it.
  const lines = core.split('\n');
  const questions = lines.map((line) =>
    line.slice(0, Math.max(line.lastIndexOf('?'), line.lastIndexOf('？')) + 1),
  );
  const sentences = lines.filter(
    (line) => line.trim().split(/\s+/, SENTENCE_WORDS).length === SENTENCE_WORDS,
  );
  for (const part of new Set([text.trim(), core, ...questions, ...sentences])) {
    const owner = part && wholes.get(...wholeKey(part));
    if (owner) return owner;
  }
  return 0;
}

/** For each problem, the number of a benchmark text that it overlaps, or 0. */
export default function overlaps(
  { reading, index }: { reading: Reading; index: TextIndex },
  problems: ProblemText[],
): number[] {
  return problems.map(({ origin, text }) => match(varyingText(reading, origin, text), reading, index));
}

export const overlapFinder: Scanner<Parameters<typeof overlaps>[0], number[]> = {
  url: import.meta.url,
  work: overlaps,
};
