/** Scripts without spaces, and emoji, count a character as a word. */
const WORD =
  /[\p{Ideographic}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Extended_Pictographic}]|[\p{L}\p{M}\p{N}]+/gu;
const RUN_LENGTH = 3;

/** Without letter case, punctuation or apostrophes. */
export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().replace(/['’`]/g, '').match(WORD) ?? [];
}

/** The share of the target's words that lie in a run of three, or in all of a shorter target, which the text repeats. */
export function quotedShare(target: string, text: string): number {
  const wanted = wordsOf(target);
  if (wanted.length === 0) return Number(text.includes(target.trim()));
  const length = Math.min(RUN_LENGTH, wanted.length);
  const runsOf = (words: string[]): string[] =>
    words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(' '));
  const said = new Set(runsOf(wordsOf(text)));
  const quoted = wanted.map(() => 0);
  for (const [start, run] of runsOf(wanted).entries())
    if (said.has(run)) quoted.fill(1, start, start + length);
  return quoted.reduce((sum, one) => sum + one) / wanted.length;
}
