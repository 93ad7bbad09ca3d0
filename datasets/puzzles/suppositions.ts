const OPENS = String.raw`\b(?:suppos(?:e|ing)|assum(?:e|ing)|try(?:ing)?|guess(?:ing)?|case \w{1,2}\b|let's say|what if)\b`;
const CONDITION = String.raw`(?<=(?:^|[.:;!?(]|\b(?:but|and|so|then|because|since))[\s*_,]{0,4})if\b|\b(?:whether|maybe|perhaps)\b`;
const CLOSES = String.raw`\b(?:contradict\w*|impossible|conflicts?|(?:in)?consistent|backtrack\w*|works|dead end|answer|conclusion)\b|\\boxed`;
const HEADS_CASE = /\bif [^.,:]*(?:kn(?:ight|ave)s?|\d)(?:,? then)?[*_]*:[\s*_]*$/i;
const CUE = new RegExp(`(${OPENS})|(${CONDITION})|${CLOSES}`, 'gi');

/**
 * Gives a function that takes a reply's lines in turn, and blanks out what is only supposed. "Suppose" holds until
 * the case is closed, and "if" no further than its line, unless that heads a case.
 */
export function withoutSuppositions(): (line: string) => string {
  let isOpen = false;
  return (line) => {
    let [kept, isSupposed] = ['', isOpen];
    const advance = (end: number): void => {
      kept += isSupposed ? ' '.repeat(end - kept.length) : line.slice(kept.length, end);
    };
    for (const { 1: opens, 2: condition, index } of line.matchAll(CUE)) {
      advance(index);
      isSupposed = Boolean(opens ?? condition);
      if (!condition) isOpen = isSupposed;
    }
    advance(line.length);
    isOpen ||= isSupposed && HEADS_CASE.test(line.slice(-100));
    return kept;
  };
}
