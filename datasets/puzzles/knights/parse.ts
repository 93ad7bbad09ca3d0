// Reads an island from the plain English that `islandText` writes, and from the usual variations on it.
import { preview } from '../../../schemas/text.ts';
import { type Claim, type Island, MAX_PEOPLE } from './claims.ts';

const MAX_DEPTH = 20;
const MAX_SAYINGS = 40;

export const NAME = String.raw`\p{L}[\p{L}\d]{0,29}`;
const SPEAKER = new RegExp(String.raw`(?<![\p{L}\d])(${NAME})(?: (?:says|said)\b[:,]?(?: that\b)?|:)`, 'iu');
const ROLE = new RegExp(
  String.raw`(${NAME}) (?:is|am) (not )?(?:a (knight|knave|liar)|(lying)|telling the truth)\b`,
  'iuy',
);

class ClaimReader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly personOf: (name: string) => number,
  ) {}

  all(): Claim {
    const claim = this.claim(0);
    return this.at === this.text.length ? claim : this.fail();
  }

  private fail(
    advice = 'Build it from "Ben is a knave", "and", "or", "if … then …", "if and only if" and brackets.',
  ): never {
    throw new Error(
      `Cannot read the statement "${preview(this.text, 60)}" at "${preview(this.text.slice(this.at), 20)}". ${advice}`,
    );
  }

  private takes(words: string): boolean {
    const rest = this.text.slice(this.at, this.at + words.length + 1).toLowerCase();
    const isThere = rest.startsWith(words) && !/\w\w$/.test(rest.slice(words.length - 1));
    if (isThere) this.at += rest.endsWith(' ') ? rest.length : words.length;
    return isThere;
  }

  private claim(depth: number): Claim {
    if (depth > MAX_DEPTH) this.fail(`Statements nest at most ${MAX_DEPTH} deep.`);
    if (this.takes('if')) {
      const condition = this.claim(depth + 1);
      return this.takes('then')
        ? { connective: 'if', parts: [condition, this.claim(depth + 1)] }
        : this.fail();
    }
    if (this.takes('it is not the case that')) return this.closed({ not: this.part(depth) });
    const parts = [this.part(depth)];
    if (this.takes('if and only if'))
      return this.closed({ connective: 'iff', parts: [...parts, this.part(depth)] });
    for (const connective of ['and', 'or'] as const) {
      while (this.takes(connective)) parts.push(this.part(depth));
      if (parts.length > 1) return this.closed({ connective, parts });
    }
    return parts[0] as Claim;
  }

  private closed(claim: Claim): Claim {
    return /^(?:and|or|if)\b/i.test(this.text.slice(this.at))
      ? this.fail('It can be read two ways. Add brackets.')
      : claim;
  }

  private part(depth: number): Claim {
    if (this.takes('(')) {
      const claim = this.claim(depth + 1);
      return this.takes(')') ? claim : this.fail();
    }
    ROLE.lastIndex = this.at;
    const [words, name = '', not, role = 'knight', lying] = ROLE.exec(this.text) ?? this.fail();
    this.takes(words.toLowerCase());
    return { person: this.personOf(name), isKnight: (role.toLowerCase() === 'knight' && !lying) === !not };
  }
}

export function readIsland(text: string): Island {
  const [before = '', ...pieces] = text.replaceAll('*', '').split(SPEAKER);
  if (/[\p{L}]/u.test(before) || pieces.length === 0)
    throw new Error(
      `Cannot read "${preview(before, 60)}". Write only statements, each as: Ava says "Ben is a knave".`,
    );
  if (pieces.length > 2 * MAX_SAYINGS) throw new Error(`The puzzle has over ${MAX_SAYINGS} statements.`);
  const names: string[] = [];
  function personOf(name: string): number {
    const known = names.findIndex((other) => other.toLowerCase() === name.toLowerCase());
    if (known >= 0) return known;
    if (/^(?:i|he|she|it|you|one|nobody|someone|everyone|neither|each)$/i.test(name))
      throw new Error(`Write a name in place of "${name}".`);
    if (names.length === MAX_PEOPLE) throw new Error(`The puzzle has over ${MAX_PEOPLE} people.`);
    return names.push(name) - 1;
  }
  const speakers = pieces.filter((_, index) => index % 2 === 0).map(personOf);
  const sayings = speakers.map((speaker, index) => {
    const words = (pieces[2 * index + 1] as string)
      .replace(/\bI['’]m\b/gi, 'I am')
      .replace(/\bisn['’]t\b/gi, 'is not')
      .replace(/[\s"“”'‘’.,;]+/g, ' ')
      .trim();
    return {
      speaker,
      claim: new ClaimReader(words, (name) => (/^i$/i.test(name) ? speaker : personOf(name))).all(),
    };
  });
  return { names, sayings };
}
