// The grammar around values: lists, relations, sets, intervals and matrices.
import { Cursor } from './cursor.ts';
import { type Surroundings, Terms } from './terms.ts';
import type { Token } from './tokens.ts';
import { attempt, type Formula, isSymbol, node, type Operator, Refusal } from './tree.ts';

const MAX_TOKENS = 2000;
const RELATIONS = ['=', '<', '>', '≤', '≥', '≠', '∈', '≈'];

export interface Parsed {
  formula: Formula;
  /** The last unit written after a value, such as `square cm`. */
  unit?: string;
}

function related(sign: string, left: Formula, right: Formula): Formula {
  if (sign === '>' || sign === '≥') return node(sign === '>' ? '<' : '≤', right, left);
  return node(sign as Operator, left, right);
}

class Parser {
  unit: string | undefined;
  private readonly at: Cursor;
  private readonly terms: Terms;

  constructor(tokens: Token[], functions: Surroundings['functions']) {
    this.at = new Cursor(tokens);
    this.terms = new Terms(this.at, { bracketed: () => this.bracketed(), functions });
  }

  whole(): Formula {
    const formula = this.list();
    this.at.take('.');
    return this.at.peek() ? this.at.fail() : formula;
  }

  private items(): { items: Formula[]; offersChoice: boolean } {
    const { at } = this;
    const items = [this.relation()];
    let offersChoice = false;
    while (at.sees(',', 'or', 'and')) {
      at.take(',');
      if (at.take('or', 'and') === 'or') offersChoice = true;
      items.push(this.relation());
    }
    return { items, offersChoice };
  }

  private list(): Formula {
    const { items, offersChoice } = this.items();
    return items.length > 1 ? node(offersChoice ? 'or' : 'list', ...items) : (items[0] as Formula);
  }

  private relation(): Formula {
    const sides = [this.side()];
    const signs: string[] = [];
    for (let sign = this.at.take(...RELATIONS); sign; sign = this.at.take(...RELATIONS)) {
      const side = this.side();
      // In `2\pi \approx 6.28` the answer is the exact value; in `x \approx 6.28` it is the decimal.
      if (sign === '≈' && (signs.length > 0 || sides[0]?.op !== 'symbol' || isSymbol(sides[0], 'π')))
        continue;
      signs.push(sign === '≈' ? '=' : sign);
      sides.push(side);
    }
    if (signs.length === 0) return sides[0] as Formula;
    if (signs.every((sign) => sign === '=')) return node('=', ...sides);
    const links = signs.map((sign, index) =>
      related(sign, sides[index] as Formula, sides[index + 1] as Formula),
    );
    return links.length > 1 ? node('and', ...links) : (links[0] as Formula);
  }

  private side(): Formula {
    const { at } = this;
    let value = this.measure();
    for (let sign = at.take('∪', '∩', '∖'); sign; sign = at.take('∪', '∩', '∖'))
      value = node(sign as Operator, value, this.measure());
    const parts = [value];
    while (at.take(':')) parts.push(this.measure());
    return parts.length > 1 ? node('ratio', ...parts) : value;
  }

  private measure(): Formula {
    const { at } = this;
    const value = this.terms.sum();
    const words: string[] = [];
    while (at.peek()?.kind === 'unit') {
      words.push(at.next().text);
      const power = /^\^ (?:\d|\{ (?:- )?\d \})/.exec(at.ahead(5))?.[0].split(' ') ?? [];
      for (const _ of power) at.next();
      if (at.peek(1)?.kind === 'unit') at.take('/', '*');
    }
    if (words.length > 0) this.unit = words.join(' ');
    return value;
  }

  private bracketed(): Formula {
    const { at } = this;
    if (at.take('∅')) return node('{}');
    if (at.take('begin')) return this.matrix();
    if (at.take('\\{')) return this.set('\\}');
    if (at.take('{')) return this.braces();
    const open = at.expect('(', '[', '⟨');
    const { items } = this.items();
    const shape = open === '⟨' ? at.expect('⟩') && '()' : open + at.expect(')', ']');
    const isPaired = shape === '()' || shape === '[]';
    if (!isPaired && items.length !== 2) at.fail();
    return items.length === 1 ? (items[0] as Formula) : node(shape as Operator, ...items);
  }

  /** Bare braces group in LaTeX, and make a set where people type one. */
  private braces(): Formula {
    const { at } = this;
    const inside = this.set('}', 'over', 'choose');
    const [only, second] = inside.args;
    if (inside.op !== '{}' || !only || second) return inside;
    const infix = at.take('over', 'choose');
    if (!infix) return only;
    const bottom = this.terms.sum();
    at.expect('}');
    return node(infix === 'over' ? '/' : 'binom', only, bottom);
  }

  private set(close: string, ...stops: string[]): Formula {
    const { at } = this;
    if (at.take(close)) return node('{}');
    const head = /^\p{L} (?:∈ ℝ )?[|:]/u.exec(at.ahead(4))?.[0].split(' ');
    // `{a|b|}` is a product, and `{a : b}` a ratio.
    if (head && (close !== '}' || /[<>≤≥≠]/.test(at.ahead(9)))) {
      for (const _ of head) at.next();
      const condition = this.list();
      at.expect(close);
      return node('where', condition);
    }
    const { items } = this.items();
    if (items.length > 1 || !at.sees(...stops)) at.expect(close);
    return node('{}', ...items);
  }

  private matrix(): Formula {
    const { at } = this;
    const rows: Formula[] = [];
    while (!at.take('end')) {
      const cells = [this.terms.sum()];
      while (at.take('&')) cells.push(this.terms.sum());
      rows.push(node('()', ...cells));
      if (!at.sees('end')) at.expect('\\\\');
    }
    const cells = rows.flatMap(({ args }) => args);
    // A vector is the same in a row, in a column and as a tuple.
    return rows.length === 1 || cells.length === rows.length ? node('()', ...cells) : node('matrix', ...rows);
  }
}

export function parse(tokens: Token[], functions: Surroundings['functions'] = {}): Parsed | Refusal {
  if (tokens.length > MAX_TOKENS) return new Refusal('too_large');
  return attempt(() => {
    const parser = new Parser(tokens, functions);
    return { formula: parser.whole(), unit: parser.unit };
  });
}
