/** An answer is short: only this much after a marker is read. */
const MAX_SPAN = 1000;
/** Markers are tried from the last one back, this many at most. */
const MAX_MARKERS = 40;

/** A place where a reply marks something as its answer. */
export interface Commitment {
  /**
   * `box` (also an answer tag) holds the answer and nothing else. `phrase` runs on into a sentence.
   * `hashes` (`#### 18`) may be a heading, and `label` (`A: 18`) may be one choice of a list.
   */
  kind: 'box' | 'phrase' | 'hashes' | 'label';
  /** Null for a box that never closes. */
  text: string | null;
  start: number;
  end: number;
}

const MARKER =
  /(?<box>\\(?:boxed|fbox)\s*\{)|(?<tag><answer>)|(?<hashes>(?<!#)####(?!#))|(?<label>^A:)|\banswer\b(?: (?:to|for) (?:the|this|your|that) (?:question|problem))?[*_}]{0,3}(?: ?[:=]| (?:is|(?:would|should|must|will) be)\b[*_]{0,3} ?:?|[ \t]{0,4}$)/gim;

function closingBrace(text: string, from: number): number {
  let depth = 1;
  const limit = Math.min(text.length, from + MAX_SPAN);
  for (let index = from; index < limit; index++) {
    if (text[index] === '\\') index++;
    else if (text[index] === '{') depth++;
    else if (text[index] === '}' && --depth === 0) return index;
  }
  return -1;
}

function commitmentAt(reply: string, marker: RegExpExecArray): Commitment {
  const { box, tag, hashes, label } = marker.groups ?? {};
  const start = marker.index;
  const from = start + marker[0].length;
  const rest = reply.slice(from, from + MAX_SPAN);
  if (box || tag) {
    const length = box ? closingBrace(reply, from) - from : rest.search(/<\/answer>/i);
    if (length < 0) return { kind: 'box', text: null, start, end: reply.length };
    return { kind: 'box', text: rest.slice(0, length), start, end: from + length + (box ? 1 : 9) };
  }
  // The answer may stand on a later line, past a bullet or the opening of displayed maths.
  const lead = /^(?:[\s:]|[*_]+(?=\s)|\$\$|\\\[|(?<=\n)- )*/.exec(rest)?.[0].length ?? 0;
  const text = rest.slice(lead).split('\n', 1)[0] ?? '';
  return {
    kind: hashes ? 'hashes' : label ? 'label' : 'phrase',
    text,
    start,
    end: from + lead + text.length,
  };
}

/** The reply's marked answers, last first. */
export function findCommitments(reply: string): Commitment[] {
  const markers: RegExpExecArray[] = [];
  for (const marker of reply.matchAll(MARKER)) {
    if (markers.push(marker) > MAX_MARKERS) markers.shift();
  }
  const found: Commitment[] = [];
  for (const marker of markers) {
    const previous = found.at(-1);
    // A box speaks for all that is inside it.
    if (previous?.kind === 'box' && previous.text !== null && marker.index < previous.end) continue;
    found.push(commitmentAt(reply, marker));
  }
  return found.reverse();
}

/** Words that offer a second answer beside the first. */
export const OR_ELSE = String.raw`(?:or|and/or|maybe|perhaps|possibly|alternatively)\b`;

const BETWEEN_RIVALS = new RegExp(
  String.raw`^(?:[\s,;/$*]|\\[()[\],]|\\q?quad|\\text|[{}]|and\b|${OR_ELSE})*$`,
  'i',
);

/** Whether two boxes stand side by side as a list, rather than one correcting the other. */
export function areListed(reply: string, earlier: Commitment, later: Commitment): boolean {
  if (earlier.kind !== 'box' || later.kind !== 'box' || later.start - earlier.end > 60) return false;
  return BETWEEN_RIVALS.test(reply.slice(earlier.end, later.start));
}

/** The last line that matches `wanted`, cut to its end if it is very long. */
export function lastLine(reply: string, wanted: RegExp): string {
  const line = reply.split('\n').findLast((candidate) => wanted.test(candidate)) ?? '';
  if (line.length <= MAX_SPAN) return line;
  const sentence = sentences(line).findLast((candidate) => wanted.test(candidate)) ?? '';
  // Cutting at a space keeps the tail of a number from passing for the number.
  return sentence.length <= MAX_SPAN ? sentence : sentence.slice(-MAX_SPAN).replace(/^\S*/, '');
}

export const sentences = (text: string): string[] => text.split(/(?<=[.!?])\s+(?=[^a-z\s])/);
