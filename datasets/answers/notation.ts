const SUPERSCRIPTS = /[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+/g;
const VULGAR_FRACTIONS = /[¼½¾⅐-⅞]/g;
const WRAPPERS =
  /\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it|sf)|mbox|boxed|fbox|boldsymbol)\s*\{([^{}]*)\}/g;
/** An argument of `\frac`: a signed number in braces, or one digit. */
const NUMERAL = String.raw`(?:\{\s*([-+]?)\s*(\d[\d,]*(?:\.\d+)?)\s*\}|(\d))`;
const PLAIN_FRACTION = new RegExp(String.raw`(-?)\\frac\s*${NUMERAL}\s*${NUMERAL}`, 'g');

function writeFraction(whole: string, ...groups: (string | undefined)[]): string {
  const [outer, topSign, top, topDigit, bottomSign, bottom, bottomDigit, offset, text] = groups;
  const inner = [topSign, bottomSign].filter((sign) => sign === '-').length;
  const value = `${top ?? topDigit}/${bottom ?? bottomDigit}`;
  // A power binds to the whole fraction, which the slash form would hide.
  if (String(text)[Number(offset) + whole.length] === '^') return whole;
  return ` ${(inner + (outer ? 1 : 0)) % 2 === 1 ? '-' : outer ? '+' : ''}${value}`;
}

function plainLatex(latex: string): string {
  let text = latex
    .replace(/\\[dtc]frac/g, '\\frac')
    .replace(/\\(?:text)?color\{\w+\}|\\therefore/g, '')
    .replace(/(\d+) ?\\over ?(\d+)/g, '$1/$2')
    .replace(/\\(?:Rightarrow|implies)/g, '⇒')
    .replace(/\{,\}/g, ',')
    .replace(/(?<=[\d,])\\[,!]\s?(?=\d{3}(?!\d))/g, '')
    .replace(/\^\s*\{?\\circ\}?|\\degree/g, '°')
    .replace(/\\(?:cdot|times)(?![a-z])/g, '×')
    .replace(/\\div(?![a-z])/g, '÷')
    .replace(/\\approx/g, '≈')
    .replace(/\\(?:begin|end)\{(?:align|equation|gather)\w*\*?\}|&(?= ?=)/g, ' ')
    .replace(/\\(?:left|right|displaystyle|q?quad)(?![a-z])|\\[,;:! ()[\]\\]|(?<=[\d{])~(?=[a-z\\])/g, ' ')
    .replace(/\\([%$&#])/g, '$1')
    .replace(/\^\{\s*([-+]?\d+)\s*\}/g, '^$1');
  // Wrappers and fractions nest in each other; real answers go two or three deep.
  for (let depth = 0; depth < 4 && text.includes('\\'); depth++) {
    text = text.replace(WRAPPERS, ' $1 ').replace(PLAIN_FRACTION, writeFraction);
  }
  return text;
}

function plainUnicode(text: string): string {
  return text
    .replace(SUPERSCRIPTS, (digits) => `^${digits}`)
    .replace(VULGAR_FRACTIONS, (fraction) => ` ${fraction}`)
    .replace(/(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))/g, '')
    .normalize('NFKC')
    .replace(/(?<=\w\S{0,3} )[\p{Emoji_Presentation}✔✓]\ufe0f?$|^[✅✔✓]\ufe0f?(?= \S)/gu, '')
    .replace(/¢/g, ' cents')
    .replace(/[−–‐]/g, '-')
    .replace(/[⁄∕]/g, '/')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
}

/** Rewrites LaTeX, Markdown and Unicode maths as plain text. What has no plain form is left in place. */
export function plainNotation(written: string): string {
  let text = /[^ -~\n]/.test(written) ? plainUnicode(written) : written;
  text = text.replace(/<<[^<>]*>>|<\|\w+\|>|<\/s>/g, ''); // GSM8K's calculator notes, and stop tokens
  if (/[\\{]/.test(text)) text = plainLatex(text);
  return text
    .replace(/(?<=\d)\*\*(?=\d)|(?<=\d) \*\* (?=\d)/g, '^')
    .replace(/(?<=[\d)]) ?\* ?(?=[\d($])/g, ' × ')
    .replace(/<\/?(?:b|i|em|strong|code|p)>|\bUS(?=\$)|[*`$€£¥₹]|__|(?<!\w)_|_(?![\w{])/g, '')
    .replace(/[ \t]+/g, ' ')
    .trim();
}

/** Letter case, quotes, markup, a leading article and a closing full stop do not tell answers apart. */
export function simplifyText(text: string): string {
  return plainNotation(text)
    .replace(/(?<=\b[A-Z]\.)(?=[A-Z])/g, ' ')
    .toLowerCase()
    .replace(/"|(?<!\w)'|'(?!\w)/g, '')
    .replace(/^(?:the|an?) (?=\p{L}{2})/u, '')
    .replace(/ ?([-+=/^×,\\{]) ?/g, '$1')
    .replace(/(?<=[([]) | (?=[)\]}])/g, '')
    .replace(/[.!\s]{1,8}$/, '');
}
