// Finds the expressions in a reply.
import { type Formula, numeralsOf, plainSigns, readFormula } from '../../gym/formula.ts';
import type { Offer } from '../offers.ts';

const INNERMOST_FRACTION = /\\[dt]?frac\{[^{}]*\}\{[^{}]*\}/g;
/** No fraction nests deeper than there are numbers. */
const MAX_NESTING = 10;

/** An arrow, a dash before words, or the space before a sum in brackets: none goes on with an expression. */
const OPENS_REMARK = /->|(?<=[\d)]) (?:- (?=[a-z]{2,} \w)|(?=\([^()=]{1,200}=))/gi;

const SIGN_OF: Record<string, string> = { plus: '+', minus: '-', times: '*', multiplied: '*', divided: '/' };
const SIGN_IN_WORDS = /(?<=[\d)] )(plus|minus|times|multiplied|divided)(?: by)?(?= [\d(])/gi;

/** Rounding is no operator of the game. It stands as a root, which is refused too, so that its inside is not read alone. */
const ROUNDING = /\\l(?:floor|ceil)\b|[⌊⌈]/g;

/** A line with plain signs, in which a slash always divides: here "8/4" is two numbers. */
export function plainLine(line: string): string {
  let text = line.replace(/\\(?:text|math[a-z]{2})\w*\{([^{}]*)\}/g, '$1').replace(/\\[bB]igg?[lr]?/g, '');
  for (let depth = 0; depth < MAX_NESTING && text.includes('frac'); depth++)
    text = text.replace(INNERMOST_FRACTION, plainSigns);
  return plainSigns(text.replace(ROUNDING, '√'))
    .replace(SIGN_IN_WORDS, (_, word: string) => SIGN_OF[word.toLowerCase()] as string)
    .replace(/(?<=[\d)] ?)[xX✕∗](?= ?[\d(])/g, '*')
    .replace(/\\\*/g, '*')
    .replace(OPENS_REMARK, '; ')
    .replaceAll('/', ' / ');
}

export interface Expression extends Offer {
  text: string;
  /** Nothing if it cannot be read. */
  formula: Formula | undefined;
  /** The bare number that it is said to equal. */
  stated: string | undefined;
}

const RUN = /(?:[\d+*/^()!√%²³ \t=≈-]|\.(?=\d)|sqrt)+/g;
const HAS_OPERATOR = /[\d)!][ \t]*[-+*/^(][ \t(√-]*[\ds]|\d[!²³]/;

/** Takes off the bullets, stars and brackets that belong to the prose around an expression. */
function trimmed(side: string): string {
  let text = side
    .trim()
    .replace(/^(?:\* *|\d\) +(?=[\d(]))/, '')
    .replace(/[ \t*(!]{1,9}$/, '');
  const excess = text.split('(').length - text.split(')').length;
  if (excess === 1) text = text.replace(/^\(/, '');
  return excess === -1 ? text.replace(/^\)|\)$/, '') : text;
}

/** Of each chain of equalities in a text of plain lines, the side with the most numbers. Its `size` is how many. */
export function findExpressions(text: string): Expression[] {
  const found: Expression[] = [];
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (!HAS_OPERATOR.test(run.slice(0, 2000).replace(/[ \t]+/g, ' '))) continue;
    const startsLine = (text[index - 1] ?? '\n') === '\n';
    const sides = (startsLine ? run.replace(/^[ \t]*- /, '') : run)
      .split(/[=≈]/, 20)
      .map((side) => (side.length > 2000 ? side : trimmed(side)));
    const sizes = sides.map((side) => side.match(/[\d.]+/g)?.length ?? 0);
    const own = sides[sizes.indexOf(Math.max(...sizes))] as string;
    const isCall = run[0] === '(' && /[a-z]/i.test(text[index - 1] ?? '');
    const formula = isCall ? undefined : readFormula(own.replace(/[ \t]+/g, ' '));
    const stated = sides
      .map((side) => /^\(?(-?[\d.]{1,30})(?![\d.]|\)? ?[-+*/^] ?[\d(])/.exec(side)?.[1])
      .findLast((value, at) => value && sizes[at] === 1);
    found.push({
      text: own,
      formula,
      stated,
      size: formula ? numeralsOf(formula).length : Math.max(...sizes),
      start: index,
      end: index + run.length,
    });
  }
  return found;
}
