// Which of the numbers in a sentence is its answer.
import { OR_ELSE } from './prose.ts';
import { type Quantity, sameValue } from './quantities.ts';

/** The text between two numbers of one chain of working. */
const WORKING = /^[^,;.]{0,24}[-+×÷/^=≈⇒({}x]\s*\(*$|^ ?(?:plus|minus|times|divided by|equals|is) $/;
const EQUALS = /[=≈⇒]|\b(?:equals|is)\b/;
const ASSERTED = /(?:[=≈⇒:]|\b(?:is|are|was|were|be|equals))\s*$/i;
/** "14, not 12" and "30 pages over 5 days" end in a number that is not the answer. */
const SET_ASIDE =
  /(?:(?:,|\band) not|\brather than|\binstead of|(?<!left) over|\b(?:out of|short of|(?:down|up) from|compared (?:to|with)|of (?:the|his|her|their))(?: the)?(?: original| initial)?|, saving) $/i;
/** "…, which is 5 less than before" compares the answer with something else. */
const COMPARES = /^[^\d,]{0,12}\b(?:more|less|fewer) than/;
/** What follows "because" supports the answer. */
const REASON = /(?: because| since|, as)\b(?!.*, (?:so|the|he|she|they|it|there|we)\b)/;
const APPROXIMATELY = /≈|about|approx|roughly/i;
/** The text between a value and another form of it. */
const RESTATES = /^[ ,()]*(?:=|≈|(?:or |which is )?(?:about|approximately|roughly)|or)[ (]*$/i;
const OFFERS = new RegExp(String.raw`^[^\d.]{0,24}\.? ?\b${OR_ELSE}[a-z'=, ]{0,20}$`, 'i');
const LISTS = /^ ?(?:[,;|&~]|,? and|to)? ?$/i;
const LIST_ENDS = /^(?:[.,;)]|$| (?:or|and)\b| \d)/;

/** Follows "7 × 8 = 56" from its first number to its result. "56 = 7 × 8" has already given its own. */
export function endOfWorking(text: string, found: Quantity[]): number {
  let result = 0;
  for (let index = 1; index < found.length; index++) {
    const quantity = found[index] as Quantity;
    const gap = text.slice(found[index - 1]?.end, quantity.start);
    if (gap.trim() !== '' && !WORKING.test(gap)) break;
    const soFar = found[result] as Quantity;
    const converts = soFar.unit && quantity.unit && soFar.unit !== quantity.unit;
    if (EQUALS.test(gap) && (!soFar.value || (quantity.value && !converts))) result = index;
  }
  return result;
}

/** The number that a sentence arrives at: its last, unless that only repeats the question or explains. */
export function conclusion(
  text: string,
  found: Quantity[],
  isNew: (quantity: Quantity) => boolean,
): Quantity | undefined {
  const [first, second] = found;
  if (!first || !second) return first;
  const candidates = found.filter(({ start, end }) => {
    const before = text.slice(first.start, start);
    const inBrackets = before.lastIndexOf('(') > before.lastIndexOf(')');
    const compares = /\bwhich is $/.test(before) && COMPARES.test(text.slice(end));
    return (
      !inBrackets &&
      !compares &&
      !REASON.test(before) &&
      !SET_ASIDE.test(text.slice(Math.max(0, start - 40), start))
    );
  });
  const arrivedAt = candidates.findLast(
    (quantity) =>
      !quantity.value ||
      ASSERTED.test(text.slice(Math.max(0, quantity.start - 12), quantity.start)) ||
      isNew(quantity),
  );
  return arrivedAt ?? candidates.at(-1) ?? found.at(-1);
}

/** Whether the second number gives the first again, exactly or rounded, as in "1/3 ≈ 0.33". */
export function restates(text: string, first: Quantity, second: Quantity): boolean {
  const gap = text.slice(first.end, second.start);
  if (!first.value || !second.value || !RESTATES.test(gap)) return false;
  if (sameValue(first, second)) return true;
  const places = /\.(\d+)/.exec(second.written)?.[1]?.length ?? 0;
  if (!APPROXIMATELY.test(gap) && (places === 0 || !first.written.includes('/'))) return false;
  const exact = second.percent && !first.percent ? first.value.mul(100) : first.value;
  return exact.round(places).equals(second.value);
}

/** Whether neighbouring numbers are offered as alternatives: "16 or 18", "16, 17", "between 16 and 18". */
export function areRivals(text: string, first: Quantity, second: Quantity): boolean {
  if (sameValue(first, second) || restates(text, first, second)) return false;
  const gap = text.slice(first.end, second.start);
  // "5 hours, or 300 minutes" is one answer.
  if (OFFERS.test(gap)) return !first.unit || (second.unit ? first.unit === second.unit : !second.percent);
  if (!LISTS.test(gap)) return false;
  const before = text.slice(0, first.start);
  if (/\bbetween $/i.test(before)) return true;
  if (gap === ' to ') return !/\bfrom $/i.test(before) || /\b(?:some|any)where from $/i.test(before);
  // A comma or "and" also joins clauses, as in "of the 20, 18 are left", so the list must end there.
  return LIST_ENDS.test(text.slice(second.end));
}

/** "2 hours and 30 minutes" is neither 2 nor 30. */
export function areOneMeasure(text: string, first: Quantity, second: Quantity): boolean {
  if (!first.unit || !second.unit || first.unit === second.unit) return false;
  return /^ ?[a-z]+(?: and)? $/i.test(text.slice(first.end, second.start));
}
