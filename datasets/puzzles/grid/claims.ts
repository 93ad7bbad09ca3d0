// Reads what a line of working says about cells.
import type { Mark } from './board.ts';
import { bitOf } from './digits.ts';
import type { Layout } from './grid.ts';
import { labelledRow } from './rows.ts';

const CELL = String.raw`(?:\b(?:row|r) ?\d,? ?(?:column|col|c) ?\d\b|\( ?\d ?, ?\d ?\))`;
const CELLS = `(?<![-+*/×÷<>=] ?|\\bor )${CELL}(?:(?:,| and|, and) ${CELL}){0,20}`;
const DIGITS = String.raw`(?:an? |either )?(\d(?:(?:, ?\d){0,7},? (?:or|nor) \d|(?:/\d){1,8})?)(?! ?[-+*/×÷] ?[\d(rR]|\d|[.,]\d|,? or\b| (?:would|is (?:impossible|not))\b|, \d\b(?! (?:is|goes|in)))`;
const DENIES = `≠|!=|(?:is|are) not|isn't|(?:cannot|can't|can not|must not) be`;
const AFFIRMS = `=|→|->|:=|is|(?:must|has to|can only|should|will) (?:be|contain|hold)|gets|becomes`;
const CLAIM = new RegExp(
  [
    String.raw`(${CELLS})\)?:? ?(?:(${DENIES})|${AFFIRMS}) ?${DIGITS}`,
    String.raw`(?:(?<!(?:not|n't) )\b(?:place|put|write|enter) (?:an? |the (?:digit |number )?)?(\d)|\b(\d) (?:goes|must go|belongs|must be)) (?:in|at|into) (?:cell |position )?(${CELL})(?!,? or)`,
  ].join('|'),
  'gi',
);
const ANY_CELL = new RegExp(CELL, 'gi');

/** The cells named in a text, as "r1c2", "row 1, column 2" or "(1, 2)". One outside the grid is -1. */
export function cellsNamed(text: string, size: number): number[] {
  return (text.match(ANY_CELL) ?? []).map((name) => {
    const [row, column] = [Number(name[name.search(/\d/)]), Number(name[name.search(/\d\D*$/)])];
    return Math.min(row, column) < 1 || Math.max(row, column) > size ? -1 : (row - 1) * size + column - 1;
  });
}

export const withoutMarkup = (line: string): string =>
  line
    .replace(/\\neq?\b/g, '≠')
    .replace(/\\(?:rightarrow|to)\b/g, '→')
    .replace(/\\[a-z]+|\\[()[\]]|\*\*|[$`_{}]/gi, '')
    .replace(/\p{Zs}/gu, ' ')
    .replaceAll('’', "'");

/** A cell has one of these digits. */
export interface Claim extends Mark {
  /** It names the digit, rather than narrowing it down. */
  fills: boolean;
}

export function claimsIn(line: string, { size, all }: Layout): Claim[] {
  const text = withoutMarkup(line);
  const [row, cells] = labelledRow(line, size) ?? [];
  // "Row 3: 1, 2, 3, 4" lists the digits of a row more often than it places them.
  if (row !== undefined && cells?.some((digit, column) => digit !== column + 1))
    return cells.flatMap((digit, column) =>
      digit ? [{ cell: row * size + column, digits: bitOf(digit), fills: true }] : [],
    );
  const claims: Claim[] = [];
  for (const [, subject, denies, list, placed, going, place] of text.matchAll(CLAIM)) {
    const cells = cellsNamed(subject ?? place ?? '', size);
    const named = ((list ?? placed ?? going)?.match(/[1-9]/g) ?? []).map(Number);
    if (named.length === 0 || cells.includes(-1) || (cells.length > 1 && !denies)) continue;
    const digits = named.reduce((mask, digit) => mask | bitOf(digit), 0);
    for (const cell of cells)
      claims.push({ cell, digits: denies ? all & ~digits : digits, fills: !denies && named.length === 1 });
  }
  return claims;
}
