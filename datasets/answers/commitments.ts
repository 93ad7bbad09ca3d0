import { firstLine, MAX_SPAN, OR_ELSE, sentences } from './prose.ts';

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
  /** All that follows a marker which ends its line, since "Answer:" may head the whole working. */
  below?: string;
  start: number;
  end: number;
}

const ANSWER_NOUN = String.raw`\b(?:answer|(?:correct|best) (?:option|choice))\b(?: (?:to|for) (?:the|this|your|that) (?:question|problem))?`;
/** A colon, a verb, or the end of a heading. */
const INTRODUCES = String.raw`(?:"? ?[:=]| (?:is|(?:would|should|must|will) be)\b[*_]{0,3} ?:?|[ \t\r]{0,4}$)`;
const MARKER = new RegExp(
  [
    String.raw`(\\(?:boxed|fbox) ?\{)`,
    '(<answer>)',
    '((?<!#)####(?!#))',
    '(^A:)',
    `${ANSWER_NOUN}[*_}]{0,3}${INTRODUCES}`,
  ].join('|'),
  'gim',
);
/** Before "answer", these look for it, test it or doubt it. */
const UNCOMMITTED =
  /\b(?:if|whether|suppose|assume|assuming|(?:\w+n't|not) (?:think|believe|sure)|to (?:find|get|check|verify)|(?:check|verify)(?:ing)?|wrong|incorrect)(?: (?:that|the|our|my|this|final)){0,3} $/i;
export const DOUBTED_ANSWER = /(?:\bif|\bwhether|\bsuppose|n't think|\bnot sure)(?: that)? the answer\b/i;
/** The answer may stand past a bullet or the opening of displayed maths or code. */
const LEAD_IN = /^(?:[\s:]|[*_]+(?=\s)|\$\$|\\\[|```\w*(?=\s)|(?<=\n)- )*/;

function closingBrace(text: string): number {
  let depth = 1;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === '\\') index++;
    else if (text[index] === '{') depth++;
    else if (text[index] === '}' && --depth === 0) return index;
  }
  return -1;
}

function commitmentAt(reply: string, marker: RegExpExecArray): Commitment {
  const [written, box, tag, hashes, label] = marker;
  const start = marker.index;
  const from = start + written.length;
  const rest = reply.slice(from, from + MAX_SPAN);
  if (box || tag) {
    const length = box ? closingBrace(rest) : rest.search(/<\/answer>/i);
    if (length < 0) return { kind: 'box', text: null, start, end: reply.length };
    return {
      kind: 'box',
      text: rest.slice(0, length),
      start,
      end: from + length + (box ? '}' : '</answer>').length,
    };
  }
  const lead = LEAD_IN.exec(rest)?.[0] ?? '';
  const line = firstLine(reply.slice(from + lead.length, from + lead.length + MAX_SPAN));
  // In JSON, the answer ends where the next field begins.
  const text = written.includes('"') ? line.replace(/, ?"\w+":.*|[,}]$/, '') : line;
  return {
    kind: hashes ? 'hashes' : label ? 'label' : 'phrase',
    text,
    below: lead.includes('\n') ? reply.slice(from) : undefined,
    start,
    end: from + lead.length + (sentences(text)[0] ?? '').length,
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
    const before = reply.slice(Math.max(0, marker.index - 40), marker.index);
    if (/^answer/i.test(marker[0]) && UNCOMMITTED.test(before)) continue;
    found.push(commitmentAt(reply, marker));
  }
  return found.reverse();
}

/** Punctuation, LaTeX spacing and the words that lead up to a marker. */
const FILLER = String.raw`[\s,.;/$*{}()-]|\\[[\],]|\\(?:q?quad|text)?|(?:and|the|final)\b`;
const ONLY_FILLER = new RegExp(`^(?:${FILLER})*$`, 'i');
const OFFERS_ANOTHER = new RegExp(String.raw`^[^\d.]{0,24}\.? ?\b${OR_ELSE}[^\d.]{0,24}$`, 'i');

/** Whether two answers stand side by side as a list, rather than one correcting the other. */
export function areListed(reply: string, earlier: Commitment, later: Commitment): boolean {
  if (later.start < earlier.end || later.start - earlier.end > 60) return false;
  const gap = reply.slice(earlier.end, later.start);
  return OFFERS_ANOTHER.test(gap) || (earlier.kind === later.kind && ONLY_FILLER.test(gap));
}

const OR_BEFORE = new RegExp(String.raw`[^\s,]+,? ${OR_ELSE}[ $*\\(]*$`, 'i');
const OR_AFTER = new RegExp(String.raw`^[\s$*\\).,(\]]*${OR_ELSE}.*`, 'i');

/** A box with the unboxed guess that "or" ties to it, as in "\boxed{4} or 5". */
export function withAlternative(reply: string, { kind, text, start, end }: Commitment): string | undefined {
  if (kind !== 'box') return undefined;
  const before = OR_BEFORE.exec(reply.slice(Math.max(0, start - 40), start))?.[0] ?? '';
  const after = OR_AFTER.exec(reply.slice(end, end + 80))?.[0] ?? '';
  return before || after ? `${before}${text}${after}` : undefined;
}

const RETRACTION =
  /\b(?:wait\W{1,3}no\b|no\W{1,3}wait|I made an? (?:mistake|error)|(?:that|this)(?:'s| is| was) (?:wrong|incorrect|a mistake|not right)|correction:|scratch that|just kidding|actually,? (?:no\b|it is|it's))/i;

/** What a reply goes on to say after it takes an answer back. */
export function afterRetraction(reply: string, { end }: Commitment): string | undefined {
  const rest = reply.slice(end);
  const retraction = RETRACTION.exec(rest);
  return retraction ? rest.slice(retraction.index + retraction[0].length) : undefined;
}
