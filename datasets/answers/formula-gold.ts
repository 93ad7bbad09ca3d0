// Which golds are formulas. Names, codes and dates such as "R2-D2" and "2020-01-05" also parse, and are not.
import { type Parsed, parse } from './formula/parse.ts';
import { Scalars } from './formula/scalars.ts';
import { tokenize } from './formula/tokens.ts';
import { isScalar, Refusal, spelling, variablesOf } from './formula/tree.ts';
import { MAX_SPAN } from './prose.ts';

export interface FormulaGold extends Parsed {
  kind: 'formula';
  text: string;
}

const MATHS = [
  /\\(?!text|mbox)[a-z{]|[=<>≤≥≠^√∛π±∞∪²³]|[\d)]!|\d_[{\d]|\|.+\||\b(?:sqrt|pi|sin|cos|tan|ln|log)\b|^\$.*\$\.?$/,
  /[\d)\]] ?, ?[-+(\d[]|\d,? (?:or|and) -?\d|^[([{].*,.*[)\]}]$/, // a list
  /^(?=.*[a-z])(?!.*(?:[A-Z]|[a-z]{3})|n\/a$)(?:.*[\w)] ?[+*(] ?[\w(]|.* - |-?\d*[a-z]?[-/]\d*[a-z]?$|.*\d[a-z]+[-/]|[-\d]+[a-z]$)/, // typed algebra
];

export const looksLikeMaths = (text: string): boolean =>
  text.length <= MAX_SPAN && MATHS.some((sign) => sign.test(text));

export function formulaGold(text: string): FormulaGold | undefined {
  if (text.length > MAX_SPAN) return undefined;
  const parsed = parse(tokenize(text));
  return parsed instanceof Refusal ? undefined : { kind: 'formula', text, ...parsed };
}

export function formulaMeaning({ formula }: FormulaGold): string {
  const digits = isScalar(formula) ? new Scalars().digits(formula) : undefined;
  return digits ? [digits, ...variablesOf(formula).sort()].join(' ') : spelling(formula);
}
