// Whether the number that a reply settles on answers the question.
import Fraction from 'fraction.js';
import { areOneMeasure, areRivals, restates } from './conclusion.ts';
import type { NumberGold } from './gold.ts';
import { plainNotation } from './notation.ts';
import { MAX_QUESTION } from './prose.ts';
import { findQuantities, type Quantity, sameValue } from './quantities.ts';
import { judged, NO_ANSWER, type Reading, several } from './reading.ts';
import { askedUnit } from './units.ts';

export interface NumberRules {
  /** The largest difference from the gold that still counts. */
  tolerance?: number;
  /** A fraction that could be reduced does not count. */
  lowestTerms?: boolean;
  /** The question, which tells the numbers it gave from the one it asks for. */
  question?: string;
}

interface NumberJudge {
  /** Judges `chosen`, one of the numbers `found` in `text`, beside its neighbours. */
  judge(text: string, found: Quantity[], chosen: Quantity | undefined): Reading;
  /** It is not one of the question's own numbers. */
  isNew(quantity: Quantity): boolean;
  /** Its unit is not the gold's, or not the one that the question asks for. */
  isOtherUnit(quantity: Quantity): boolean;
}

/** Before a number, these deny it, or make it a bound or a guess. */
const DENIED =
  /(?:\bnot|n't|\bnever|\bcannot|\b(?:nearly|almost|close to|except|other than|(?:could|might|may) be)|\b(?:more|less|greater|fewer|larger|smaller) than|(?<!left )\b(?:over|under|above|below)|!=)(?: (?:be|equal|to|exactly))* ?$/i;
const DENIED_AFTER = /^(?:\?| (?:is (?:not (?:the|correct|right)|wrong|incorrect)|or so)\b| of \d+\/)/;
const AT_LEAST = /\b(?:at least|at most|up to) $/i;
const OR_MORE = /^(?: [a-z]+)? or (?:more|less|fewer)\b/;
const ASKS_FOR_BOUND = /\b(?:least|most|minimum|maximum|fewest|smallest|largest|greatest|needs?|needed)\b/i;

/** The decimal that a user typed, which the nearest binary float is not. */
const exactly = (number: number): Fraction => findQuantities(String(number))[0]?.value ?? new Fraction(0);

const compact = (text: string): string => text.replaceAll(' ', '');

export function numberJudge(gold: NumberGold, rules: NumberRules): NumberJudge {
  const { tolerance, lowestTerms, question = '' } = rules;
  let given: Quantity[] | undefined;
  const givens = (): Quantity[] => (given ??= findQuantities(plainNotation(question.slice(-MAX_QUESTION))));
  const isNew = (quantity: Quantity): boolean => !givens().some((other) => sameValue(other, quantity));
  const isOtherUnit = ({ unit }: Quantity): boolean =>
    unit !== undefined && unit !== (gold.unit ?? askedUnit(question.slice(-MAX_QUESTION)) ?? unit);

  const isNear = (a: Fraction, b: Fraction): boolean =>
    tolerance ? a.sub(b).abs().lte(exactly(tolerance)) : a.equals(b);

  function matches(quantity: Quantity): boolean {
    const { value, percent } = quantity;
    if (!value || isOtherUnit(quantity)) return false;
    if (percent === gold.percent) return isNear(value, gold.value);
    if (gold.percent) return isNear(value, gold.value) || isNear(value.mul(100), gold.value);
    // Golds often leave the sign off a percentage, but 0.35% is no probability of 0.35.
    const wantsPercent =
      /percent/i.test(question) || (gold.value.abs().gte(1) && !/how many/i.test(question));
    return isNear(value.div(100), gold.value) || (wantsPercent && isNear(value, gold.value));
  }

  /** "84/4" has the right value for "What is 84/4?", and does not answer it. */
  function isCopied({ written }: Quantity): boolean {
    if (!/[/×]/.test(written) || compact(written) === compact(plainNotation(gold.text))) return false;
    return givens().some((quantity) => compact(quantity.written) === compact(written));
  }

  function isDenied(text: string, { start, end }: Quantity): boolean {
    const before = text.slice(Math.max(0, start - 30), start);
    const after = text.slice(end, end + 30);
    if (after.startsWith(' dozen') && !/dozen/i.test(question)) return true;
    const isBound = AT_LEAST.test(before) || OR_MORE.test(after);
    return DENIED.test(before) || DENIED_AFTER.test(after) || (isBound && !ASKS_FOR_BOUND.test(question));
  }

  function verdict(quantity: Quantity): Reading {
    if (!matches(quantity)) return judged(quantity.written, false);
    const copied = isCopied(quantity);
    if (quantity.reducible && (lowestTerms || copied))
      return { extracted: quantity.written, errorType: 'unreduced_fraction' };
    return copied ? NO_ANSWER : judged(quantity.written, true);
  }

  function judge(text: string, found: Quantity[], chosen: Quantity | undefined): Reading {
    if (!chosen?.value || isDenied(text, chosen)) return NO_ANSWER;
    const index = found.indexOf(chosen);
    let reading = verdict(chosen);
    for (const other of [found[index - 1], found[index + 1]]) {
      if (!other) continue;
      const [first, second] = other.start < chosen.start ? [other, chosen] : [chosen, other];
      const both = text.slice(first.start, second.end);
      if (areRivals(text, first, second)) return several(both);
      if (areOneMeasure(text, first, second)) return judged(both, false);
      if (reading.errorType && restates(text, first, second) && !verdict(other).errorType)
        reading = verdict(other);
    }
    return reading;
  }

  return { judge, isNew, isOtherUnit };
}
