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

const ANSWER_NOUN = String.raw`\b(?:(?:final_)?answer|(?:correct|best) (?:option|choice))\b(?: (?:to|for) (?:the|this|your|that) (?:question|problem))?`;
/** A colon, a verb, or the end of a heading. */
const INTRODUCES = String.raw`(?:"? ?[:=→]| [-–—] | (?:is|(?:would|should|must|will) be)\b[*_]{0,3} ?:?|[ \t\r]{0,4}$)`;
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
/** Before "answer", these doubt it, or give it as another's. */
const DOUBTS = String.raw`if|whether|suppose|assume|assuming|(?:\w+n't|not|might|may|many|some|people) (?:think|believe|sure|say)|(?:many|some) would say`;
const JUST_BEFORE = '(?: (?:that|the|our|my|this|final)){0,3} ';
/** These look for an answer, test it, or give the answer to another case. */
const UNCOMMITTED = new RegExp(
  String.raw`\b(?:${DOUBTS}|to (?:find|get|check|verify)|(?:check|verify)(?:ing)?|wrong|incorrect|alternative|possible|if [^.,\n]*\b(?:had|were|instead)\b[^.,\n]*,)${JUST_BEFORE}$`,
  'i',
);
export const DOUBTED_ANSWER = new RegExp(String.raw`\b(?:${DOUBTS})${JUST_BEFORE}answer\b`, 'i');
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
    const before = reply.slice(Math.max(0, marker.index - 80), marker.index);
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

/** What stands in the first of `commitments` and the boxes before it in its sentence, in the reply's order. */
export function boxesTogether(reply: string, commitments: Commitment[]): string[] {
  const texts: string[] = [];
  let later: Commitment | undefined;
  for (const box of commitments) {
    const gap = later ? reply.slice(box.end, later.start) : '';
    if (box.kind !== 'box' || box.text === null || gap.length > 60 || /\.\s/.test(gap)) break;
    texts.unshift(box.text);
    later = box;
  }
  return texts;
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

const NEW_QUESTION = /^[#* ]{0,6}(?:Q|Question|Problem|User|Human)(?: \d+)?\**:\W{0,4}(.{0,40})/m;

/** Cuts off the questions that a model goes on to put to itself once it has answered. */
export function withoutRunOn(reply: string, question = ''): string {
  const next = NEW_QUESTION.exec(reply);
  if (!next || (next[1] && question.includes(next[1]))) return reply;
  const answered = reply.slice(0, next.index);
  return findCommitments(answered).length > 0 ? answered : reply;
}
