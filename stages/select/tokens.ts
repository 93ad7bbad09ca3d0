const UNSEEN = 0;
const SPACE = 1;
/** Punctuation of prose. */
const MARK = 2;
/** It joins or decorates letters, and is passed over. */
const SILENT = 3;
const SYMBOL = 4;
const LETTER = 5;
const DIGIT = 6;
/** A letter of a script that puts no spaces between words. */
const UNSPACED = 7;
/** A character that says as much as a syllable or a word. */
const WIDE = 8;

const CLASSES: [number, RegExp][] = [
  [SILENT, /\p{Cf}|\p{Variation_Selector}|\u0307/u],
  [SPACE, /[\s\p{Cc}]/u],
  [SYMBOL, /[-*/%()[\]{}\\#&@]/],
  [MARK, /[\p{P}`$]/u],
  [DIGIT, /\p{N}/u],
  [WIDE, /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]/u],
  [UNSPACED, /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u],
  [LETTER, /[\p{L}\p{M}]/u],
];

const known = new Uint8Array(0x110000);

function classOf(point: number): number {
  if (known[point] === UNSEEN)
    known[point] = CLASSES.find(([, pattern]) => pattern.test(String.fromCodePoint(point)))?.[0] ?? SYMBOL;
  return known[point] as number;
}

/** Upper case comes first, so that "ß" meets "SS". */
function fold(text: string): string {
  if (Buffer.byteLength(text) === text.length) return text.toLowerCase();
  return text.normalize('NFKC').toUpperCase().toLowerCase().replaceAll('ς', 'σ').replaceAll('−', '-');
}

/** Characters whose class depends on what stands around them. */
const IN_CONTEXT: Record<string, [RegExp, number]> = {
  "'": [/(?<=\p{L}).\p{L}/uy, SILENT],
  '’': [/(?<=\p{L}).\p{L}/uy, SILENT],
  ',': [/(?<=\d),\d{3}(?!\d)/y, SILENT],
  '-': [/(?<=\p{L}{2})-\p{L}/uy, MARK],
  // A decimal point, a factorial or "not equal", and a dash for a minus.
  '.': [/\.\d/y, SYMBOL],
  '!': [/!=|(?<=\d)!\s*[-?+*/]/y, SYMBOL],
  '–': [/– ?\d/y, SYMBOL],
};

function classAt(text: string, at: number, usual: number): number {
  const rule = IN_CONTEXT[text.charAt(at)];
  if (!rule) return usual;
  rule[0].lastIndex = at;
  return rule[0].test(text) ? rule[1] : usual;
}

export function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function split(text: string, keepsMarks: boolean): { tokens: number[]; marks: number } {
  const tokens: number[] = [];
  let marks = 0;
  let open = SPACE;
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    const point = text.codePointAt(at) as number;
    if (point > 0xffff) at++;
    let kind = classOf(point);
    if (kind === MARK || kind === SYMBOL) kind = classAt(text, at, kind);
    if (kind === SILENT) continue;
    if (kind !== open || (kind !== LETTER && kind !== DIGIT)) {
      if (open !== SPACE) tokens.push(hash);
      if (kind === MARK) marks++;
      open = kind === MARK && !keepsMarks ? SPACE : kind;
      hash = 1;
    }
    hash = mix(hash, point);
    // Most of a text is plain letters, which need none of the above.
    for (let next = 0; kind === LETTER && at + 1 < text.length; at++) {
      next = text.charCodeAt(at + 1);
      if (next < 0x61 || next > 0x7a) break;
      hash = mix(hash, next);
    }
  }
  if (open !== SPACE) tokens.push(hash);
  return { tokens, marks };
}

/**
 * The hashes of a text's words, numbers and symbols, whatever their case and the punctuation of prose.
 * Where scripts have no spaces, each character is a word.
 */
export function tokensOf(text: string): number[] {
  const plain = fold(text);
  const { tokens, marks } = split(plain, false);
  // In a drawing, such as a maze, the marks are the content.
  return marks >= 8 && marks * 2 > tokens.length ? split(plain, true).tokens : tokens;
}

/**
 * A text's letters and digits alone, which no change of case, spacing or punctuation alters, and where its words start.
 * A wide character stands three times, so that a run of one length says about as much in any script.
 */
export function lettersOf(text: string): { letters: number[]; starts: number[] } {
  const folded = fold(text);
  const [letters, starts]: [number[], number[]] = [[], []];
  let last = SPACE;
  for (let at = 0; at < folded.length; at++) {
    const point = folded.codePointAt(at) as number;
    if (point > 0xffff) at++;
    const kind = classOf(point);
    if (kind >= LETTER) {
      if (kind !== last || kind >= UNSPACED) starts.push(letters.length);
      letters.push(point);
      if (kind === WIDE) letters.push(point, point);
    }
    last = kind;
  }
  return { letters, starts };
}
