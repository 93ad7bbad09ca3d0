import Fraction from 'fraction.js';
import { type Commitment, lastLine, OR_ELSE, sentences } from './commitments.ts';
import type { NumberGold } from './gold.ts';
import { plainNotation } from './notation.ts';
import { findQuantities, type Quantity, spellOutLeadingNumber } from './quantities.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';
import { leadingUnit } from './units.ts';

export interface NumberRules {
  /** The largest difference from the gold that still counts. */
  tolerance?: number;
  /** A fraction that could be reduced does not count. */
  lowestTerms?: boolean;
  /** The question, which tells the numbers it gave from the one it asks for. */
  question?: string;
}

/** The text between two numbers that offers both: "16 or 18", "16 eggs, maybe 18", "16, 17", "16 to 18". */
const RIVALS = new RegExp(
  String.raw`^(?:[^\d.]{0,24}\b${OR_ELSE}[a-z' ]{0,20}| ?(?:[,;]|,? and|to)? ?)$`,
  'i',
);
/** The text between two numbers of one chain of working. */
const WORKING = /^[^,;.]{0,24}[-+×÷/^=≈({}x]\s*\(*$|^ ?(?:plus|minus|times|divided by|equals|is) $/;
const DENIED =
  /(?:\bnot|n't|\bnever|\b(?:more|less|greater|fewer) than|\bat (?:least|most)|!=)(?: (?:be|equal|to|exactly))* ?$/i;
const ASSERTED = /(?:[=≈:]|\b(?:is|are|was|were|be|equals))\s*$/i;

const textBetween = (text: string, first: Quantity, second: Quantity): string =>
  text.slice(first.end, second.start);

/** Follows "7 × 8 = 56" from its first number to its result. */
function endOfWorking(text: string, found: Quantity[]): number {
  let result = 0;
  for (let index = 1; index < found.length; index++) {
    const gap = textBetween(text, found[index - 1] as Quantity, found[index] as Quantity);
    if (gap.trim() !== '' && !WORKING.test(gap)) break;
    // "56 = 7 × 8" and "1/3 = 0.33" have already given their answer.
    if (/[=≈]|equals|is/.test(gap) && found[result]?.value === null) result = index;
  }
  return result;
}

function faces({ value, percent }: Pick<Quantity, 'value' | 'percent'>): Fraction[] {
  if (!value) return [];
  return percent ? [value, value.div(100)] : [value];
}

const sameValue = (a: Quantity, b: Quantity): boolean =>
  faces(a).some((first) => faces(b).some((second) => first.equals(second)));

export function numberReader(gold: NumberGold, rules: NumberRules): AnswerReader {
  const isNear = (a: Fraction, b: Fraction): boolean =>
    rules.tolerance ? a.sub(b).abs().lte(exactly(rules.tolerance)) : a.equals(b);

  function matches(value: Fraction, percent: boolean): boolean {
    if (percent === gold.percent) return isNear(value, gold.value);
    if (gold.percent) return isNear(value, gold.value) || isNear(value.mul(100), gold.value);
    // Golds often leave the sign off a percentage, but 0.35% is no probability of 0.35.
    const wantsPercent = gold.value.abs().gte(1) || /%|percent/i.test(rules.question ?? '');
    return isNear(value.div(100), gold.value) || (wantsPercent && isNear(value, gold.value));
  }

  function judge(text: string, found: Quantity[], index: number): Reading {
    const chosen = found[index] as Quantity;
    if (!chosen.value || DENIED.test(text.slice(Math.max(0, chosen.start - 30), chosen.start)))
      return NO_ANSWER;
    for (const [first, second] of [
      [found[index - 1], chosen],
      [chosen, found[index + 1]],
    ]) {
      if (first && second && !sameValue(first, second) && areRivals(text, first, second, first === chosen)) {
        return several(text.slice(first.start, second.end));
      }
    }
    const unit = leadingUnit(text.slice(chosen.end));
    const right = matches(chosen.value, chosen.percent) && (!unit || !gold.unit || unit === gold.unit);
    const extracted = text.slice(chosen.start, chosen.end);
    if (right && rules.lowestTerms && chosen.reducible) return { extracted, errorType: 'unreduced_fraction' };
    return judged(extracted, right);
  }

  function boxed(text: string, found: Quantity[]): Reading {
    if (found.length === 0 || /\d ?!$/.test(text)) return NO_ANSWER;
    const index = endOfWorking(text, found);
    const chosen = found[index] as Quantity;
    const rival = found.slice(index + 1).find((other) => {
      const gap = textBetween(text, chosen, other);
      return other.value && !sameValue(chosen, other) && !/^ ?[=≈](?![^,;]*[,;])/.test(gap);
    });
    return chosen.value && rival ? several(text) : judge(text, found, index);
  }

  function marked(written: string, kind: Commitment['kind']): Reading | undefined {
    const plain = spellOutLeadingNumber(plainNotation(written));
    if (kind === 'box') return boxed(plain, findQuantities(plain));
    const text = sentences(plain)[0] ?? '';
    const found = findQuantities(text);
    const first = found[0];
    if (!first) return undefined;
    const lead = text.slice(0, first.start);
    if (kind === 'hashes' && (/[a-z]{2}/i.test(lead) || /^\d+[.):] \D/.test(plain))) return undefined;
    // "The answer is right: 3 steps show it" speaks about an answer without giving one.
    if (
      /^(?:\w+ly |indeed |also )?(?:(?:in)?correct|right|wrong|consistent|reasonable|valid)\b/i.test(lead)
    ) {
      return undefined;
    }
    const isSentence = lead.split(' ').length > 4;
    return judge(text, found, isSentence ? conclusion(text, found) : endOfWorking(text, found));
  }

  /** The number that a sentence arrives at: its last, unless that only repeats the question or explains. */
  function conclusion(text: string, found: Quantity[]): number {
    const givens = found.length > 1 ? findQuantities(plainNotation(rules.question?.slice(-4000) ?? '')) : [];
    const index = found.findLastIndex((quantity) => {
      const before = text.slice(0, quantity.start);
      if (/\([^)]*$/.test(before) && (found[0] as Quantity).start < before.lastIndexOf('(')) return false;
      return !quantity.value || ASSERTED.test(before) || !givens.some((given) => sameValue(given, quantity));
    });
    return index >= 0 ? index : found.length - 1;
  }

  function unmarked(reply: string): Reading {
    const line = lastLine(reply, /[\d¼½¾]/).replace(/^\s*(?:[-*•]|\d+[.)](?=\s+\D))\s+/, '');
    const sentence = sentences(line).findLast((candidate) => /[\d¼½¾]/.test(candidate));
    if (sentence === undefined) {
      return reply.length < 40 ? (marked(reply, 'phrase') ?? NO_ANSWER) : NO_ANSWER;
    }
    if (/\?\W*$/.test(sentence)) return NO_ANSWER;
    const bold = [...sentence.matchAll(/(?<!\d)\*\*([^*]*\d[^*]*)\*\*/g)];
    const stressed = bold.length === 1 && !/\bor\b|\bnot\b/.test(sentence) ? bold[0]?.[1] : undefined;
    const text = plainNotation(stressed && !/step|:$/i.test(stressed) ? stressed : sentence);
    const found = findQuantities(text);
    return found.length === 0 ? NO_ANSWER : judge(text, found, conclusion(text, found));
  }

  return { marked, unmarked };
}

/** A comma or "and" also joins clauses, as in "of the 20, 18 are left", so it needs the list to end there. */
function areRivals(text: string, first: Quantity, second: Quantity, firstIsChosen: boolean): boolean {
  const gap = textBetween(text, first, second);
  if (!RIVALS.test(gap)) return false;
  if (new RegExp(OR_ELSE, 'i').test(gap)) {
    // "1/3, or about 0.33" rounds one answer.
    return !/about|approx|roughly/i.test(gap) || !firstIsChosen;
  }
  if (gap.includes('to') && /\bfrom $/i.test(text.slice(0, first.start))) return false;
  return /^(?:[.,;)]|$| (?:or|and)\b| \d)/.test(text.slice(second.end));
}

/** The decimal that a user typed, which the nearest binary float is not. */
function exactly(number: number): Fraction {
  return findQuantities(String(number))[0]?.value ?? new Fraction(0);
}
