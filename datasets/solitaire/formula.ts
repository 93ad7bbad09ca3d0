import type Fraction from 'fraction.js';
import { Budget, checkArity, exactly } from '../answers/formula/exact.ts';
import { parse } from '../answers/formula/parse.ts';
import { tokenize } from '../answers/formula/tokens.ts';
import { type Arithmetic, attempt, type Formula, isScalar, Refusal } from '../answers/formula/tree.ts';

const MAX_LENGTH = 4000;
const FUNCTIONS = { C: 'binom', P: 'permutations' } as const;

function exactValue(formula: Formula, budget: Budget): Fraction {
  if (formula.op === 'number') return formula.value;
  if (formula.op === 'symbol' || !isScalar(formula)) throw new Refusal('unreadable');
  const op = formula.op as Arithmetic;
  checkArity(op, formula.args.length);
  const args = formula.args.map((arg) => exactValue(arg, budget));
  const value = exactly(op, args, budget);
  if (!value) throw new Refusal('unreadable');
  return value;
}

/** The exact value of a formula with `C`, `P` and `factorial`, or why it has none. */
export function workOut(text: string, budget = new Budget()): Fraction | Refusal {
  if (text.length > MAX_LENGTH) return new Refusal('too_large');
  const parsed = parse(tokenize(text), FUNCTIONS);
  return parsed instanceof Refusal ? parsed : attempt(() => exactValue(parsed.formula, budget));
}
