// Where in a reply its formula stands, and whether that answers the question.
import { asksForOrder } from './asking.ts';
import type { Commitment } from './commitments.ts';
import { Comparison } from './formula/compare.ts';
import { hasDegrees, inRadians, membersOf } from './formula/forms.ts';
import { type Parsed, parse } from './formula/parse.ts';
import { Scalars } from './formula/scalars.ts';
import { type Token, tokenize } from './formula/tokens.ts';
import { type Formula, isScalar, Refusal, spelling } from './formula/tree.ts';
import type { FormulaGold } from './formula-gold.ts';
import type { NumberRules } from './number-judge.ts';
import {
  isQuestion,
  lastLine,
  MAX_QUESTION,
  MAX_SPAN,
  OR_ELSE,
  REMARK,
  sentences,
  UNSURE,
  withoutAsides,
} from './prose.ts';
import { type AnswerReader, judged, NO_ANSWER, type Reading, several } from './reading.ts';
import { leadingUnit } from './units.ts';

/** Prose that gives the formula after it as the answer. */
const LEADS_UP =
  /(?:^|\b(?:is|are|be|equals?|equal to|gives?|get|have|obtain|to|by|so|thus|hence|therefore|that|interval|point|pairs?|set|equation|matrix|vector|exactly|simply|only)|:)[\s,:*$\\([]*$/i;
const DENIES =
  /\b(?:not|never|cannot|if|whether|suppose|assume|could|might|may|than|close to|up to)\b|n't\b/i;
/** Prose after a formula that leaves it standing. "Squared", "or more" and the like do not. */
const EXPLAINS =
  /^(?:because|since|as(?! well)|which|where|when|for|at(?! least| most)|with|in|so|respectively|(?:is|are) the|[a-z]{3,}(?<!time|plu|minu|les|perhap|alway|dozen|hundred|thousand|llion)s)\b/i;
const OFFERS_MORE = new RegExp(String.raw`\b(?:${OR_ELSE}|otherwise|else)|\b(for|when|if)\b.*\b\1\b`, 'i');
/** As in "√2 in one case, 5 in the other". */
const LISTS_MORE = /^(?!which|where|when|for all).*(?:,|\band) (?:- )?(?:[\d√π]|frac)/;
const OFFERED_BEFORE = new RegExp(String.raw`[\d}$] ?,? ${OR_ELSE}`, 'i');
const REMARKS = new RegExp(`^${REMARK}`, 'i');
/** A reason and its formulas come after the answer. */
const REASON = /^(?:because|since|which|where|when)$/;

const DISPLAYED = /(?:\\\[(?:(?!\\\[).)*\\\]|\$\$[^$]*\$\$)\.?$/s;

/** The runs of tokens between words, without the punctuation of the sentence. */
function runsOf(tokens: Token[]): Token[][] {
  const runs: Token[][] = [[]];
  for (const token of tokens) {
    const run = runs.at(-1) as Token[];
    if (token.kind === 'word' && REASON.test(token.text) && runs.some(({ length }) => length > 0)) break;
    if (token.kind === 'word') runs.push([]);
    else if (run.length > 0 || !/^(?:[,.:=]|and|or|min|max)$/.test(token.text)) run.push(token);
  }
  for (const run of runs) while (/^(?:[,.:(]|and|or)$/.test(run.at(-1)?.text ?? '')) run.pop();
  return runs.filter((run) => run.length > 1 || /^[^aAI]/.test(run[0]?.text ?? 'a') || tokens.length === 1);
}

/** Markdown stress, which would read as powers and products. */
const withoutStress = (text: string): string =>
  text.replace(/(?<![\w)] ?)\*\*|\*\*(?! ?[\w(])|(?<=[a-z]{2} ?)\*\*|__/g, '');

function knownUnit(unit = ''): string | undefined {
  return leadingUnit(unit.replace(/^(?:square|sq\.?|cubic) /, ''));
}

export function formulaReader(gold: FormulaGold, { question = '', tolerance }: NumberRules): AnswerReader {
  const asked = question.slice(-MAX_QUESTION);
  const isAsked = (formula: Formula): boolean => formulasIn(asked).map(spelling).includes(spelling(formula));
  const comparison = new Comparison(new Scalars(tolerance), isAsked);
  const count = membersOf(gold.formula).length;
  const isOrdered = gold.formula.op === 'list' && asksForOrder(asked);

  /** `\sqrt{12}` has the right value for "Simplify $\sqrt{12}$", and does not answer it. */
  function isCopied(formula: Formula): boolean {
    const value = (whole: Formula): string =>
      spelling(whole.op === '=' ? (whole.args.at(-1) as Formula) : whole);
    if (value(formula) === value(gold.formula) || formula.op === 'number') return false;
    return formulasIn(asked).some((given) => {
      const sides = given.op === '=' && isScalar(formula) ? given.args : [given];
      return sides.some((side) => spelling(side) === spelling(formula));
    });
  }

  function judge(written: string, { formula, unit }: Parsed): Reading {
    const [wantedUnit, givenUnit] = [knownUnit(gold.unit), knownUnit(unit)];
    if (wantedUnit && givenUnit && wantedUnit !== givenUnit) return judged(written, false);
    const same = (given: Formula): boolean =>
      comparison.same(gold.formula, given, isOrdered) ||
      (hasDegrees(given) &&
        !/radian/i.test(asked) &&
        comparison.same(gold.formula, inRadians(given), isOrdered));
    if (same(formula)) return isCopied(formula) ? NO_ANSWER : judged(written, true);
    const members = membersOf(formula);
    if (count !== 1 || members.length < 2 || gold.formula.op === '()') return judged(written, false);
    // "1/√2, or √2/2" gives one answer twice.
    return members.every(same) ? judged(written, true) : several(written);
  }

  function read(written: string): Reading | undefined {
    if (written.trim() === gold.text) return judged(gold.text, true);
    const text = withoutStress(written);
    const tokens = tokenize(text, count === 1);
    const runs = runsOf(tokens);
    const before = (run: Token[]): string => text.slice(0, run[0]?.start);
    const isDirect = runs[0] !== undefined && !/[a-z]{2}/i.test(before(runs[0]).replace(/\\[a-z]+/gi, ''));
    const givesSubject =
      isDirect &&
      runs.length > 1 &&
      /^\W*(?:is|are|equals?|must|can)\b(?! the)/.test(text.slice(runs[0]?.at(-1)?.end));
    const run =
      isDirect && !givesSubject
        ? runs[0]
        : runs.findLast((each) =>
            LEADS_UP.test(
              before(each)
                .replace(/\\text|[{}=]/g, '')
                .slice(-40),
            ),
          );
    if (!run) return undefined;
    const [start, end] = [run[0]?.start, run.at(-1)?.end ?? 0];
    const answer = text.slice(start, end).replace(/\$|\\[()[\]]|\\(?:left|right)(?![a-z])/g, '');
    const after = tokens
      .slice(tokens.indexOf(run.at(-1) as Token) + 1)
      .map((token) => token.text)
      .join(' ')
      .replace(/^[ ,.:(]+/, '');
    if (DENIES.test(before(run))) return NO_ANSWER;
    const offersMore =
      (OFFERS_MORE.test(after) || LISTS_MORE.test(after)) && !/^(?:because|since)/.test(after);
    if (offersMore || OFFERED_BEFORE.test(before(run))) return several(text);
    const parsed = parse(withoutGloss(run));
    if (parsed instanceof Refusal || (after !== '' && !EXPLAINS.test(after))) return NO_ANSWER;
    return judge(answer, parsed);
  }

  function marked(text: string, kind: Commitment['kind'], below?: string): Reading | undefined {
    if (kind === 'box') return read(text) ?? NO_ANSWER;
    if (REMARKS.test(text) || (kind === 'hashes' && /^(?:step|\d+\. )/i.test(text))) return undefined;
    const block = /^\s*(?:\\\[.*?\\\]|\$\$[^$]+\$\$)/s.exec(below?.slice(0, MAX_SPAN) ?? '')?.[0];
    return read(block ?? sentences(text)[0] ?? '');
  }

  function unmarked(whole: string): Reading {
    const reply = withoutAsides(whole);
    const closing =
      DISPLAYED.exec(reply.slice(-MAX_SPAN))?.[0] ?? sentences(lastLine(reply, /\S/)).at(-1) ?? '';
    return isQuestion(closing) || UNSURE.test(closing) ? NO_ANSWER : (read(closing) ?? NO_ANSWER);
  }

  return { marked, unmarked, takesSeveral: count > 1 || gold.formula.op === 'list' };
}

function formulasIn(question: string): Formula[] {
  return question
    .split(/[?\n]|\.(?!\d)|(?=\b(?:because|since|which|where|when)\b)/)
    .flatMap((clause) => runsOf(tokenize(clause)).map((run) => parse(run)))
    .flatMap((given) => (given instanceof Refusal ? [] : [given.formula]));
}

/** Drops the bracket of "2π (≈ 6.28)". */
function withoutGloss(run: Token[]): Token[] {
  const gloss = run.findIndex(({ text }, index) => text === '(' && run[index + 1]?.text === '≈');
  return gloss > 0 && run.length - gloss <= 5 ? run.slice(0, gloss) : run;
}
