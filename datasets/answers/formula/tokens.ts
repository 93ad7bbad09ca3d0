// LaTeX, Unicode and typed maths as one kind of token, with the prose around them.
import { leadingUnit } from '../units.ts';
import { FUNCTIONS } from './tree.ts';

export interface Token {
  /** A `sign` is any operator, bracket or function. A `word` is prose, and ends a formula. */
  kind: 'number' | 'letter' | 'sign' | 'unit' | 'word';
  text: string;
  start: number;
  end: number;
}

/** Each line is a sign and its other spellings. */
const SPELLINGS = String.raw`
* ** × · ⋅ ∙ \cdot \times \ast
/ ÷ ⁄ ∕ \div
- − – ‐
± +/- +- \pm
∓ \mp
√ sqrt \sqrt
frac \frac \dfrac \tfrac \cfrac
binom \binom \dbinom \tbinom
choose \choose
over \over
° \degree \circ degrees degree
% \%
≤ <= ⩽ \le \leq \leqslant \leqq
≥ >= ⩾ \ge \geq \geqslant \geqq
< \lt
> \gt
≠ \ne \neq
≈ \approx
= \equiv
∈ \in
∪ \cup
∩ \cap
∖ \setminus \backslash
| \mid \vert \lvert \rvert
: \colon
, ; ，
or \lor \vee
and \land \wedge
[ \lbrack
] \rbrack
\{ \lbrace
\} \rbrace
⟨ \langle
⟩ \rangle
⌊ \lfloor
⌋ \rfloor
⌈ \lceil
⌉ \rceil
∅ \emptyset \varnothing
arcsin asin
arccos acos
arctan atan
lg \lg`;
const SIGNS = new Map<string, string>([
  ...FUNCTIONS.flatMap((name) => [[name, name] as const, [`\\${name}`, name] as const]),
  ...SPELLINGS.split('\n').flatMap((line) => {
    const spellings = line.split(' ');
    return spellings.map((written) => [written, spellings[0] as string] as const);
  }),
  ['**', '^'],
]);

const GREEK =
  'alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau upsilon phi chi psi omega';
const LETTERS = new Map<string, string>([
  ...GREEK.split(' ').flatMap((name, index) => {
    const letter = String.fromCodePoint(0x3b1 + index);
    const capital = `\\${name.charAt(0).toUpperCase()}${name.slice(1)}`;
    return [
      [`\\${name}`, letter] as const,
      [`\\var${name}`, letter] as const,
      [capital, letter.toUpperCase()] as const,
    ];
  }),
  ...['\\infty', '∞', 'inf', 'infinity'].map((written) => [written, '∞'] as const),
  ['pi', 'π'],
  ['theta', 'θ'],
  ['\\ell', 'l'],
  ['ℝ', 'ℝ'],
]);

/** Up to three letters are a product, as in `4abc`, unless they are one of these. */
const SHORT_WORD =
  /^(?:a[lr][le]|any|a[st]|be|but|can|for|get|has|i[fnst]|its|let|may|mod|no[tr]?|o[fn]|one|our|per|so|sum|the|to|two|was|we|yes)$/i;
const UNIT_WORD = /^(?:square|sq|cubic|per|units?|radians?|rad)$/;
const BLANK = String.raw`\s|[$~\x60]|\\[,;:! ()[\]$]|\\(?:(?:left|right)(?:\.|(?![a-z]))|[bB]igg?[lr]?(?![a-z])|q?quad|(?:display|text)style|boxed|fbox|math(?:bf|it|sf)|boldsymbol)`;
const GROUPED = String.raw`\d{1,3}(?:(?:\{,\}|,\\! ?|\\,)\d{3})+(?!\d)`;
const GROUPED_BY_COMMAS = /[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)(?:\.\d+)?/y;
const TOKEN = new RegExp(
  [
    `(?<blank>(?:${BLANK})+)`,
    String.raw`(?<number>\d*\.\d*\\(?:overline|bar) ?(?:\{\d+\}|\d)|(?:(?:${GROUPED}|\d+)(?:\.\d+)?|\.\d+)(?:[eE](?:\d+|-\d+)(?![\d.a-zA-Z]))?)`,
    String.raw`\\(?<edge>begin|end) ?\{(?:[pbB]?matrix|smallmatrix|array)\}(?:(?<=array\}) ?\{[lcr ]*\})?`,
    String.raw`\\(?:text(?:bf|it|rm|normal)?|mathrm|mbox|operatorname) ?\{(?<wrapped>[^{}]*)\}`,
    String.raw`(?<reals>\\mathbb ?(?:\{ ?R ?\}|R)|[Aa]ll real numbers)`,
    '(?<empty>[Nn]o (?:real )?solutions?)',
    String.raw`(?<degrees>\^ ?(?:\\circ|\{ ?\\circ ?\}))`,
    '(?<raised>[⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ]+)',
    '(?<vulgar>[¼½¾⅐-⅞])',
    String.raw`\\[a-zA-Z]+|\\.|[a-zA-Z]+(?:'[a-z]{1,2}\b)?|\*\*|[<>]=|\+/-|\+-(?= )|[^]`,
  ].join('|'),
  'y',
);

