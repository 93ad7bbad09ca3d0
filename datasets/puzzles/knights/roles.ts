// Reads what a reply says of people's roles.
import { NAME } from './parse.ts';

export interface Assertion {
  person: number;
  /** Undefined where it offers both roles. */
  isKnight: boolean | undefined;
  start: number;
  end: number;
}

const NAMES = String.raw`(?<![\p{L}\d])${NAME}(?:(?:,? and|,| &) ${NAME}){0,14}`;
const ROLE = '(knight|knave|liar|truth-?teller)';
/** An item of a list may leave out its verb: "Ava is a knight, Ben a knave". */
const NO_VERB = String.raw` (?=(?:a )?kn(?:ight|ave) ?(?:[,;.\n]|and\b|$))(?<=(?:^|[,:;\n]|\band) ?\p{L}{1,30} )`;
const VERB = `(?: (?:(?:both|all|also) )?(is not|isn't|cannot be|can't be|are not)| (?:is|are|must(?: both| also)? be|has to be)| ?(?:[:=|→(–—-]|->)|${NO_VERB})`;
const ASSERTION = new RegExp(
  [
    String.raw`\b(knight|knave)s?(?:\(s\))? ?(?::|=|\||are|is) ?\[?(${NAMES})(?! ?[:=]| is\b| are\b|[\p{L}\d])`,
    String.raw`(${NAMES})(?: of them)?${VERB} ?(?:(?:both|all|also|indeed|therefore|an?|the) ){0,3}${ROLE}s?\b(?!'| ?:)( ?(?:,? ?or (?:maybe )?|/ ?)(?:an? )?kn(?:ight|ave))?`,
  ].join('|'),
  'giu',
);

const blank = (text: string): string => ' '.repeat(text.length);

/** Blanks out a line's quotations and reported speech, and drops its markup. */
export function ownWords(line: string): string {
  if (line.length > 5000) return '';
  // An answer may stand in quotes too, but with no speaker beside it.
  const isReported = /\p{L}/u.test(
    line.replace(/["“'][^"“”']*["”']|\\[a-z]+|\b(?:the|final|answer|is|and)\b/gi, ''),
  );
  return line
    .replace(/\\boxed/g, ' answer: ')
    .replace(/\\(?:begin|end)\{\w+\*?\}|\\[a-z]+|\\[()[\]]|[*_`${}]/gi, '')
    .replace(/\\[ ,;]|[\p{Zs}\t]+/gu, ' ')
    .replace(/[‘’]/g, "'")
    .replace(/(?<!\w)'|'(?!\w)/g, '"')
    .replace(/\((?:if|since|because|as)\b[^()]*\)/gi, '')
    .replace(/["“]([^"“”]*)["”]/g, (quotation, words: string) =>
      isReported && / (?:is|am|are) /.test(words) ? blank(quotation) : words,
    )
    .replace(
      /\b(?:says?|said|claim(?:s|ed)?|states?|statement(?: is)?(?=:| that)|statement \([^)]*\))(?:(?!, (?:so|which)\b)[^.;])*/gi,
      (speech) => (/kn(?:ight|ave)/i.test(speech) ? blank(speech) : speech),
    );
}

const JOINT = /^\)?,? ?(?:and|(or(?: else)?|iff|if and only if|exactly when|[↔⇔⟺]))? ?\(?$/i;

/**
 * Drops "Ava is a knight or Ben is a knave", which gives neither a role. With `keepsRivals`, two whole answers with
 * "or" between them stay, to be found out as a hedge.
 */
export function withoutDisjunctions(
  text: string,
  assertions: Assertion[],
  keepsRivals: boolean,
): Assertion[] {
  const runs: { members: Assertion[]; isOpen: boolean }[] = [];
  for (const assertion of assertions) {
    const run = runs.at(-1);
    const joint = run && JOINT.exec(text.slice(run.members.at(-1)?.end, assertion.start));
    if (run && joint) {
      run.members.push(assertion);
      run.isOpen ||= joint[1] !== undefined;
    } else runs.push({ members: [assertion], isOpen: false });
  }
  return runs.flatMap(({ members, isOpen }) => {
    const hasRivals = new Set(members.map(({ person }) => person)).size < members.length;
    return !isOpen || (keepsRivals && hasRivals) ? members : [];
  });
}

/** Gives a function that finds the roles stated in a text. People go by name, or by an initial that only one has. */
export function assertionReader(names: string[]): (text: string) => Assertion[] {
  const lower = names.map((name) => name.toLowerCase());
  function peopleCalled(word: string): number[] {
    if (/^(?:both|all|everyone|they)$/i.test(word))
      return /both/i.test(word) && names.length > 2 ? [] : names.map((_, person) => person);
    if (word.length > 1) return lower.includes(word.toLowerCase()) ? [lower.indexOf(word.toLowerCase())] : [];
    const people = names.flatMap((name, person) => (name[0] === word && word !== 'I' ? [person] : []));
    return names.includes(word) ? [names.indexOf(word)] : people.length === 1 ? people : [];
  }
  return (text) => {
    const assertions: Assertion[] = [];
    const pattern = new RegExp(ASSERTION);
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [whole, heading, members, subjects, denies, role, other] = match;
      const words = (members ?? subjects ?? '').split(/,? and |, | & /);
      const people = words.flatMap((word) =>
        words.length > 1 && word.length > 1 && !lower.includes(word.toLowerCase()) ? [] : peopleCalled(word),
      );
      const isKnight = other ? undefined : /^(?:kni|t)/i.test(heading ?? role ?? '') === !denies;
      const [start, end] = [match.index, match.index + whole.length];
      if (people.length === 0) pattern.lastIndex = start + 1;
      for (const person of people) assertions.push({ person, isKnight, start, end });
    }
    return assertions;
  };
}
