// Finds the equalities in a line of working.
import { type Formula, plainSigns, readFormula } from '../gym/formula.ts';

/** After a number, these make it a part of something that is no exact value. */
const INEXACT =
  /^(?:\.\.|…|%|!|\\|\w|[²³¹⁰⁴-⁹√π]| ?(?:[¼-¾⅐-⅞]|r ?\d|rem|with|and \d|\(?(?:approx|round|to \d)))/i;

const count = (text: string, sign: string): number => text.split(sign).length - 1;

/** Takes off a bracket that belongs to the prose around a formula. */
function balanced(text: string, end: 'start' | 'end'): string {
  if (end === 'start') return count(text, '(') > count(text, ')') ? text.replace(/^\s*\(/, '') : text;
  return count(text, ')') > count(text, '(') ? text.replace(/\)\s*$/, '') : text.replace(/\(\s*$/, '');
}

const patterns = new Map<string | undefined, RegExp>();

/** Stretches of text that hold only what a formula can, and "=". */
function runsWith(unknown: string | undefined): RegExp {
  const letter = unknown ? `|(?<![a-zA-Z])${unknown}(?![a-zA-Z])` : '';
  if (!patterns.has(unknown))
    patterns.set(unknown, new RegExp(`(?:[\\d+*/^() =-]|\\.(?=\\d)${letter})+`, 'g'));
  return patterns.get(unknown) as RegExp;
}

/** A run of formulas with "=" between them. Its first is missing where the line goes on from an earlier one. */
export type Chain = (Formula | undefined)[];

export function chainsOf(line: string, unknown?: string): Chain[] {
  const text = plainSigns(line);
  const chains: Chain[] = [];
  for (const { 0: run, index } of text.matchAll(runsWith(unknown))) {
    const parts = run.split('=');
    if (parts.length < 2 || /[<>!]/.test(text[index - 1] ?? '')) continue;
    const last = parts.length - 1;
    const sides = parts.map((part, at) =>
      readFormula(at === 0 ? balanced(part, 'start') : at === last ? balanced(part, 'end') : part, unknown),
    );
    // A side is left out if words or signs that we do not read may belong to it.
    const before = text.slice(Math.max(0, index - 20), index + run.length - run.trimStart().length);
    const isBare = sides[0]?.type === 'number' || /^\s*- /.test(run);
    const isInProse =
      /\b(?:of|by|from|times|plus|minus|over) $/i.test(before) || (isBare && /[a-z%] $/i.test(before));
    if (/[\w√%!²³π]$/.test(before) || (isInProse && !(unknown && run.includes(unknown))))
      sides[0] = undefined;
    const after = text.slice(index + run.replace(/[\s(]+$/, '').length);
    if (INEXACT.test(after)) sides[last] = undefined;
    const goesOn = index === 0 && parts[0]?.trim() === '';
    const read = sides.filter((side) => side !== undefined);
    if (read.length > (goesOn ? 0 : 1)) chains.push(goesOn ? [undefined, ...read] : read);
  }
  return chains;
}
