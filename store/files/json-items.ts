import { MAX_ROW_BYTES } from '../../schemas/limits.ts';

const PLAIN_TEXT = /[^"\\\n]*/y;

export interface Item {
  text: string;
  line: number;
  /** The key of the top-level object under which it stands, as written. */
  key: string;
}

/**
 * Cuts a JSON document into the texts of the values at one depth: 0 for top-level values, 1 for the items of a
 * list, and 2 for the items of lists in an object. It parses nothing, so these rows are read just as lines are.
 */
export class JsonItems {
  line = 1;
  /** The keys of the top-level object so far. */
  readonly keys = new Set<string>();
  topLevelValues = 0;
  topLevelLists = 0;
  private depth = 0;
  private isInList: boolean;
  private isInText = false;
  private isEscaped = false;
  /** In a comment or a code fence, outside every value. */
  private isInRemark = false;
  private lastText = '';
  private key = '';
  private item: Item | undefined;

  constructor(private readonly itemDepth: 0 | 1 | 2) {
    this.isInList = itemDepth === 0;
  }

  /** The line of whatever has begun and not ended. */
  get unfinishedLine(): number | undefined {
    return this.item?.line ?? (this.depth === 0 && !this.isInText ? undefined : this.line);
  }

  write(piece: string): Item[] {
    const items: Item[] = [];
    let from = 0;
    const take = (item: Item, to: number): void => {
      // Past the limit the rest is let go, since only its excess matters.
      if (item.text.length <= MAX_ROW_BYTES) item.text += piece.slice(from, to);
    };
    const finish = (to: number): void => {
      if (!this.item) return;
      take(this.item, to);
      items.push(this.item);
      this.item = undefined;
    };
    for (let at = 0; at < piece.length; at++) {
      if (this.isInText && !this.isEscaped) at = this.skipPlainText(piece, at);
      const character = piece[at];
      if (character === undefined) break;
      if (character === '\n') this.line++;
      if (this.isInText) this.readText(character);
      else if (this.isInRemark) this.isInRemark = character !== '\n';
      else if (this.depth === 0 && !this.item && '#/`'.includes(character)) this.isInRemark = true;
      else if (character === ']' || character === '}') {
        if (this.depth === this.itemDepth) finish(at);
        if (--this.depth === this.itemDepth) finish(at + 1);
      } else if (character === ',') {
        if (this.depth === this.itemDepth) finish(at);
      } else if (character > ' ' && character !== '\uFEFF' && this.begins(character)) from = at;
    }
    if (this.item) take(this.item, piece.length);
    return items;
  }

  private skipPlainText(piece: string, from: number): number {
    PLAIN_TEXT.lastIndex = from;
    PLAIN_TEXT.test(piece);
    this.noteText(piece, from, PLAIN_TEXT.lastIndex);
    return PLAIN_TEXT.lastIndex;
  }

  /** Text directly inside the top-level value may turn out to be a key. */
  private noteText(piece: string, from: number, to: number): void {
    if (this.depth === 1) this.lastText = (this.lastText + piece.slice(from, to)).slice(0, 200);
  }

  private readText(character: string): void {
    this.isInText = this.isEscaped || character !== '"';
    this.isEscaped = !this.isEscaped && character === '\\';
    if (this.isInText) this.noteText(character, 0, 1);
  }

  /** Notes a character outside text, and tells whether an item begins with it. */
  private begins(character: string): boolean {
    const isFirst = !this.item && this.depth === this.itemDepth && this.isInList;
    if (isFirst) this.item = { text: '', line: this.line, key: this.key };
    if (this.depth === 0) this.topLevelValues++;
    if (this.depth === 0 && character === '[') this.topLevelLists++;
    if (character === '"') {
      this.isInText = true;
      this.lastText = '';
    } else if (character === '[' || character === '{') {
      if (++this.depth === this.itemDepth) this.isInList = character === '[';
    } else if (character === ':' && this.depth === 1 && this.itemDepth === 2) {
      this.key = this.lastText;
      this.keys.add(this.key);
    }
    return isFirst;
  }
}
