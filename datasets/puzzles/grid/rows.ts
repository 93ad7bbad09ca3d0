// Reads grids as people and models write them, and writes them.
import type { Offer } from '../offers.ts';
import { upTo } from '../words.ts';

const SHOWN = '.123456789';

/** A row by row string such as "53..7", as digits with 0 for a blank; and back. */
export function digitsOf(text: string): number[] {
  const digits: number[] = [];
  for (let cell = 0; cell < text.length; cell++)
    digits.push(Math.max(0, SHOWN.indexOf(text[cell] as string)));
  return digits;
}

export const compact = (digits: number[]): string => digits.reduce((text, digit) => text + SHOWN[digit], '');

export const gridLines = (digits: number[], size: number): string =>
  digits.reduce((text, digit, cell) => text + (cell % size ? ' ' : cell ? '\n' : '') + SHOWN[digit], '');

/** A grid on one line, with commas, quotes and brackets, is no longer. */
const MAX_LINE = 1500;
const MARKUP =
  /\\begin\{(?:array|tabular)\}\{[^}]*\}|\\(?:begin|end|color|textcolor|cline)\{[^}]*\}|\\[a-z]+|<\/?[a-z]+>|```[a-z]*|\*\*|[✓✔✅]\ufe0f?/gi;
const ROW_LABEL = /^[\W_]*(?:row|r) ?(\d)\b(?: (?:is|becomes))?[ }]*[:=.)→-]?/i;
const OTHER_LABEL = /^[\W_]*(?:col(?:umn)?|c|box|block|subgrid|cage|step) ?\d/i;
/** "3 + 4 = 7" checks a cage, and "1 < 2" a sign. */
const CLUE_CHECK = /\d[ |]{0,3}= ?\d+\W*$(?<!^\W*(?:row|r) ?\d ?= ?\d+\W*)|^[^\d.]*\d ?[<>] ?\d[^\d.]*$/i;
const LEAD = /^[^\d]*(?:\p{L}{2}"?[:=]| is\b:?)/u;
/** A heading that starts something new, unlike "Middle band:". */
const HEADING = /answer|final|solution|solved|grid|puzzle|check|verif|confirm/i;
const REMARK = /\(\p{L}[^()]*\)\s*$/u;
const BLANK = /[.0_?*xX·□]/;
const CELL = new RegExp(`[1-9]|${BLANK.source}`, 'g');
/** Rules, signs and punctuation, which may stand between cells. */
const NOT_CELLS = /^[\s|,;:/\\&+=$`'"#<>^vVΛ↑↓∧∨⋀⋁˄˅()[\]{}\u2500-\u257f–—-]*$/;

/** The cells of a line, none for a rule or an empty line, and undefined for prose. */
export function cellsIn(line: string, size: number): number[] | undefined {
  if (line.length > MAX_LINE) return undefined;
  const plain = line.replace(MARKUP, ' ').replace(REMARK, '');
  if (OTHER_LABEL.test(plain) || CLUE_CHECK.test(plain)) return undefined;
  const text = plain
    .replace(ROW_LABEL, '')
    .replace(LEAD, '')
    .replace(/\bn(?:ull|one)\b/gi, '.')
    .trim();
  if (!NOT_CELLS.test(text.replace(CELL, ''))) return undefined;
  const read = (written: string): number[] => digitsOf(written.match(CELL)?.join('') ?? '');
  const cells = read(text);
  if (cells.length === 0)
    return text === plain.trim() || /^[\s|]*$/.test(text) ? blankRow(text, size) : undefined;
  const fits = ({ length }: number[]): boolean => length === size || length === size * size;
  if (fits(cells)) return cells;
  // A bullet or row number, a full stop, or blanks written as dashes or as empty cells of a table.
  const numbered = /^(?:\* |\d[.):]\s|\|? *\d *\|(?!$))/;
  const filled = text.replace(/(?<=\|) +(?=\|)/g, '.');
  const readings = [
    text.replace(numbered, ''),
    text.replace(/\.$/, ''),
    filled,
    filled.replace(numbered, ''),
    text.replaceAll('-', '.'),
  ];
  return readings.map(read).find(fits) ?? cells;
}

const blankRow = (text: string, size: number): number[] =>
  text.match(/\| +(?=\|)/g)?.length === size ? upTo(size).map(() => 0) : [];

/** The row that a line such as "Row 3: 1 4 2 3" gives, counted from 0, with its cells. */
export function labelledRow(line: string, size: number): [row: number, cells: number[]] | undefined {
  const row = Number(ROW_LABEL.exec(line)?.[1]);
  const cells = row >= 1 && row <= size ? cellsIn(line, size) : undefined;
  return cells?.length === size ? [row - 1, cells] : undefined;
}

/** Rows that stand together. Its `size` is the number of cells. */
export interface Block extends Offer {
  rows: number[][];
}

export const isSquare = ({ rows }: Block, size: number): boolean =>
  rows.length === size && rows.every((row) => row.length === size);

interface Line {
  cells: number[];
  start: number;
  end: number;
}

function blocksOf(run: Line[], size: number): Block[] {
  const isHeading =
    run.length % size === 1 &&
    run[0]?.cells.join('') ===
      upTo(size + 1)
        .slice(1)
        .join('');
  const lines = isHeading ? run.slice(1) : run;
  // Grids can follow each other with only an empty line between.
  const height = lines.length % size === 0 ? size : lines.length;
  const blocks: Block[] = [];
  for (let first = 0; first < lines.length; first += height) {
    const own = lines.slice(first, first + height);
    const rows = own.map(({ cells }) => cells);
    blocks.push({
      rows,
      size: rows.flat().length,
      start: (own[0] as Line).start,
      end: (own.at(-1) as Line).end,
    });
  }
  return blocks.filter((block) => block.size >= 2 * size);
}

/** Everything in a text that is meant as a grid of this size, well formed or not. */
export function findBlocks(text: string, size: number): Block[] {
  const blocks: Block[] = [];
  let run: Line[] = [];
  let wasLabelled = false;
  const close = (): void => {
    if (run.length > 0) blocks.push(...blocksOf(run, size));
    run = [];
  };
  // Indented JSON has a line for each cell.
  const joined = text.replace(/\[\s[\s\d,".]{1,400}\]/g, (list) => list.replaceAll('\n', ' '));
  for (const { 0: line, index } of joined.matchAll(/[^\n]+/g)) {
    const cells = cellsIn(line, size);
    if (cells?.length === 0) {
      if (HEADING.test(line)) close();
      continue;
    }
    const isLabelled = ROW_LABEL.test(line.slice(0, MAX_LINE));
    if (isLabelled !== wasLabelled) close();
    wasLabelled = isLabelled;
    const hasLead = LEAD.test(line.slice(0, MAX_LINE));
    if (!cells || cells.length < 2 || hasLead || line.includes('```')) close();
    if (!cells || cells.length < 2) continue;
    const [start, end] = [index + Math.max(0, line.search(/\d/)), index + line.length];
    if (cells.length % size !== 0) run.push({ cells, start, end });
    else
      for (let at = 0; at < cells.length; at += size)
        run.push({ cells: cells.slice(at, at + size), start, end });
  }
  close();
  return blocks;
}
