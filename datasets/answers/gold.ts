import type Fraction from 'fraction.js';
import { asksForList, asksForRatio } from './asking.ts';
import { findCommitments } from './commitments.ts';
import { type FormulaGold, formulaGold, formulaMeaning, looksLikeMaths } from './formula-gold.ts';
import { plainNotation, simplifyText } from './notation.ts';
import { findQuantities } from './quantities.ts';
import { leadingUnit } from './units.ts';

const MAX_GOLD_LENGTH = 200;

export interface NumberGold {
  kind: 'number';
  text: string;
  value: Fraction;
  percent: boolean;
  unit?: string;
}

/** `text` is the answer as typed, without the working before it. */
export type Gold =
  | NumberGold
  | FormulaGold
  | { kind: 'choice'; text: string; letter: string }
  | { kind: 'text'; text: string };

export interface Unreadable {
  kind: 'unreadable';
  why: string;
}

const unreadable = (why: string): Unreadable => ({ kind: 'unreadable', why });

function withoutWorking(written: string): string {
  const hashes = written.lastIndexOf('####');
  if (hashes >= 0) return written.slice(hashes + 4).trim();
  if (!/\\boxed|\n/.test(written)) return written.trim();
  return (findCommitments(written)[0]?.text ?? written).trim();
}

let last: { written: string; question: string; gold: Gold | Unreadable } | undefined;

/** Each problem asks for its gold several times in a row, so the last one is remembered. */
export function readGold(written: string, asked = ''): Gold | Unreadable {
  // The question matters only to the likes of "3,5" and "5:8".
  const question = /[,:]/.test(written) ? asked : '';
  if (last?.written !== written || last.question !== question)
    last = { written, question, gold: parseGold(written, question) };
  return last.gold;
}

/** `2k` is algebra, where `$70k` is money. In LaTeX, `$2,3$` is a list. */
const READS_AS_MATHS = /^\$?\dk\$?$|^\$-?\d+(?:,\d{1,2}|\$,\$\d+| ?[a-z])\$$|\\begin/;
const RATIO = /^\$?[\d./() ]+(?::[\d./() ]+)+\$?$/;

function parseGold(written: string, question: string): Gold | Unreadable {
  const text = withoutWorking(written);
  const gold = plainGold(text);
  const isMaths =
    READS_AS_MATHS.test(text) ||
    (gold.kind === 'unreadable' && /^-?\d+,\d+$/.test(text) && asksForList(question)) ||
    (RATIO.test(text) && asksForRatio(question));
  const mayBeFormula = gold.kind === 'text' || (gold.kind === 'unreadable' && /\\sqrt|\^/.test(text));
  return ((isMaths || (mayBeFormula && looksLikeMaths(text))) && formulaGold(text)) || gold;
}

function plainGold(text: string): Gold | Unreadable {
  if (text.length > MAX_GOLD_LENGTH || text.includes('\n')) {
    return unreadable('Too long for a final answer. End a worked solution with "#### " and the answer.');
  }
  const plain = plainNotation(text).replace(/\.$/, '');
  if (plain === '') return unreadable('There is no final answer.');
  if (/^(?:nan|#(?:n\/a|div\/0!|value!|ref!|name\?|num!|null!))$/i.test(plain)) {
    return unreadable('It is an error value from a spreadsheet or data frame.');
  }
  if (/^(?:\(\$?\d+(?:,\d{3})*\.\d+\)|\$?\d[\d,.]*-)$/.test(plain)) {
    return unreadable('It may be a negative number as accounts write it. Put a minus sign first.');
  }
  const letter = /^\(?([A-J])\)?$/i.exec(plain)?.[1];
  if (letter) return { kind: 'choice', text, letter: letter.toUpperCase() };

  const [first, second] = findQuantities(plain);
  if (first && /^[-+]?\d+,\d+$/.test(plain) && (second || /^[-+]?0,/.test(plain))) {
    return unreadable('The comma could be a decimal mark or part a list. Write 3.5, or "3, 5".');
  }
  if (!first || second || !/^\+?$/.test(plain.slice(0, first.start))) return { kind: 'text', text };
  const rest = plain.slice(first.end);
  if (!first.value)
    return rest === '' ? unreadable('The number is undefined or too large.') : { kind: 'text', text };
  const unit = /^\\?\$[\d,.]+$/.test(text) ? leadingUnit('dollar') : first.unit;
  // "3 apples" counts things; "3 Musketeers" and "4 July" are names.
  const isQuantity =
    rest === '' || /^ [a-z]{3,}s$/.test(rest) || (unit !== undefined && /^ ?[a-z°][\w/^°]*$/.test(rest));
  return isQuantity
    ? { kind: 'number', text, value: first.value, percent: first.percent, unit }
    : { kind: 'text', text };
}

/** Equal for two golds that mean the same, such as "0.5" and "1/2". */
export function goldMeaning(gold: Gold): string {
  if (gold.kind === 'number') return `${gold.value.toFraction()}${gold.percent ? '%' : ''}`;
  if (gold.kind === 'formula') return formulaMeaning(gold);
  return gold.kind === 'choice' ? gold.letter : simplifyText(gold.text);
}
