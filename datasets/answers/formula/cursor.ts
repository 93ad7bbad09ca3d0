import type { Token } from './tokens.ts';
import { Refusal } from './tree.ts';

/** Real answers go five or six deep. */
const MAX_DEPTH = 40;

/** A parser's place among its tokens. */
export class Cursor {
  private readonly tokens: Token[];
  private index = 0;
  private depth = 0;

  constructor(tokens: Token[]) {
    this.tokens = [...tokens];
  }

  peek(ahead = 0): Token | undefined {
    return this.tokens[this.index + ahead];
  }

  next(): Token {
    return this.tokens[this.index++] ?? this.fail();
  }

  /** The next number's first digit alone, as `\frac12` takes it. */
  nextDigit(): string {
    const token = this.next();
    if (!/^\d/.test(token.text)) this.fail();
    if (token.text.length > 1) this.tokens[--this.index] = { ...token, text: token.text.slice(1) };
    return token.text.charAt(0);
  }

  sees(...signs: string[]): boolean {
    const token = this.peek();
    return token?.kind === 'sign' && signs.includes(token.text);
  }

  take(...signs: string[]): string | undefined {
    return this.sees(...signs) ? this.next().text : undefined;
  }

  expect(...signs: string[]): string {
    return this.take(...signs) ?? this.fail();
  }

  /** The texts of the next `count` tokens, with spaces between. */
  ahead(count: number): string {
    return this.tokens
      .slice(this.index, this.index + count)
      .map(({ text }) => text)
      .join(' ');
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_DEPTH) throw new Refusal('too_large');
    const result = read();
    this.depth--;
    return result;
  }

  fail(): never {
    throw new Refusal('unreadable');
  }
}