const isUnitWord = (word: string): boolean => UNIT_WORD.test(word) || leadingUnit(word) !== undefined;

/** `mg` and `ft` may be products, so outside `\text` a short unit must be an unlikely one. */
const isBareUnit = (word: string): boolean =>
  (word.length > 3 || /^(?:[ckm]m|kg|sq|rad)$/.test(word)) && isUnitWord(word);

function classify(written: string): [Token['kind'], string][] {
  const sign = SIGNS.get(written);
  if (sign) return [['sign', sign]];
  const letter = LETTERS.get(written);
  if (letter) return [['letter', letter]];
  if (/^[α-ωΑ-Ω]$/.test(written)) return [['letter', written]];
  if (!/^[a-z]/i.test(written)) return [['sign', written]];
  if (isBareUnit(written)) return [['unit', written]];
  if (written.length > 3 || SHORT_WORD.test(written) || written.includes("'")) return [['word', written]];
  return [...written].map((single) => ['letter', single]);
}

/** In `\text`, letters are words, except in a lone `\mathrm{e}` and the like. */
function unwrap(wrapped: string, grouping: boolean, followsValue: boolean): [Token['kind'], string][] {
  const text = wrapped.replace(/~|\\[ ,]/g, ' ').trim();
  const words = text.split(/[ /.]+|\^\d/).filter(Boolean);
  if (words.length > 0 && followsValue && words.every((word) => word === 'in' || isUnitWord(word)))
    return [['unit', text]];
  if (/^[a-z]{2,}$/i.test(text) && !SIGNS.has(text)) return [['word', text]];
  return tokenize(text, grouping).map((token) => [token.kind, token.text]);
}

function piecesOf(match: RegExpExecArray, grouping: boolean, last?: Token): [Token['kind'], string][] {
  const { blank, number, edge, wrapped, reals, empty, degrees, raised, vulgar } = match.groups ?? {};
  if (blank) return [];
  if (number) return [['number', number.replace(/\{,\}|,\\! ?|\\,/g, '')]];
  if (edge) return [['sign', edge]];
  if (wrapped !== undefined) return unwrap(wrapped, grouping, !!last && !/^[-+*=,({^_]$/.test(last.text));
  if (reals) return [['letter', 'ℝ']];
  if (empty) return [['sign', '∅']];
  if (degrees) return [['sign', '°']];
  const plain = (raised ?? vulgar)?.normalize('NFKC');
  if (!plain) return classify(match[0]);
  const latex = raised ? `^{${plain}}` : `\\frac{${plain.replace('⁄', '}{')}}`;
  return tokenize(latex).map((token) => [token.kind, token.text]);
}

/** With `grouping`, `1,250` outside brackets is one number, and not a list of two. */
export function tokenize(text: string, grouping = true): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (let start = 0; start < text.length; ) {
    GROUPED_BY_COMMAS.lastIndex = start;
    const grouped = grouping && depth === 0 && text[start - 1] !== ',' && GROUPED_BY_COMMAS.exec(text)?.[0];
    TOKEN.lastIndex = start;
    const match = TOKEN.exec(text) as RegExpExecArray;
    const end = start + (grouped || match[0]).length;
    if (grouped) tokens.push({ kind: 'number', text: grouped.replaceAll(',', ''), start, end });
    else
      for (const [kind, piece] of piecesOf(match, grouping, tokens.at(-1)))
        tokens.push({ kind, text: piece, start, end });
    if (/^(?:[([]|\\\{)$/.test(match[0])) depth++;
    else if (/^(?:[)\]]|\\\})$/.test(match[0])) depth--;
    start = end;
  }
  return tokens;
}
