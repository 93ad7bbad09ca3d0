// A wrong answer is given the type of the first mistake that reproduces it.
import Fraction from 'fraction.js';
import { evaluate } from '../gym/calculator.ts';
import { readFormula } from '../gym/formula.ts';

/** An error type, and the answers that a mistake of that type would give. */
export type Mistake = [errorType: string, answers: () => Iterable<Fraction | undefined>];

const MAX_PLACES = 12;

/** To the nearest, with halves away from 0, or else cut off. */
export function rounded(value: Fraction, places: number, cuts = false): Fraction {
  const scale = 10n ** BigInt(places);
  return new Fraction((value.s * (2n * value.n * scale + (cuts ? 0n : value.d))) / (2n * value.d), scale);
}

/** The first of `mistakes` that gives the answer. One with two decimal places or more may also be that, rounded. */
export function errorTypeOf(extracted: string, right: Fraction, mistakes: Mistake[]): string | undefined {
  const formula = readFormula(extracted);
  const given = formula && evaluate(formula);
  if (!given) return undefined;
  if (given.equals(right.neg())) return 'sign_error';
  const places = Math.min(MAX_PLACES, /\.(\d+)$/.exec(extracted)?.[1]?.length ?? 0);
  const isRounded = (value: Fraction): boolean =>
    given.equals(rounded(value, places)) || given.equals(rounded(value, places, true));
  if (places > 0 && isRounded(right)) return 'rounding_error';
  for (const [errorType, answers] of mistakes) {
    for (const answer of answers())
      if (answer && (answer.equals(given) || (places >= 2 && isRounded(answer)))) return errorType;
  }
  return !extracted.includes('/') && isRounded(right) ? 'rounding_error' : undefined;
}
